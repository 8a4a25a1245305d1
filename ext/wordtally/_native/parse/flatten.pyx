"""Turning a JSON array, or indented objects, into JSON lines that any worker can parse."""
cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memchr

from wordtally._native.core.memory cimport Borrowed, Buffer, append


class Misplaced(ValueError):
    """Something stands between the records that JSON does not allow there."""


@cython.final
cdef class Flattener:
    """Follows only strings and brackets. What is within a record is left to a parser to check."""

    cdef size_t depth  # within the current record
    cdef bint in_array, in_string, escaped

    @property
    def is_between_values(self):
        return not (self.depth or self.in_array or self.in_string)

    cdef inline uint8_t* skip_string(self, uint8_t* at, uint8_t* end) noexcept:
        cdef uint8_t* quote
        cdef uint8_t* run
        while at < end:
            at, self.escaped = at + self.escaped, False
            quote = <uint8_t*>memchr(at, b'"', end - at)
            run = quote = end if quote == NULL else quote
            while run > at and (run - 1)[0] == b"\\":
                run -= 1
            if quote == end:
                self.escaped = (quote - run) % 2
                break
            at = quote + 1
            if (quote - run) % 2 == 0:
                self.in_string = False
                return at
        return end

    def feed(self, chunk):
        """The next chunk, with a line end after each record and none elsewhere."""
        cdef Borrowed source = Borrowed(chunk)
        cdef Buffer lines = Buffer()
        append(lines, source.data, source.size)
        cdef uint8_t* at = lines.data
        cdef uint8_t* end = at + lines.size
        cdef uint8_t byte
        while at < end:
            if self.in_string:
                at = self.skip_string(at, end)
                continue
            byte = at[0]
            if byte == b"\n" or byte == b"\r":
                at[0] = b" " if self.depth else b"\n"
            elif self.depth:
                self.in_string = byte == b'"'
                self.depth += (byte | 32 == b"{") - (byte | 32 == b"}")
            elif byte == b"{":
                self.depth = 1
            elif byte in b",]" if self.in_array else byte == b"[":
                at[0], self.in_array = b"\n", byte != b"]"
            elif byte not in (0x20, 0x09, 0xEF, 0xBB, 0xBF, 0x1A):  # blanks, U+FEFF and DOS's end
                raise Misplaced(byte)
            at += 1
        return lines.data[:lines.size]
