"""The ways to cut one chunk into tokens."""
cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t, uint32_t

from wordtally._native.core.memory cimport Buffer, Pages, append, map_pages, unmap_pages
from wordtally._native.tokenize.unicode cimport LETTER_OR_DIGIT, NONSPACING, PROPERTIES
from wordtally._native.tokenize.unicode cimport PUNCTUATING, SPACE, decode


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
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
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
        cdef const uint8_t* gap = text  # where the last token ended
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
                mark_gap(gap, text, properties, out)
                emit(out, text, before - text)
                gap = before
            text, length = at, 0
        if length < self.least:
            return mark_gap(gap, end, properties, out)
        mark_gap(gap, text, properties, out)
        return emit(out, text, end - text)


cdef inline int mark_gap(
    const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
) except -1 nogil:
    """Emit PUNCTUATION if it is wanted, and this text between two tokens holds any."""
    while properties & MARK_GAPS and text < end:
        if PROPERTIES[decode(&text)] & PUNCTUATING:
            return emit_placeholder(out, PUNCTUATION)
    return 0


@cython.final
cdef class Matches(Segmenter):
    """The non-empty strings that a Python function finds in the chunk.

    `find` gives the strings, and `locate` their spans, which only marking the gaps needs.
    """

    cdef object find, locate

    def __cinit__(self, find, locate):
        self.find, self.locate = find, locate

    cdef int cut(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil:
        with gil:
            chunk = PyUnicode_DecodeUTF8(<const char*>text, end - text, NULL)
            if properties & MARK_GAPS:
                return self.cut_with_gaps(chunk, out)
            for match in self.find(chunk):
                emit_text(out, match)
        return 0

    cdef int cut_with_gaps(self, str chunk, Buffer out) except -1:
        cdef Py_UCS4 point
        cdef Py_ssize_t gap = 0, start, stop
        for start, stop in [*self.locate(chunk), (len(chunk), len(chunk))]:
            for point in chunk[gap:start]:
                if PROPERTIES[<uint32_t>point] & PUNCTUATING:
                    emit_placeholder(out, PUNCTUATION)
                    break
            emit_text(out, chunk[start:stop])
            gap = stop
        return 0


cdef int emit_text(Buffer out, str token) except -1:
    cdef Py_ssize_t size
    cdef const char* encoded = PyUnicode_AsUTF8AndSize(token, &size)
    if size:
        append(out, encoded, size + 1)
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
