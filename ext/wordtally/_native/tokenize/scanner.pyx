"""The vector scan: from bytes to the spans of chunks."""
cimport cython
from libc.stdint cimport INT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from wordtally._native.core.bits cimport trailing_zeros
from wordtally._native.core.kernel cimport ByteSet, kernel
from wordtally._native.core.memory cimport Borrowed, Buffer

cdef enum:
    TILE_WINDOW = WINDOW >> 1  # a lossless chunk may be one byte, with none between two chunks


cdef int fill(ByteSet* target, bytes members) except -1:
    """Give each distinct row of the 16 by 16 table of bytes one of the eight bits."""
    rows = [0] * 16
    for byte in members:
        rows[byte >> 4] |= 1 << (byte & 15)
    distinct = sorted({*rows} - {0})
    if len(distinct) > 8:
        raise ValueError("a set of bytes may have at most eight different rows")
    for byte in members:
        target.member[byte] = 1
        target.high[byte >> 4] = 1 << distinct.index(rows[byte >> 4])
        target.low[byte & 15] |= target.high[byte >> 4]
    return 0


cdef ByteSet SPACE_LEADS  # the first bytes of the spaces beyond ASCII
fill(&SPACE_LEADS, b"\xc2\xe1\xe2\xe3")


cdef inline uint32_t three_before(const uint8_t* text, size_t at) noexcept nogil:
    """The three bytes before an offset as one number, with zeros before the text."""
    return text[at - 1] | (text[at - 2] << 8 if at > 1 else 0) | (
        text[at - 3] << 16 if at > 2 else 0
    )


cdef inline bint follows_wide_space(const uint8_t* text, size_t at) noexcept nogil:
    """Whether a White_Space character beyond ASCII ends at this offset."""
    cdef uint32_t last = three_before(text, at)
    return (
        last & 0xFFFF in (0xC285, 0xC2A0)
        or 0xE28080 <= last <= 0xE2808A
        or last in (0xE19A80, 0xE280A8, 0xE280A9, 0xE280AF, 0xE2819F, 0xE38080)
    )


cdef inline bint is_stop(const uint8_t* text, size_t at, size_t size) noexcept nogil:
    """Whether a Chinese or Japanese comma or full stop starts here, after hanzi or hiragana."""
    if at + 3 > size or three_before(text, at + 3) not in (0xE38081, 0xE38082, 0xEFBC8C):
        return False
    cdef uint32_t last = three_before(text, at)
    return last & 0xC0C0 == 0x8080 and (
        0xE4B880 <= last <= 0xE9BEA5 or 0xE38181 <= last <= 0xE38293
    )


cdef inline bint is_cut(Scanner self, const uint8_t* text, size_t at, size_t size) noexcept:
    """A cut comes just after a blank, and never inside CRLF; or else where a rule says."""
    cdef size_t i
    if not self.lossless:
        return self.blanks.member[text[at - 1]] and not (
            text[at - 1] == b"\r" and text[at] == b"\n"
        )
    for i in range(self.rule_count):
        if self.rules[i].before.member[text[at - 1]] and self.rules[i].after.member[text[at]]:
            return not follows_wide_space(text, at)
    return self.at_stops and is_stop(text, at, size)


cdef inline void find_between_blanks(Scanner self) noexcept nogil:
    cdef uint64_t masks[WINDOW >> 6]
    cdef size_t left = self.size - self.position
    cdef size_t blocks = min(left // 64 + 1, <size_t>WINDOW // 64)
    kernel.mark_bytes(self.text + self.position, blocks, &self.blanks, masks)
    if left < WINDOW:
        masks[blocks - 1] |= ~<uint64_t>0 << (left % 64)

    # A chunk starts or ends wherever a byte differs in kind from the one before it.
    cdef uint64_t blank, before = not self.inside
    cdef size_t i
    for i in range(blocks):
        blank = masks[i]
        masks[i] = blank ^ (blank << 1 | before)
        before = blank >> 63

    cdef uint32_t* edges = <uint32_t*>self.spans
    edges[0] = edges[2 * self.found]
    cdef size_t total = self.inside + kernel.positions(
        masks, blocks, self.position, edges + self.inside
    )
    self.found, self.inside = total // 2, total % 2
    self.position += WINDOW


cdef inline void mark_cuts(Scanner self, size_t blocks, uint64_t* cuts) noexcept nogil:
    """Set a bit for each byte of the window before which a rule cuts."""
    cdef uint64_t before[(TILE_WINDOW >> 6) + 1]  # from 1; the first is for the bytes before
    cdef uint64_t after[TILE_WINDOW >> 6]
    cdef const uint8_t* window = self.text + self.position
    cdef const Rule* rule
    cdef size_t i, r
    for r in range(self.rule_count):
        rule = self.rules + r
        before[0] = <uint64_t>(self.position and rule.before.member[(window - 1)[0]]) << 63
        kernel.mark_bytes(window, blocks, &rule.before, before + 1)
        kernel.mark_bytes(window, blocks, &rule.after, after)
        for i in range(blocks):
            cuts[i] |= after[i] & (before[i + 1] << 1 | before[i] >> 63)

    # The few cuts that come two or three bytes after the lead of a space get a closer look.
    cdef uint64_t doubts
    before[0] = ~<uint64_t>0
    kernel.mark_bytes(window, blocks, &SPACE_LEADS, before + 1)
    for i in range(blocks):
        doubts = before[i + 1] << 2 | before[i + 1] << 3 | before[i] >> 62 | before[i] >> 61
        doubts &= cuts[i]
        while doubts:
            if follows_wide_space(self.text, self.position + 64 * i + trailing_zeros(doubts)):
                cuts[i] ^= doubts & -doubts
            doubts &= doubts - 1


cdef inline void mark_ends(Scanner self, size_t stop, uint64_t* cuts) noexcept nogil:
    """Set a bit for each document that ends in the window, which stops before `stop`."""
    cdef int64_t at
    while self.ends_passed < self.end_count:
        at = self.ends[self.ends_passed] - (self.text - self.origin)
        if at >= <int64_t>stop:
            return
        if at >= <int64_t>self.position:
            cuts[(at - self.position) // 64] |= <uint64_t>1 << at % 64
        self.ends_passed += 1


cdef inline void find_tiles(Scanner self) noexcept nogil:
    cdef uint64_t cuts[TILE_WINDOW >> 6]
    cdef uint32_t edges[TILE_WINDOW + 64]
    cdef size_t i, left = self.size - self.position
    cdef size_t blocks = min(left // 64 + 1, <size_t>TILE_WINDOW // 64)
    memset(cuts, 0, 8 * blocks)
    if self.rule_count:
        mark_cuts(self, blocks, cuts)
    if left < TILE_WINDOW:
        cuts[blocks - 1] &= (<uint64_t>1 << left % 64) - 1
        cuts[blocks - 1] |= <uint64_t>(self.size > 0) << left % 64
    mark_ends(self, self.position + min(left, <size_t>TILE_WINDOW), cuts)

    edges[0] = self.chunk_start
    cdef size_t found = kernel.positions(cuts, blocks, self.position, edges + 1)
    if not found and self.at_stops:  # text with no ASCII must not become one endless chunk
        for i in range(max(self.position, <size_t>1), self.position + 64 * blocks):
            if is_stop(self.text, i, self.size):
                edges[1], found = i, 1
                break
    cdef Span* spans = self.spans
    for i in range(found):
        spans[i].start, spans[i].end = edges[i], edges[i + 1]
    self.found, self.chunk_start = found, edges[found]
    self.position += TILE_WINDOW


@cython.final
cdef class Scanner:
    """Finds the chunks between `blanks` or, if it has `rules`, chunks that lose no byte.

    A rule is two sets of bytes, and cuts between one of the first and one of the second; but
    never after a space beyond ASCII. With `at_stops`, text may also be cut before 。, 、 and ，.
    """

    def __cinit__(self, bytes blanks not None, rules=None, bint at_stops=False):
        fill(&self.blanks, blanks)
        self.lossless, self.at_stops = rules is not None, at_stops
        for before, after in rules or ():
            if self.rule_count == MAX_RULES:
                raise ValueError("too many rules")
            fill(&self.rules[self.rule_count].before, before)
            fill(&self.rules[self.rule_count].after, after)
            self.rule_count += 1

    cdef void divide(self, const uint8_t* origin, const int64_t* ends, size_t n) noexcept nogil:
        self.origin, self.ends, self.end_count = origin, ends, n

    cdef void start(self, const uint8_t* text, size_t size) noexcept nogil:
        self.text, self.size, self.position, self.inside, self.found = text, size, 0, False, 0
        self.chunk_start = 0
        cdef size_t low = 0, high = self.end_count, middle
        while low < high:  # pass the documents that end before this text
            middle = (low + high) // 2
            if self.ends[middle] <= text - self.origin:
                low = middle + 1
            else:
                high = middle
        self.ends_passed = low

    cdef bint advance(self) noexcept nogil:
        if self.position > self.size:
            return False
        if self.lossless:
            find_tiles(self)
        else:
            find_between_blanks(self)
        return True

    def next_cut(self, data, size_t start, size_t end):
        """The first offset from `start` to before `end` where text may be cut, or -1.

        A cut is judged by at most the eight bytes before the offset, and the three from it on.
        """
        cdef Borrowed text = Borrowed(data)
        cdef size_t at
        for at in range(max(start, <size_t>1), min(end, text.size)):
            if is_cut(self, text.data, at, text.size):
                return at
        return -1

    def last_cut(self, data, Py_ssize_t start, Py_ssize_t end):
        """The last such offset, or -1."""
        cdef Borrowed text = Borrowed(data)
        cdef Py_ssize_t at
        for at in range(min(end, <Py_ssize_t>text.size) - 1, max(start, 1) - 1, -1):
            if is_cut(self, text.data, at, text.size):
                return at
        return -1

    cdef Borrowed start_on(self, data, size_t start, size_t end, Buffer spare):
        cdef Borrowed source = Borrowed(data)
        if end - start > INT32_MAX:
            raise ValueError("too much text for one scan")
        self.start(source.padded(start, end, spare), end - start)
        return source

    def count(self, data, size_t start, size_t end):
        """The number of chunks in data[start:end]."""
        cdef Buffer spare = Buffer()
        cdef size_t total = 0
        _held = self.start_on(data, start, end, spare)
        while self.advance():
            total += self.found
        return total
