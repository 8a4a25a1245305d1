"""The ways to cut one chunk into tokens."""
cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t, uint32_t

from wordtally._native.core.memory cimport Buffer, Pages, append, map_pages, reserve, unmap_pages
from wordtally._native.tokenize.unicode cimport ALPHANUMERIC, LETTER_OR_DIGIT, NONSPACING
from wordtally._native.tokenize.unicode cimport PROPERTIES, PUNCTUATING
from wordtally._native.tokenize.unicode cimport SPACE, decode
from wordtally._native.tokenize.wordbreak cimport segment_end


cdef class Segmenter:
    """The whole chunk is the token."""

    def __cinit__(self):
        self.keeps_ascii = type(self) in (Segmenter, Spaces)

    cdef int cut(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil:
        return emit(out, text, end - text)


cdef class Spaces(Segmenter):
    """Cuts at the Unicode spaces, which the scan does not see."""

    cdef int piece(
        self, const uint8_t* text, const uint8_t* end, uint32_t wanted, Buffer out
    ) except -1 nogil:
        return emit(out, text, end - text)

    cdef int cut(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil:
        cdef const uint8_t* at = text
        cdef const uint8_t* before
        while properties & SPACE and at < end:
            before = at
            if PROPERTIES[decode(&at)] & SPACE:
                self.piece(text, before, properties, out)
                text = at
        return self.piece(text, end, properties, out)


@cython.final
cdef class Words(Spaces):
    """The word segments that hold a letter or a digit, with ’ written as '."""

    def __cinit__(self):
        self.finds_punctuation = True

    cdef int piece(
        self, const uint8_t* text, const uint8_t* end, uint32_t wanted, Buffer out
    ) except -1 nogil:
        cdef const uint8_t* stop
        cdef uint32_t properties
        cdef uint8_t* target
        while text < end:
            stop = segment_end(text, end, &properties)
            if properties & ALPHANUMERIC:
                target = reserve(out, stop - text + 1)
                while text < stop:
                    if text[0] == 0xE2 and text[1] == 0x80 and text[2] == 0x99:
                        target[0], text = b"'", text + 3
                    else:
                        target[0], text = text[0], text + 1
                    target += 1
                target[0] = END_OF_TOKEN
                out.size = target + 1 - out.data
            elif wanted & MARK_GAPS and properties & PUNCTUATING:
                emit_placeholder(out, PUNCTUATION)
            text = stop
        return 0


@cython.final
cdef class Runs(Segmenter):
    """Runs of `least` or more characters of a class. `member` is asked once about each."""

    cdef object member
    cdef size_t least
    cdef Pages known  # by code point: 0 not asked, 1 outside the class, 2 inside

    def __cinit__(self, member, size_t least):
        self.member, self.least = member, max(least, <size_t>1)
        map_pages(&self.known, 0x110000)

    def __dealloc__(self):
        unmap_pages(&self.known)

    cdef int ask(self, uint32_t point) except -1 with gil:
        self.known.data[point] = 2 if self.member(chr(point)) else 1
        return 0

    cdef int cut(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil:
        cdef const uint8_t* at = text
        cdef const uint8_t* before
        cdef size_t length = 0
        cdef uint32_t point
        while at < end:
            before = at
            point = decode(&at)
            if not self.known.data[point]:
                self.ask(point)
            if self.known.data[point] == 2:
                length += 1
                continue
            if length >= self.least:
                emit(out, text, before - text)
            text, length = at, 0
        return emit(out, text, end - text) if length >= self.least else 0


@cython.final
cdef class Matches(Segmenter):
    """The non-empty strings that a Python function finds in the chunk."""

    cdef object find

    def __cinit__(self, find):
        self.find = find

    cdef int cut(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil:
        cdef Py_ssize_t size
        cdef const char* token
        with gil:
            for match in self.find(PyUnicode_DecodeUTF8(<const char*>text, end - text, NULL)):
                token = PyUnicode_AsUTF8AndSize(match, &size)
                if size:
                    append(out, token, size + 1)
                    out.data[out.size - 1] = END_OF_TOKEN
        return 0


cdef inline bint is_java_space(uint8_t byte) noexcept nogil:
    return byte == 32 or 9 <= byte <= 13


@cython.final
cdef class JavaBoundaries(Segmenter):
    r"""A line split at Java's `\s*\b\s*`: words, and what lies between less the blanks by them."""

    cdef int cut(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil:
        cdef const uint8_t* at = text
        cdef const uint8_t* before
        cdef uint32_t point
        cdef size_t size
        cdef bint in_word = False, on_base = False, is_word
        while at < end:
            before = at
            point = decode(&at)
            if not PROPERTIES[point] & NONSPACING:
                on_base = PROPERTIES[point] & LETTER_OR_DIGIT != 0
            is_word = on_base or point == b"_"
            if is_word == in_word:
                continue
            in_word = is_word
            if in_word:
                size = before - text
                while size and is_java_space(text[size - 1]):
                    size -= 1
                emit(out, text, size)
                text = before
            else:
                emit(out, text, before - text)
                text = before
                while text < end and is_java_space(text[0]):
                    text += 1
                at = max(at, text)
        return emit(out, text, end - text)
