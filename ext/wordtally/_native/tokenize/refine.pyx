"""From a raw chunk to its tokens. This runs once for each distinct chunk."""
cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport SIZE_MAX, uint8_t, uint32_t
from libc.string cimport memchr

from wordtally._native.core.bits cimport is_ascii
from wordtally._native.core.columns cimport Key
from wordtally._native.combine.combiner cimport COUNT, Combiner
from wordtally._native.core.memory cimport Buffer, append, reserve
from wordtally._native.tokenize.segment cimport END_OF_TOKEN, Segmenter, emit
from wordtally._native.tokenize.scanner cimport Span
from wordtally._native.tokenize.unicode cimport INVALID, SPACE, UNCLEAN, decode, encode, inspect

cdef extern from "Python.h" nogil:
    Py_UCS4 lower_case "Py_UNICODE_TOLOWER"(Py_UCS4)


class NotText(ValueError):
    """A chunk holds invalid UTF-8 or a NUL."""


class TooLong(ValueError):
    """A chunk is past the limit."""


cdef object normalizer = None


cpdef str nfc(str text):
    global normalizer
    if normalizer is None:
        from unicodedata import normalize as normalizer
    return normalizer("NFC", text)


@cython.final
cdef class Refiner:
    def __cinit__(
        self, Segmenter segmenter not None, *, bint normalize, bint lower, stop_words, bint strict,
        bint allow_nul, size_t longest,
    ):
        self.segmenter, self.normalize, self.lower = segmenter, normalize, lower
        self.strict, self.allow_nul, self.longest = strict, allow_nul, longest
        self.keeps_ascii = segmenter.keeps_ascii and not lower and not stop_words
        self.cleaned, self.pieces = Buffer(), Buffer()
        self.stop_words = Combiner(END_OF_TOKEN, SIZE_MAX) if stop_words else None
        cdef Span spans[64]
        cdef bytes word
        for word in stop_words:
            self.pieces.size = 0
            append(self.pieces, <const char*>word, len(word))
            spans[0] = Span(0, len(word))
            self.stop_words.apply(COUNT, self.pieces.data, spans, 1, NULL)

    cdef int check(self, const uint8_t* chunk, size_t size) except -1 nogil:
        if size > self.longest:
            refuse(True)
        if not self.strict and not self.keeps_ascii:
            return True
        cdef uint32_t properties = 0 if is_ascii(chunk, size) else inspect(chunk, size)
        if self.strict and properties & UNCLEAN:
            if properties & INVALID or not self.allow_nul and memchr(chunk, 0, size) != NULL:
                refuse(False)
        return not self.keeps_ascii or properties & (UNCLEAN | SPACE) != 0

    cdef uint32_t clean(self, Key* chunk) except? 0xFFFFFFFF nogil:
        if is_ascii(chunk.data, chunk.size):
            return 0
        cdef uint32_t properties = inspect(chunk.data, chunk.size)
        if not properties & (UNCLEAN if self.normalize else INVALID):
            return properties
        repair(self, chunk[0])
        chunk.data, chunk.size = self.cleaned.data, self.cleaned.size
        return inspect(chunk.data, chunk.size)

    cdef int refine(self, const uint8_t* chunk, size_t size, Buffer out) except -1 nogil:
        cdef Key text
        text.data, text.size = chunk, size
        cdef uint32_t properties = self.clean(&text)
        if not self.lower and self.stop_words is None:
            return self.segmenter.cut(text.data, text.data + text.size, properties, out)
        self.pieces.size = 0
        self.segmenter.cut(text.data, text.data + text.size, properties, self.pieces)
        cdef const uint8_t* token = self.pieces.data
        cdef const uint8_t* end = token + self.pieces.size
        while token < end:
            size = <const uint8_t*>memchr(token, END_OF_TOKEN, end - token) - token
            self.finish(token, size, out)
            token += size + 1
        return 0

    cdef int finish(self, const uint8_t* token, size_t size, Buffer out) except -1 nogil:
        cdef size_t start = out.size
        if not self.lower:
            emit(out, token, size)
        elif not emit_lower(out, token, size):
            emit_lower_slowly(out, token, size)
        if self.stop_words is not None and out.size > start:
            if self.stop_words.contains(out.data + start, out.size - start - 1):
                out.size = start
        return 0


# What needs Python is kept apart: a function that mentions the GIL takes it on every call.
cdef int refuse(bint too_long) except -1 with gil:
    raise TooLong if too_long else NotText


cdef int repair(Refiner self, Key chunk) except -1 with gil:
    text = PyUnicode_DecodeUTF8(<const char*>chunk.data, chunk.size, "replace")
    if not self.allow_nul:
        text = text.replace("\0", "\ufffd")
    if self.normalize:
        text = nfc(text.replace("\ufeff", ""))
    cdef bytes encoded = text.encode()
    self.cleaned.size = 0
    return append(self.cleaned, <const char*>encoded, len(encoded))


cdef int emit_lower_slowly(Buffer out, const uint8_t* token, size_t size) except -1 with gil:
    cdef bytes encoded = nfc(token[:size].decode().lower()).encode() + bytes([END_OF_TOKEN])
    return append(out, <const char*>encoded, len(encoded))


cdef int emit_lower(Buffer out, const uint8_t* token, size_t size) except -1 nogil:
    """Emit a token in lower case. False, and nothing emitted, where that depends on context."""
    cdef uint8_t* start = reserve(out, size + size // 2 + 1)
    cdef uint8_t* target = start
    cdef const uint8_t* end = token + size
    cdef uint32_t point, highest = 0
    while token < end:
        point = decode(&token)
        if point < 0x80:
            target[0] = point + 32 * (point - 65 < 26)
            target += 1
        elif point == 0x130 or point == 0x3A3:  # İ becomes two characters; Σ may be final
            return False
        else:
            target, highest = encode(target, lower_case(point)), point
    if highest and inspect(start, target - start) & UNCLEAN:
        return False
    target[0] = END_OF_TOKEN
    out.size += target - start + (size > 0)
    return True
