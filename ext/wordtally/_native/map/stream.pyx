"""The stream of finished tokens: it tells documents apart, and finds each token's neighbours.

The stream is itself text, so that an n-gram is one span of it. stream.pxd draws its layout.
"""
cimport cython
from libc.stdint cimport SIZE_MAX, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memmove, memset

from wordtally._native.core.columns cimport Key, Numbers, Text
from wordtally._native.core.memory cimport Buffer, append, extend
from wordtally._native.map.counter cimport KeyCounter, add_running
from wordtally._native.map.grams cimport Grams
from wordtally._native.tokenize.scanner cimport MAX_SPANS, Scanner, Span
from wordtally._native.tokenize.segment cimport EMPTY_TOKEN, END_OF_TOKEN
from wordtally._native.tokenize.segment cimport PUNCTUATION, STOPPED, UNKEPT

PLACEHOLDERS = {"stop-words": STOPPED, "lines": LINE_END, "punctuation": PUNCTUATION}


@cython.final
cdef class TokenStream:
    """Gives `counter` the keys that `grams` makes. With neither, tokens only wait.

    `breaks` names the placeholders that no key reaches across. If the refiner `drops` words, the
    neighbours of one close up, unless the stream `keeps_gaps`.
    """

    def __cinit__(
        self, KeyCounter counter=None, Grams grams=None, *, breaks=(), bint drops=False,
        bint keeps_gaps=False,
    ):
        if (counter is None) != (grams is None):
            raise ValueError("give both a counter and grams, or neither")
        self.text, self.events, self.names = Buffer(), Buffer(), Buffer()
        self.scanner, self.counter, self.grams = Scanner(bytes([END_OF_TOKEN])), counter, grams
        if counter is not None:
            self.combiner, self.write = counter.combiner, counter.write
            self.neighbours = Buffer((grams.reach + MAX_SPANS) * sizeof(Span))
        memset(self.fates, RUNS | KEPT, sizeof(self.fates))
        self.fates[<int>STOPPED] = self.fates[<int>UNKEPT] = RUNS | KEPT * keeps_gaps
        self.fates[<int>PUNCTUATION] = self.fates[<int>LINE_END] = 0
        for name in breaks:
            self.fates[PLACEHOLDERS[name]] = self.fates[PLACEHOLDERS[name]] & RUNS | BREAKS
        self.has_placeholders, self.ends_lines = drops or bool(breaks), "lines" in breaks

    @property
    def tokens(self):
        """The sum of the counts."""
        return self.counter.tokens if self.counter is not None else 0

    @property
    def running(self):
        """The running words, before any were dropped."""
        return self.counter.running if self.counter is not None else 0

    @property
    def spills(self):
        return self.counter.spills if self.counter is not None else 0

    cdef int weigh(self, int64_t weight) except -1 nogil:
        """Count each token from here on `weight` times."""
        cdef Event* event = <Event*>extend(self.events, sizeof(Event))
        event.offset, event.begins, event.weight = self.text.size, False, weight
        return 0

    cdef int begin(self, uint64_t document, bint is_cut, Key name, Key group) except -1 nogil:
        """The tokens from here on belong to this document."""
        cdef Event* event = <Event*>extend(self.events, sizeof(Event))
        event.offset, event.begins = self.text.size, True
        event.document, event.is_cut, event.name_start = document, is_cut, self.names.size
        append(self.names, name.data, name.size)
        event.group_start = self.names.size
        append(self.names, group.data, group.size)
        event.group_end = self.names.size
        return keep_up(self)

    def start_piece(
        self, uint64_t document, bytes name not None, bint cut, context, bytes group not None=b""
    ):
        """Start on a piece of a document. `context` is the tokens that come just before it."""
        cdef bytes token
        self.begin(document, cut, Key(name, len(name)), Key(group, len(group)))
        if context:
            self.settle()
            for token in context:
                append(self.text, <const char*>token, len(token))
                extend(self.text, 1)[0] = END_OF_TOKEN
            self.carried = len(context)

    cpdef int settle(self) except -1:
        """Count what is waiting."""
        if self.counter is None:
            raise ValueError("this stream only lists its tokens")
        with nogil:
            return self.count_all()

    cdef int count_all(self) except -1 nogil:
        """Count the keys that end in the text, and carry the tokens that later keys may start at.

        The scanner gives a window of tokens at a time. Events cut each window into stretches,
        whose tokens all have one document and one weight. A stretch joins the neighbours that
        are held from the stretch before, unless a new document has let those go.
        """
        cdef const Event* event = <const Event*>self.events.data
        cdef const Event* no_more = event + self.events.size // sizeof(Event)
        cdef const Span* spans = self.scanner.spans
        cdef size_t i, end, found
        self.counter.text, self.held = self.text.data, 0
        self.scanner.start(self.text.data, self.text.size)
        while self.scanner.advance():
            found = self.scanner.found
            i = min(self.carried, found)
            self.carried -= i
            take(self, spans, i, False)
            while i < found:
                while event < no_more and event.offset <= spans[i].start:
                    happen(self, event)
                    event += 1
                end = i + 1 if event < no_more else found
                while end < found and spans[end].start < event.offset:
                    end += 1
                take(self, spans + i, end - i, True)
                i = end
        while event < no_more:
            happen(self, event)
            event += 1
        self.counter.count()
        carry(self)
        self.events.size = self.names.size = 0
        return 0

    def waiting(self):
        """Remove and return the tokens that are not yet counted, with their placeholders."""
        tokens = self.text.data[:self.text.size].split(bytes([END_OF_TOKEN]))
        self.text.size = self.events.size = self.names.size = 0
        return tokens[:len(tokens) - 1]

    def context(self, list tokens not None, size_t reach, size_t most_bytes):
        """Return the last tokens that a later key can start at, and whether none is missing."""
        cdef bytes token
        cdef size_t size = 0
        found = []
        for token in reversed(tokens):
            if self.fates[token[0]] & BREAKS:
                return (token, *reversed(found)), True
            if self.fates[token[0]] & KEPT:
                found.append(token)
                size += len(token) + 1
                if len(found) >= reach or size > most_bytes + 1:
                    return tuple(reversed(found)), True
        return tuple(reversed(found)), False

    def flush(self, bint finished=True):
        """Write out all that has been counted. Unless `finished`, the last document goes on."""
        self.settle()
        self.grams.finish(self.counter)
        self.counter.spill(finished)


cdef inline int happen(TokenStream self, const Event* event) except -1 nogil:
    cdef Key name, group
    if not event.begins:
        self.counter.weight = event.weight
        return 0
    name.data, name.size = self.names.data + event.name_start, event.group_start - event.name_start
    group.data, group.size = name.data + name.size, event.group_end - event.group_start
    self.held = 0
    return self.counter.begin(event.document, event.is_cut, name, group)


cdef inline int take(TokenStream self, const Span* spans, size_t n, bint is_new) except -1 nogil:
    """Add a stretch of tokens to the neighbours. If it `is_new`, count what ends in it."""
    cdef Span* neighbours = <Span*>self.neighbours.data
    if n == 0:
        return 0
    if self.has_placeholders:
        return sift(self, spans, n, is_new)
    if is_new:
        add_running(self.counter, n)
    memcpy(neighbours + self.held, spans, n * sizeof(Span))
    return advance(self, self.held + n, is_new)


cdef int sift(TokenStream self, const Span* spans, size_t n, bint is_new) except -1 nogil:
    """As take(), for a stretch that may hold placeholders. Tokens move down over those that go."""
    cdef Span* neighbours = <Span*>self.neighbours.data
    cdef uint8_t* text = self.text.data
    cdef size_t i, start, size, running = 0, end = self.held
    cdef bint closes_up = self.grams.reach > 0
    cdef uint8_t fate
    for i in range(n):
        start, size = spans[i].start, spans[i].end - spans[i].start
        fate = self.fates[text[start]]
        running += fate & RUNS
        if fate & BREAKS:
            advance(self, end, is_new)
            self.held = end = 0
            continue
        if closes_up and end and fate & KEPT and start != neighbours[end - 1].end + 1:
            memmove(text + neighbours[end - 1].end + 1, text + start, size)
            start = neighbours[end - 1].end + 1
        neighbours[end].start, neighbours[end].end = start, start + size
        end += fate & KEPT != 0
    if is_new:
        add_running(self.counter, running)
    return advance(self, end, is_new)


cdef inline int advance(TokenStream self, size_t end, bint is_new) except -1 nogil:
    """Form the keys that end at neighbours[held:end], and hold what later keys may start at."""
    cdef Span* neighbours = <Span*>self.neighbours.data
    cdef uint8_t* text = self.text.data
    cdef size_t i, first = end - min(end, self.grams.reach)
    if end == self.held:
        return 0
    if self.grams.reach:
        for i in range(self.held, end):
            text[neighbours[i].end] = b" "
    elif text[neighbours[0].start] == EMPTY_TOKEN:  # always alone under its weight
        neighbours[0].end = neighbours[0].start
    if is_new:
        self.grams.form(self.counter, neighbours, self.held, end)
    while first < end and neighbours[end - 1].end - neighbours[first].start > self.grams.most_bytes:
        if self.grams.is_limit:
            self.grams.refuse_length()
        first += 1
    self.held = end - first
    if self.held:
        memmove(neighbours, neighbours + first, self.held * sizeof(Span))
    return 0


cdef void carry(TokenStream self) noexcept nogil:
    """Leave only the neighbours that are held, at the start of the text."""
    cdef const Span* neighbours = <const Span*>self.neighbours.data
    cdef size_t i
    self.text.size, self.carried = 0, self.held
    if self.held:
        for i in range(self.held):
            self.text.data[neighbours[i].end] = END_OF_TOKEN
        self.text.size = neighbours[self.held - 1].end + 1 - neighbours[0].start
        memmove(self.text.data, self.text.data + neighbours[0].start, self.text.size)


@cython.final
cdef class Boundaries:
    """Document i of a block has the number `first + i`, and stops at the offset `ends[i]`."""

    def __cinit__(self, Numbers ends not None, uint64_t first, Text names=None, Text groups=None):
        if any([column is not None and len(column) != ends.rows for column in (names, groups)]):
            raise ValueError("each document needs one name and one group")
        self.ends, self.first, self.names, self.groups = ends, first, names, groups
        self.next_line = SIZE_MAX

    cdef void start(self, TokenStream stream, const uint8_t* text, size_t size) noexcept nogil:
        self.text, self.size = text, size
        self.begun = self.next_document = self.next_start = 0
        self.next_line = after_line(self, 0) if stream.ends_lines else SIZE_MAX

    cdef int begin_up_to(self, TokenStream stream, size_t offset) except -1 nogil:
        """Tell the stream of the lines that end, and the documents that begin, by `offset`."""
        cdef uint8_t* placeholder
        if self.next_line <= offset and self.next_line != SIZE_MAX:
            placeholder = extend(stream.text, 2)
            placeholder[0], placeholder[1] = LINE_END, END_OF_TOKEN
            self.next_line = after_line(self, offset)
        while self.begun < self.ends.rows and self.next_document <= offset:
            self.begin_next(stream)
        if self.begun == self.ends.rows:
            self.next_document = SIZE_MAX
        self.next_start = min(self.next_document, self.next_line)
        return 0

    cdef int begin_next(self, TokenStream stream) except -1 nogil:
        cdef Py_ssize_t row = self.begun
        if row == self.ends.rows:
            return 0
        self.begun, self.next_document = row + 1, self.ends.values[row]
        self.next_start = min(self.next_document, self.next_line)
        return stream.begin(
            self.first + row, False, string_at(self.names, row), string_at(self.groups, row)
        )


cdef inline Key string_at(Text column, Py_ssize_t row) noexcept nogil:
    cdef Key empty
    empty.data, empty.size = <const uint8_t*>"", 0
    return empty if column is None else column.keys[row]


cdef size_t after_line(Boundaries self, size_t offset) noexcept nogil:
    """Return the offset after the first CR or LF from `offset` on, or SIZE_MAX."""
    cdef size_t at
    for at in range(offset, self.size):
        if self.text[at] == b"\n" or self.text[at] == b"\r":
            return at + 1
    return SIZE_MAX
