"""The segmenter of `--tokenizer words`: words as a reader sees them."""
cimport cython
from libc.stdint cimport SIZE_MAX, uint8_t, uint32_t
from libc.string cimport memchr

from wordtally._native.core.memory cimport Buffer, append, reserve
from wordtally._native.tokenize.dictionary cimport Dictionary
from wordtally._native.tokenize.repair cimport normalized, repair
from wordtally._native.tokenize.segment cimport END_OF_TOKEN, FORESEE, MARK_GAPS, PUNCTUATION
from wordtally._native.tokenize.segment cimport Spaces, emit, emit_placeholder, emit_text
from wordtally._native.tokenize.unicode cimport ALPHANUMERIC, INVISIBLE, PROPERTIES
from wordtally._native.tokenize.unicode cimport PUNCTUATING, UNCLEAN, UNSPACED, VARIANT
from wordtally._native.tokenize.unicode cimport decode, encode, inspect
from wordtally._native.tokenize.wordbreak cimport segment_end

cdef enum:
    ESCAPE = 0x1B
    OPENING_QUOTE = 0x2018
    CURLY_APOSTROPHE = 0x2019
    FIRST_WIDE = 0xFF01  # the full-width forms of "!" to "~" run from here
    LAST_WIDE = 0xFF5E


@cython.final
cdef class Words(Spaces):
    """The word segments that hold a letter or a digit, once the chunk is made plain.

    `form` is the normal form that the chunk is in. `elide` cuts a word that holds an apostrophe,
    or is followed by one, into its words.
    """

    cdef str form
    cdef object elide
    cdef Buffer plain, composed
    cdef Dictionary dictionary

    def __cinit__(self, str form, elide=None):
        self.form, self.elide, self.finds_punctuation = form, elide, True
        self.plain, self.composed = Buffer(), Buffer()
        self.dictionary, self.slow = Dictionary(), UNSPACED

    cdef int cut(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil:
        if properties & (INVISIBLE | VARIANT) or memchr(text, ESCAPE, end - text) != NULL:
            self.plain.size = 0
            make_plain(text, end, self.plain)
            text, end = self.plain.data, self.plain.data + self.plain.size
            properties = properties & (MARK_GAPS | FORESEE) | inspect(text, end - text)
            if properties & UNCLEAN and self.form is not None:  # new neighbours may combine
                compose(self)
                text, end = self.composed.data, self.composed.data + self.composed.size
        return Spaces.cut(self, text, end, properties, out)

    cdef int piece(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil:
        cdef Piece piece = Piece(text, end, properties)
        if properties & UNSPACED and inspect(text, end - text) & UNSPACED:
            if properties & FORESEE:
                return self.dictionary.queue(text, end - text)
            return cut_by_dictionary(self, &piece, out)
        if properties & FORESEE:
            return 0
        cdef const uint8_t* stop
        while text < end:
            stop = segment_end(text, end, &properties)
            emit_segment(self, &piece, text, stop, properties, out)
            text = stop
        return 0


# A stretch of text between spaces, with the properties of its chunk.
cdef struct Piece:
    const uint8_t* start
    const uint8_t* end
    uint32_t properties


cdef int cut_by_dictionary(Words self, const Piece* piece, Buffer out) except -1 with gil:
    cdef const uint8_t* at = piece.start
    cdef const uint8_t* start
    cdef uint32_t properties
    cdef Py_ssize_t _
    cdef str segment
    segments = self.dictionary.segments(at, piece.end - at)
    while at < piece.end:
        segment, start, properties = next(segments), at, 0
        for _ in range(len(segment)):
            properties |= PROPERTIES[decode(&at)]
        emit_segment(self, piece, start, at, properties, out)
    next(segments, None)  # the line feed
    return 0


cdef inline int emit_segment(
    Words self, const Piece* piece, const uint8_t* text, const uint8_t* end, uint32_t properties,
    Buffer out,
) except -1 nogil:
    """Emit a segment's word, if it has one, and mark the punctuation if that is wanted."""
    cdef bint marks = piece.properties & MARK_GAPS
    if not properties & PUNCTUATING and self.elide is None:
        return emit(out, text, end - text) if properties & ALPHANUMERIC else 0
    if not properties & ALPHANUMERIC:
        return emit_placeholder(out, PUNCTUATION) if marks and properties & PUNCTUATING else 0
    cdef const uint8_t* start = text
    cdef const uint8_t* stop = end
    while start[0] == b"_":
        start += 1
    while (stop - 1)[0] == b"_":
        stop -= 1
    if marks and start > text:
        emit_placeholder(out, PUNCTUATION)
    cdef size_t first = out.size
    cdef bint has_apostrophe = emit_word(start, stop, out)
    if self.elide is not None:
        if stop < piece.end and is_apostrophe(stop) and not follows_apostrophe(piece, start):
            out.data[out.size - 1] = b"'"  # as in l'1 and l'«eau», but not in the quotation 'l'
            split_elisions(self, out, first, out.size)
        elif has_apostrophe:
            split_elisions(self, out, first, out.size - 1)
    return emit_placeholder(out, PUNCTUATION) if marks and stop < end else 0


cdef inline bint is_apostrophe(const uint8_t* text) noexcept nogil:
    return text[0] == b"'" or text[0] == 0xE2 and decode(&text) == CURLY_APOSTROPHE


cdef inline bint follows_apostrophe(const Piece* piece, const uint8_t* text) noexcept nogil:
    """Tell whether ', or ‘ or ’, comes just before `text`."""
    if text - piece.start >= 3 and (text - 3)[0] == 0xE2:
        text -= 3
        return OPENING_QUOTE <= decode(&text) <= CURLY_APOSTROPHE
    return text > piece.start and (text - 1)[0] == b"'"


cdef inline int emit_word(const uint8_t* text, const uint8_t* end, Buffer out) except -1 nogil:
    """Emit a word with ’ written as ', and tell whether it holds an apostrophe."""
    cdef uint8_t* target = reserve(out, end - text + 1)
    cdef bint found = False
    while text < end:
        if is_apostrophe(text):
            decode(&text)
            target[0], found = b"'", True
        else:
            target[0], text = text[0], text + 1
        target += 1
    target[0] = END_OF_TOKEN
    out.size = target + 1 - out.data
    return found


cdef int split_elisions(Words self, Buffer out, size_t start, size_t end) except -1 with gil:
    """Replace the last token, which is out[start:end], with its words."""
    words = self.elide(out.data[start:end].decode())
    out.size = start
    for word in words:
        emit_text(out, word)
    return 0


cdef int make_plain(const uint8_t* text, const uint8_t* end, Buffer out) except -1 nogil:
    """Append the text without what is invisible, and with ordinary letters for their variants."""
    cdef const uint8_t* after
    cdef uint32_t point
    while text < end:
        point = decode(&text)
        if point == ESCAPE:
            after = escape_end(text, end)
            if after > text:
                point = text[0] if text[0] == b"(" else (after - 1)[0]
                text = after
                if point == b"m" or point == b"K" or point == b"(":
                    continue  # colours, and what grep and tput write with them
                point = b" "  # any other code may move the cursor, so it parts words
        elif PROPERTIES[point] & INVISIBLE:
            continue
        elif FIRST_WIDE <= point <= LAST_WIDE:
            point = point - FIRST_WIDE + 0x21
        elif PROPERTIES[point] & VARIANT:
            append_ordinary(point, out)
            continue
        after = encode(reserve(out, 4), point)
        out.size = after - out.data
    return 0


cdef const uint8_t* escape_end(const uint8_t* text, const uint8_t* end) noexcept nogil:
    """Return the end of the terminal code whose ESC comes just before `text`, or else `text`."""
    if end - text >= 2 and text[0] == b"(" and text[1] == b"B":
        return text + 2
    if text == end or text[0] != b"[":
        return text
    cdef const uint8_t* at = text + 1
    while at < end and (b"0" <= at[0] <= b";" or at[0] == b"?"):
        at += 1
    return at + 1 if at < end and b"a" <= at[0] | 0x20 <= b"z" else text


cdef int append_ordinary(uint32_t point, Buffer out) except -1 with gil:
    cdef bytes ordinary = normalized(chr(point), "NFKC").encode()
    return append(out, <const char*>ordinary, len(ordinary))


cdef int compose(Words self) except -1 with gil:
    self.composed.size = 0
    return repair(self.plain.data, self.plain.size, self.form, True, SIZE_MAX, self.composed)
