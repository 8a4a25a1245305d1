"""Counts finished tokens: forms n-grams, tells documents apart, and spills when full.

The stream is itself text, so an n-gram is one span of it and needs no copy.
"""
cimport cython
from libc.stdint cimport SIZE_MAX, int64_t, uint8_t, uint64_t
from libc.string cimport memmove

from wordtally._native.core.columns cimport Numbers, Text
from wordtally._native.combine.combiner cimport ADD, NUMBER, Combiner
from wordtally._native.combine.drain cimport drain
from wordtally._native.core.memory cimport Buffer, append, extend
from wordtally._native.map.postings cimport Postings, Term
from wordtally._native.tokenize.segment cimport EMPTY_TOKEN, END_OF_TOKEN
from wordtally._native.reduce.sort cimport SORT_BYTES, Sorter
from wordtally._native.tokenize.scanner cimport MAX_SPANS, Scanner, Span


@cython.final
cdef class TokenStream:
    """`write(channel, batches)` is given each sorted run. With no `write`, tokens only wait."""

    def __cinit__(
        self, size_t room, write, tuple ngram=(1, 1), Postings postings=None
    ):
        self.shortest, self.longest = ngram
        if not 1 <= self.shortest <= self.longest <= MAX_NGRAM:
            raise ValueError("no such n-grams")
        self.text, self.marks, self.names = Buffer(), Buffer(), Buffer()
        self.scanner = Scanner(bytes([END_OF_TOKEN]))
        self.combiner = Combiner(
            END_OF_TOKEN, room, 0 if postings is None else sizeof(Term) + SORT_BYTES
        )
        self.postings, self.write, self.weight = postings, write, 1

    cdef int weigh(self, int64_t weight) except -1 nogil:
        """Count each token from here on `weight` times."""
        cdef Mark* mark = <Mark*>extend(self.marks, sizeof(Mark))
        mark.offset, mark.begins, mark.weight = self.text.size, False, weight
        return 0

    cdef int begin(
        self, uint64_t document, bint cut, const uint8_t* name, size_t size
    ) except -1 nogil:
        cdef Mark* mark = <Mark*>extend(self.marks, sizeof(Mark))
        mark.offset, mark.begins, mark.document, mark.cut = self.text.size, True, document, cut
        mark.name_start, mark.name_end = self.names.size, self.names.size + size
        append(self.names, name, size)
        return keep_up(self)

    def start_piece(self, uint64_t document, bytes name not None, bint cut, context, bytes group=b""):
        """Start on a piece of a document. `context` is the tokens that come just before it."""
        cdef bytes token
        self.begin(document, cut, name, len(name))
        if context:
            self.settle()
            for token in context:
                append(self.text, <const char*>token, len(token) + 1)
                self.text.data[self.text.size - 1] = END_OF_TOKEN
            self.carried = len(context)

    cpdef int settle(self) except -1:
        """Count what is waiting."""
        with nogil:
            return self.count_all()

    cdef int count_all(self) except -1 nogil:
        cdef Mark* marks = <Mark*>self.marks.data
        cdef size_t mark_count = self.marks.size // sizeof(Mark)
        cdef size_t held = 0, first, skip = self.carried, i, end, total, limit
        cdef Span* spans = self.spans
        self.scanner.start(self.text.data, self.text.size)
        while self.scanner.advance():
            total = held + self.scanner.found
            memmove(spans + held, self.scanner.spans, self.scanner.found * sizeof(Span))
            if self.longest > 1:
                for i in range(held, total):
                    self.text.data[spans[i].end] = b" "
            i = min(held + skip, total)
            skip -= i - held
            first = 0  # the first token in `spans` of the current document
            while i < total:
                if read_marks(self, spans[i].start):
                    first = i
                end = total
                if self.marks_read < mark_count:
                    limit, end = marks[self.marks_read].offset, i + 1
                    while end < total and spans[end].start < limit:
                        end += 1
                add_grams(self, first, i, end)
                i = end
            held = min(self.longest - 1, total - first)
            memmove(spans, spans + total - held, held * sizeof(Span))
        if read_marks(self, SIZE_MAX):
            held = 0
        count_grams(self)

        self.text.size = 0
        if held:
            self.text.size = spans[held - 1].end + 1 - spans[0].start
            for i in range(held):
                self.text.data[spans[i].end] = END_OF_TOKEN
            memmove(self.text.data, self.text.data + spans[0].start, self.text.size)
        self.carried = held
        self.marks.size = self.names.size = self.marks_read = self.marks_done = 0
        return 0

    def waiting(self):
        """Remove and return the tokens that are not yet counted."""
        tokens = self.text.data[:self.text.size].split(bytes([END_OF_TOKEN]))
        self.text.size = self.marks.size = 0
        return tokens[:len(tokens) - 1]

    def flush(self, bint finished=True):
        """Write out all that has been counted. Unless `finished`, the last document goes on."""
        self.settle()
        spill(self, finished)


cdef inline bint read_marks(TokenStream self, size_t offset) noexcept nogil:
    """Pass the marks up to `offset`, and tell whether a document began."""
    cdef Mark* mark = <Mark*>self.marks.data + self.marks_read
    cdef bint began = False
    while <uint8_t*>mark < self.marks.data + self.marks.size and mark.offset <= offset:
        mark.gram = self.pending
        began |= mark.begins
        if not mark.begins:
            self.weight = mark.weight
        mark += 1
        self.marks_read += 1
    return began


cdef inline int add_grams(TokenStream self, size_t first, size_t start, size_t end) except -1 nogil:
    """Queue the n-grams that end at spans[start:end] and start at `first` or later."""
    cdef size_t n, i, at
    if self.text.data[self.spans[start].start] == EMPTY_TOKEN:  # always alone under its weight
        self.spans[start].end = self.spans[start].start
    for n in range(self.shortest, self.longest + 1):
        if self.pending + end - start > MAX_SPANS:
            count_grams(self)
        at = self.pending
        for i in range(max(start, first + n - 1), end):
            self.grams[at].start = self.spans[i + 1 - n].start
            self.grams[at].end = self.spans[i].end
            self.weights[at] = self.weight
            at += 1
        self.tokens += <int64_t>(at - self.pending) * self.weight
        self.pending = at
    return 0


cdef int count_grams(TokenStream self) except -1 nogil:
    cdef size_t i, start = 0
    cdef Mark* mark
    cdef bint full
    if self.postings is None:
        self.combiner.apply(ADD, self.text.data, self.grams, self.pending, self.weights)
        full = self.combiner.is_full()
    else:
        self.combiner.apply(NUMBER, self.text.data, self.grams, self.pending, self.numbers)
        for i in range(self.marks_done, self.marks_read):
            mark = <Mark*>self.marks.data + i
            if mark.begins:
                note(self, start, mark.gram)
                self.postings.begin(
                    mark.document, mark.cut,
                    self.names.data + mark.name_start, mark.name_end - mark.name_start,
                )
                start = mark.gram
        note(self, start, self.pending)
        full = self.combiner.is_full() or (
            self.combiner.footprint() + self.postings.footprint() > self.combiner.room
        )
    self.pending, self.marks_done = 0, self.marks_read
    if full:
        self.spills += 1
        spill(self, False)
    return 0


cdef inline int note(TokenStream self, size_t start, size_t end) except -1 nogil:
    return self.postings.note(
        self.numbers + start, self.weights + start, end - start, self.combiner.size
    )


cdef int spill(TokenStream self, bint finished) except -1 with gil:
    cdef size_t unflagged
    cdef Sorter terms = drain(self.combiner, &unflagged)
    with nogil:
        terms.sort(True)
    if self.postings is None:
        self.write("words", terms)
    else:
        self.postings.spill(terms, self.write, finished)
    return self.combiner.clear(not finished)


cdef class Boundaries:
    """Document i of a block has the number `first + i`, and stops at the offset `ends[i]`."""

    def __cinit__(self, Numbers ends not None, uint64_t first, Text names=None, Text groups=None):
        if names is not None and names.rows != ends.rows:
            raise ValueError("each document needs one name")
        if groups is not None and groups.rows != ends.rows:
            raise ValueError("each document needs one group")
        self.ends, self.first, self.names, self.groups = ends, first, names, groups

    cdef void start(self, TokenStream stream, const uint8_t* text, size_t size) noexcept nogil:
        self.begun = self.next_start = 0

    cdef int begin_up_to(self, TokenStream stream, size_t offset) except -1 nogil:
        """Begin the documents that start at or before `offset`."""
        cdef const uint8_t* name = <const uint8_t*>""
        cdef size_t size = 0
        while self.begun < self.ends.rows and self.next_start <= offset:
            if self.names is not None:
                name, size = self.names.keys[self.begun].data, self.names.keys[self.begun].size
            stream.begin(self.first + self.begun, False, name, size)
            self.next_start = self.ends.values[self.begun]
            self.begun += 1
        if self.begun == self.ends.rows:
            self.next_start = SIZE_MAX
        return 0


cdef class Documents(Boundaries):
    """The former name, until the mappers and the map task use the new one."""


globals()["Documents"] = Boundaries
