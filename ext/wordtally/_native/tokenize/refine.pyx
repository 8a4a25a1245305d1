"""From a raw chunk to its tokens. This runs once for each distinct chunk."""
cimport cython
from libc.stdint cimport SIZE_MAX, uint8_t, uint32_t
from libc.string cimport memchr

from wordtally._native.combine.combiner cimport COUNT, Combiner
from wordtally._native.core.bits cimport is_ascii
from wordtally._native.core.columns cimport Key
from wordtally._native.core.memory cimport Buffer, append
from wordtally._native.tokenize.casing cimport Casing
from wordtally._native.tokenize.last_step cimport LastStep
from wordtally._native.tokenize.repair cimport normalized, repair
from wordtally._native.tokenize.scanner cimport Span
from wordtally._native.tokenize.segment cimport END_OF_TOKEN, FORESEE, MARK_GAPS, PUNCTUATION
from wordtally._native.tokenize.segment cimport STOPPED, UNKEPT, Segmenter
from wordtally._native.tokenize.segment cimport emit, emit_placeholder
from wordtally._native.tokenize.unicode cimport COMPATIBLE, INVALID, MARK, PROPERTIES, PUNCTUATING
from wordtally._native.tokenize.unicode cimport SPACE, UNCLEAN, decode, inspect

cdef enum:
    MOST_GROWTH = 11  # in repair: NFKC makes 33 bytes of the three of U+FDFA
    LONGEST_FORESEEN = 4096  # a longer chunk is worth a call of its own


class NotText(ValueError):
    """A chunk holds invalid UTF-8 or a NUL."""


class TooLong(ValueError):
    """A chunk is past a limit, as it is or once it is repaired. The argument is that limit."""


def nfc(str text not None):
    return normalized(text, "NFC")


@cython.final
cdef class Refiner:
    """Repairs a chunk, puts it in the normal `form`, cuts it, and finishes each token.

    `last_step` changes or drops each token that is no stop word. If `keep_places`, a dropped
    token leaves a placeholder, and if `mark_punctuation`, so does punctuation. A chunk may have
    `longest` bytes; or, if it must be repaired and so copied, `longest_changed` before and after.
    """

    def __cinit__(
        self, Segmenter segmenter not None, *, str form, Casing casing=None, stop_words=(),
        LastStep last_step=None, bint keep_places=False, bint mark_punctuation=False,
        bint defers=False, bint strict=False, bint allow_nul=True, size_t longest=SIZE_MAX,
        size_t longest_changed=SIZE_MAX,
    ):
        self.segmenter, self.form, self.casing, self.last_step = segmenter, form, casing, last_step
        self.keep_places, self.mark_punctuation = keep_places, mark_punctuation
        self.defers = defers and segmenter.slow != 0
        self.strict, self.allow_nul, self.longest = strict, allow_nul, longest
        self.longest_changed = min(longest, longest_changed)
        self.unclean = {None: INVALID, "NFC": UNCLEAN, "NFKC": UNCLEAN | COMPATIBLE}[form]
        self.only_cuts = not (casing or stop_words or last_step or mark_punctuation)
        self.keeps_ascii = segmenter.keeps_ascii and self.only_cuts
        self.cleaned, self.pieces = Buffer(), Buffer()
        self.stop_words = Combiner(END_OF_TOKEN, SIZE_MAX) if stop_words else None
        cdef Span spans[65]
        cdef bytes word
        for word in stop_words:
            self.pieces.size = 0
            append(self.pieces, <const char*>word, len(word))
            spans[0] = Span(0, len(word))
            self.stop_words.apply(COUNT, self.pieces.data, spans, 1, NULL)

    def tokens(self, str text not None):
        """Return the tokens of `text`, taken as one chunk."""
        cdef bytes encoded = text.encode(errors="replace")
        cdef Buffer chunk = Buffer(), out = Buffer()
        append(chunk, <const char*>encoded, len(encoded))
        self.refine(chunk.data, chunk.size, out)
        tokens = out.data[:out.size].split(bytes([END_OF_TOKEN]))
        return [token.decode() for token in tokens if token]

    cdef int check(self, const uint8_t* chunk, size_t size) except -1 nogil:
        if size > self.longest:
            refuse_long(self.longest)
        cdef bint may_outgrow = size > self.longest_changed // MOST_GROWTH
        if not (self.strict or self.keeps_ascii or may_outgrow):
            return True
        cdef uint32_t properties = 0 if is_ascii(chunk, size) else inspect(chunk, size)
        cdef bint broken = properties & INVALID or has_bad_nul(self, chunk, size, properties)
        if broken and self.strict:
            refuse_broken()
        if may_outgrow and (broken or properties & self.unclean):
            repair_chunk(self, Key(chunk, size))  # now, while the error can name its file
        return broken or not self.keeps_ascii or properties & (self.unclean | SPACE) != 0

    cdef bint can_wait(self, const uint8_t* chunk, size_t size) noexcept nogil:
        if not self.defers or is_ascii(chunk, size):
            return False
        return inspect(chunk, size) & self.segmenter.slow != 0

    cdef int foresee(self, const uint8_t* chunk, size_t size) except -1 nogil:
        if not self.segmenter.slow or size > LONGEST_FORESEEN or is_ascii(chunk, size):
            return 0
        cdef Key text
        text.data, text.size = chunk, size
        cdef uint32_t properties = self.clean(&text)
        if properties & self.segmenter.slow:
            self.segmenter.cut(text.data, text.data + text.size, properties | FORESEE, self.pieces)
        return 0

    cdef uint32_t clean(self, Key* chunk) except? 0xFFFFFFFF nogil:
        if is_ascii(chunk.data, chunk.size):
            return 0
        cdef uint32_t properties = inspect(chunk.data, chunk.size)
        if not (properties & self.unclean or has_bad_nul(self, chunk.data, chunk.size, properties)):
            return properties
        repair_chunk(self, chunk[0])
        chunk.data, chunk.size = self.cleaned.data, self.cleaned.size
        return inspect(chunk.data, chunk.size)

    cdef int refine(self, const uint8_t* chunk, size_t size, Buffer out) except -1 nogil:
        cdef Key text
        text.data, text.size = chunk, size
        cdef uint32_t properties = self.clean(&text)
        if self.only_cuts:
            return self.segmenter.cut(text.data, text.data + text.size, properties, out)
        self.pieces.size = 0
        properties |= MARK_GAPS if self.mark_punctuation else 0
        self.segmenter.cut(text.data, text.data + text.size, properties, self.pieces)
        cdef const uint8_t* token = self.pieces.data
        cdef const uint8_t* end = token + self.pieces.size
        while token < end:
            size = <const uint8_t*>memchr(token, END_OF_TOKEN, end - token) - token
            if token[0] == PUNCTUATION:
                emit_placeholder(out, PUNCTUATION)
            else:
                self.finish(token, size, out)
            token += size + 1
        return 0

    cdef int finish(self, const uint8_t* token, size_t size, Buffer out) except -1 nogil:
        if size == 0:
            return 0
        if not self.mark_punctuation or self.segmenter.finds_punctuation:
            return shape(self, token, size, out)
        cdef const uint8_t* at = token
        if PROPERTIES[decode(&at)] & PUNCTUATING:
            emit_placeholder(out, PUNCTUATION)
        shape(self, token, size, out)
        if ends_in_punctuation(token, size):
            emit_placeholder(out, PUNCTUATION)
        return 0


cdef inline int shape(Refiner self, const uint8_t* token, size_t size, Buffer out) except -1 nogil:
    """Emit a token in its final form, or else its placeholder."""
    cdef size_t start = out.size
    if self.casing is None:
        emit(out, token, size)
    else:
        self.casing.emit(token, size, out)
    token, size = out.data + start, out.size - start - 1
    if self.stop_words is not None and self.stop_words.contains(token, size):
        out.size = start
        return emit_placeholder(out, STOPPED) if self.keep_places else 0
    if self.last_step is not None:
        out.size = start
        self.last_step.answer(token, size, out)
        if out.size == start and self.keep_places:
            emit_placeholder(out, UNKEPT)
    return 0


cdef bint ends_in_punctuation(const uint8_t* token, size_t size) noexcept nogil:
    """Tell whether the last character that is no mark is punctuation or a symbol."""
    cdef const uint8_t* at
    cdef uint32_t properties
    while size:
        size -= 1
        if token[size] & 0xC0 != 0x80:
            at = token + size
            properties = PROPERTIES[decode(&at)]
            if not properties & MARK:
                return properties & PUNCTUATING != 0
    return False


cdef inline bint has_bad_nul(
    Refiner self, const uint8_t* chunk, size_t size, uint32_t properties
) noexcept nogil:
    return properties & UNCLEAN and not self.allow_nul and memchr(chunk, 0, size) != NULL


# What needs Python is kept apart: a function that mentions the GIL takes it on every call.
cdef int refuse_long(size_t limit) except -1 with gil:
    raise TooLong(limit)


cdef int refuse_broken() except -1 with gil:
    raise NotText


cdef int repair_chunk(Refiner self, Key chunk) except -1 with gil:
    cdef size_t limit = self.longest_changed
    self.cleaned.size = 0
    if chunk.size > limit:
        raise TooLong(limit)
    if not repair(chunk.data, chunk.size, self.form, self.allow_nul, limit, self.cleaned):
        raise TooLong(limit)
    return 0
