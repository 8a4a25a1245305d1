"""The vector scan: from bytes to the spans between blanks."""
cimport cython
from libc.stdint cimport INT32_MAX, uint8_t, uint32_t, uint64_t

from wordtally._native.core.kernel cimport kernel
from wordtally._native.core.memory cimport Borrowed, Buffer


cdef inline bint is_cut(Scanner self, const uint8_t* text, size_t at) noexcept:
    """A cut comes just after a blank, and never inside CRLF."""
    return self.blanks.member[text[at - 1]] and not (text[at - 1] == b"\r" and text[at] == b"\n")


@cython.final
cdef class Scanner:
    def __cinit__(self, bytes blanks not None):
        rows = sorted({byte >> 4 for byte in blanks})
        if len(rows) > 8:
            raise ValueError("blanks may have at most eight different high nibbles")
        for byte in blanks:
            self.blanks.member[byte] = 1
            self.blanks.high[byte >> 4] = 1 << rows.index(byte >> 4)
            self.blanks.low[byte & 15] |= self.blanks.high[byte >> 4]

    cdef void start(self, const uint8_t* text, size_t size) noexcept nogil:
        self.text, self.size, self.position, self.inside, self.found = text, size, 0, False, 0

    cdef bint advance(self) noexcept nogil:
        """Put the chunks that end in the next window in `spans`. False when no text is left."""
        if self.position > self.size:
            return False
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
        return True

    def next_cut(self, data, size_t start, size_t end):
        """The first offset from `start` to before `end` where text may be cut, or -1.

        A cut is judged by the byte at the offset, and by at most the eight before it.
        """
        cdef Borrowed text = Borrowed(data)
        cdef size_t at
        for at in range(max(start, <size_t>1), min(end, text.size)):
            if is_cut(self, text.data, at):
                return at
        return -1

    def last_cut(self, data, Py_ssize_t start, Py_ssize_t end):
        """The last such offset, or -1."""
        cdef Borrowed text = Borrowed(data)
        cdef Py_ssize_t at
        for at in range(min(end, <Py_ssize_t>text.size) - 1, max(start, 1) - 1, -1):
            if is_cut(self, text.data, at):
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
