"""Per-document counts in a mapper: integers until a run is written."""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memset

from wordtally._native.core.bits cimport prefetch
from wordtally._native.core.columns cimport BATCH_BYTES, Key, Numbers, TextBuilder, end_key, put
from wordtally._native.core.memory cimport Buffer, append, extend, reserve
from wordtally._native.map.groups cimport Groups, put_named
from wordtally._native.reduce.rowkeys cimport HEAD, WORD, put_document
from wordtally._native.reduce.sort cimport Item, Sorter, key_of, value_of

cdef enum Channel:
    POSTINGS, CUT, HEADS


@cython.final
cdef class Postings:
    """Writes to up to four channels.

    `words` gets (word, count, documents). A document that is cut adds nothing to the last column:
    its words go to `cut`, so that a later merge counts it once. `postings` gets every document.
    If it `has_heads`, `heads` gets each document's head row again, with its running words.
    If it `skips_empty` documents, a whole one with no terms leaves no row at all.
    """

    def __cinit__(
        self, bint per_document, bint doc_freq, bint has_heads=False, bint skips_empty=False
    ):
        self.skips_empty = skips_empty
        self.per_document, self.doc_freq, self.has_heads = per_document, doc_freq, has_heads
        self.terms, self.postings = Buffer(), Buffer()
        self.documents, self.names = Buffer(), Buffer()

    cdef int begin(self, uint64_t number, bint cut, Key name) except -1 nogil:
        if self.documents.size:
            if last_document(self).number == number:
                return 0
            close(self)
        append(self.names, name.data, name.size)
        cdef Document* document = <Document*>extend(self.documents, sizeof(Document))
        document.number, document.cut, document.name_end = number, cut, self.names.size
        document.running = 0
        return 0

    cdef int note(
        self, const int64_t* numbers, const int64_t* weights, size_t n, size_t known,
        int64_t running,
    ) except -1 nogil:
        """Add terms to the open document. The combiner has given out `known` numbers."""
        if self.documents.size:
            last_document(self).running += running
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
        return self.postings.size + 2 * self.documents.size + self.names.size  # with their sort

    cdef int spill(self, Sorter terms, Groups groups, write, bint finished) except -1:
        """Write everything. Unless the last document is `finished`, it stays open."""
        cdef uint64_t number = 0
        cdef bint reopen = self.documents.size and not finished
        if reopen:
            last_document(self).cut = True
            number = last_document(self).number
        if self.documents.size:
            close(self)
        if self.doc_freq:
            rows = (term_rows(self, keys, numbers) for keys, numbers in terms)
            write("words", rows if groups is None else groups.named(rows))
        cdef size_t i
        for i in range(terms.size):
            (<Term*>self.terms.data)[~value_of(terms.items[i].ref)].latest = i
        if self.per_document:
            write("postings", document_rows(self, terms, groups, POSTINGS))
        if self.has_heads:
            write("heads", document_rows(self, terms, groups, HEADS))
        if self.doc_freq:
            write("cut", document_rows(self, terms, groups, CUT))
        cdef bytes name = last_name(self) if reopen else b""
        for buffer in (self.terms, self.postings, self.documents, self.names):
            (<Buffer>buffer).release()
        self.first = 0
        return self.begin(number, True, Key(name, len(name))) if reopen else 0


cdef inline Document* last_document(Postings self) noexcept nogil:
    return <Document*>(self.documents.data + self.documents.size) - 1


cdef inline Key name_of(Postings self, size_t index) noexcept:
    cdef Document* documents = <Document*>self.documents.data
    cdef size_t start = documents[index - 1].name_end if index else 0
    return Key(self.names.data + start, documents[index].name_end - start)


cdef bytes last_name(Postings self):
    cdef Key name = name_of(self, self.documents.size // sizeof(Document) - 1)
    return name.data[:name.size]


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
    if document.cut or self.per_document and not (self.skips_empty and document.end == self.first):
        self.first = document.end
    else:
        self.postings.size = self.first * sizeof(Posting)
        self.documents.size -= sizeof(Document)
        self.names.size = last_document(self).name_end if self.documents.size else 0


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
    cdef Groups groups

    def __cinit__(self, Groups groups):
        self.keys, self.counts, self.groups = TextBuilder(), Buffer(), groups

    cdef inline int add(self, uint64_t document, uint8_t tag, Key text, int64_t count) except -1:
        put_document(self.keys, document, tag)
        if self.groups is None or tag != WORD:
            put(self.keys, text.data, text.size)
        else:
            put_named(self.groups, self.keys, text)
        end_key(self.keys)
        return append(self.counts, &count, sizeof(count))

    cdef tuple finish(self):
        cdef Numbers counts = Numbers(self.counts.size // sizeof(int64_t))
        append(counts.cells, self.counts.data, self.counts.size)
        return self.keys.finish(), counts


cdef Sorter by_number(Postings self):
    """The documents in the order of their numbers. Each item's `ref` is a document's index."""
    cdef Sorter order = Sorter(self.documents.size // sizeof(Document))
    cdef size_t i
    order.size = order.capacity
    for i in range(order.size):
        order.items[i].prefix, order.items[i].ref = (<Document*>self.documents.data)[i].number, i
    order.sort(False)
    return order


cdef inline size_t first_posting(Postings self, size_t index) noexcept:
    return (<Document*>self.documents.data)[index - 1].end if index else 0


cdef int gather(Postings self, size_t index, Sorter terms, Sorter words) except -1:
    """Add a document's postings to `words`, as (the term's place in word order, its count)."""
    cdef Posting* postings = <Posting*>self.postings.data
    cdef Item* item = words.items + words.size
    cdef size_t i
    for i in range(first_posting(self, index), (<Document*>self.documents.data)[index].end):
        item.prefix, item.ref = (<Term*>self.terms.data)[postings[i].term].latest, postings[i].count
        prefetch(terms.items + item.prefix)
        item += 1
    words.size = item - words.items
    return 0


def document_rows(Postings self, Sorter terms, Groups groups, Channel channel):
    """Yield the rows of one channel, with the documents and their words in order.

    Documents may have come in any order, and the pieces of one may have had others between them.
    """
    cdef Sorter order = by_number(self), words = Sorter(0)
    cdef Document* documents = <Document*>self.documents.data
    cdef Rows rows = Rows(groups)
    cdef size_t first = 0, end, size, index, i
    cdef uint64_t number, count = 0, running
    while first < order.size:
        number, end, size, running = order.items[first].prefix, first, 0, 0
        while end < order.size and order.items[end].prefix == number:
            index = order.items[end].ref
            size += documents[index].end - first_posting(self, index)
            running += documents[index].running if channel == HEADS else 0
            end += 1
        if size > words.capacity:
            words = Sorter(max(size, min(2 * size, terms.size)))
        words.size = 0
        for i in range(first, end):
            if channel == POSTINGS or channel == CUT and documents[order.items[i].ref].cut:
                gather(self, order.items[i].ref, terms, words)
        words.sort(False)
        if channel != CUT:
            rows.add(number, HEAD, name_of(self, order.items[first].ref), running)
        for i in range(words.size):
            if i + 8 < words.size:
                prefetch(key_of(terms.items[words.items[i + 8].prefix].ref).data)
            count += 0 if channel == CUT else words.items[i].ref
            if i + 1 < words.size and words.items[i + 1].prefix == words.items[i].prefix:
                continue
            rows.add(number, WORD, key_of(terms.items[words.items[i].prefix].ref), count)
            count = 0
            if rows.keys.data.size >= BATCH_BYTES:
                yield rows.finish()
                rows = Rows(groups)
        if rows.keys.data.size >= BATCH_BYTES:
            yield rows.finish()
            rows = Rows(groups)
        first = end
    yield rows.finish()
