"""Per-document counts in a mapper: integers until a run is written."""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memset

from wordtally._native.core.bits cimport prefetch
from wordtally._native.core.columns cimport BATCH_BYTES, Key, Numbers, TextBuilder, end_key, put
from wordtally._native.core.memory cimport Buffer, append, extend, reserve
from wordtally._native.reduce.rowkeys cimport NAME, WORD, put_document
from wordtally._native.reduce.sort cimport Sorter, key_of, value_of


@cython.final
cdef class Postings:
    """Writes to up to three channels.

    `words` gets (word, count, documents). A document that is cut adds nothing to the last column:
    its words go to `cut`, so that a later merge counts it once. `postings` gets every document.
    """

    def __cinit__(self, bint per_document, bint doc_freq):
        self.per_document, self.doc_freq = per_document, doc_freq
        self.terms, self.postings = Buffer(), Buffer()
        self.documents, self.names = Buffer(), Buffer()

    cdef int begin(
        self, uint64_t number, bint cut, const uint8_t* name, size_t size
    ) except -1 nogil:
        if self.documents.size:
            if last_document(self).number == number:
                return 0
            close(self)
        append(self.names, name, size)
        cdef Document* document = <Document*>extend(self.documents, sizeof(Document))
        document.number, document.cut, document.name_end = number, cut, self.names.size
        return 0

    cdef int note(
        self, const int64_t* numbers, const int64_t* weights, size_t n, size_t known
    ) except -1 nogil:
        """Add terms to the open document. The combiner has given out `known` numbers."""
        cdef size_t added = known * sizeof(Term) - self.terms.size
        if added:
            memset(extend(self.terms, added), 0, added)
        reserve(self.postings, (n + 1) * sizeof(Posting))
        cdef Term* terms = <Term*>self.terms.data
        cdef Posting* postings = <Posting*>self.postings.data
        cdef size_t i, at, first = self.first, end = self.postings.size // sizeof(Posting)
        cdef uint64_t number
        cdef bint seen
        for i in range(n):
            prefetch(terms + numbers[i])
        for i in range(n):
            number = numbers[i]
            postings[end].term, postings[end].count = number, 0
            # `latest` may be left from an earlier document, so it is believed only if it checks.
            at = terms[number].latest
            at = at if at - first < end - first else end
            at = at if postings[at].term == number else end
            postings[at].count += weights[i]
            terms[number].latest = at
            seen = at != end
            end += not seen
        self.postings.size = end * sizeof(Posting)
        return 0

    cdef size_t footprint(self) noexcept nogil:
        return self.postings.size + self.documents.size + self.names.size

    cdef int spill(self, Sorter terms, write, bint finished) except -1:
        """Write everything. Unless the last document is `finished`, it stays open."""
        cdef uint64_t number = 0
        cdef bint reopen = self.documents.size and not finished
        if reopen:
            last_document(self).cut = True
            number = last_document(self).number
        if self.documents.size:
            close(self)
        if self.doc_freq:
            write("words", (term_rows(self, keys, numbers) for keys, numbers in terms))
        cdef size_t i
        for i in range(terms.size):
            (<Term*>self.terms.data)[~value_of(terms.items[i].ref)].latest = i
        if self.per_document:
            write("postings", document_rows(self, terms, False))
        if self.doc_freq:
            write("cut", document_rows(self, terms, True))
        cdef bytes name = last_name(self) if reopen else b""
        for buffer in (self.terms, self.postings, self.documents, self.names):
            (<Buffer>buffer).release()
        self.first = 0
        return self.begin(number, True, name, len(name)) if reopen else 0


cdef inline Document* last_document(Postings self) noexcept nogil:
    return <Document*>(self.documents.data + self.documents.size) - 1


cdef bytes last_name(Postings self):
    cdef size_t index = self.documents.size // sizeof(Document) - 1
    cdef Document* documents = <Document*>self.documents.data
    return self.names.data[documents[index - 1].name_end if index else 0:documents[index].name_end]


cdef void close(Postings self) noexcept nogil:
    cdef Document* document = last_document(self)
    cdef Posting* postings = <Posting*>self.postings.data
    cdef Term* terms = <Term*>self.terms.data
    cdef size_t i
    document.end = self.postings.size // sizeof(Posting)
    if self.doc_freq:
        for i in range(self.first, document.end):
            terms[postings[i].term].count += postings[i].count
            terms[postings[i].term].documents += not document.cut
    if self.per_document or document.cut:
        self.first = document.end
    else:
        self.postings.size = self.first * sizeof(Posting)
        self.documents.size -= sizeof(Document)


cdef tuple term_rows(Postings self, keys, Numbers numbers):
    cdef Numbers counts = Numbers(numbers.rows), documents = Numbers(numbers.rows)
    cdef Term* term
    cdef Py_ssize_t i
    for i in range(numbers.rows):
        term = <Term*>self.terms.data + ~numbers.values[i]
        counts.values[i], documents.values[i] = term.count, term.documents
    return keys, counts, documents


@cython.final
cdef class Rows:
    """A batch of (key, count) rows in the making."""

    cdef TextBuilder keys
    cdef Buffer counts

    def __cinit__(self):
        self.keys, self.counts = TextBuilder(), Buffer()

    cdef inline int add(self, uint64_t document, uint8_t tag, Key text, int64_t count) except -1:
        put_document(self.keys, document, tag)
        put(self.keys, text.data, text.size)
        end_key(self.keys)
        return append(self.counts, &count, sizeof(count))

    cdef tuple finish(self):
        cdef Numbers counts = Numbers(self.counts.size // sizeof(int64_t))
        append(counts.cells, self.counts.data, self.counts.size)
        return self.keys.finish(), counts


def document_rows(Postings self, Sorter terms, bint cut_only):
    """Yield each document's name and its words in order, or only the words of cut documents."""
    cdef Sorter words = Sorter(terms.size)
    cdef Posting* postings = <Posting*>self.postings.data
    cdef Term* places = <Term*>self.terms.data
    cdef Document* document
    cdef Rows rows = Rows()
    cdef size_t index, i, start = 0, name_start = 0
    for index in range(self.documents.size // sizeof(Document)):
        document = <Document*>self.documents.data + index
        words.size = document.end - start if document.cut or not cut_only else 0
        for i in range(words.size):
            words.items[i].prefix = places[postings[start + i].term].latest
            words.items[i].ref = postings[start + i].count
            prefetch(terms.items + words.items[i].prefix)
        words.sort(False)
        if not cut_only:
            rows.add(
                document.number, NAME,
                Key(self.names.data + name_start, document.name_end - name_start), 0,
            )
        for i in range(words.size):
            if i + 8 < words.size:
                prefetch(key_of(terms.items[words.items[i + 8].prefix].ref).data)
            rows.add(
                document.number, WORD, key_of(terms.items[words.items[i].prefix].ref),
                0 if cut_only else words.items[i].ref,
            )
            if rows.keys.data.size >= BATCH_BYTES:
                yield rows.finish()
                rows = Rows()
        if rows.keys.data.size >= BATCH_BYTES:
            yield rows.finish()
            rows = Rows()
        start, name_start = document.end, document.name_end
    yield rows.finish()
