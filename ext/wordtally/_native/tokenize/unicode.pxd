from libc.stdint cimport uint8_t, uint32_t

# The Word_Break property, in the low five bits of a code point's properties.
cdef enum:
    OTHER, CR, LF, NEWLINE, EXTEND, ZWJ, FORMAT, REGIONAL, KATAKANA, HEBREW, LETTER
    SINGLE_QUOTE, DOUBLE_QUOTE, MID_NUM_LET, MID_LETTER, MID_NUM, NUMERIC, CONNECTOR, SEGMENT_SPACE
    HANGUL  # a syllable: ICU parts these from the other letters

cdef enum:
    WORD_BREAK = 31
    PICTOGRAPH = 32
    ALPHANUMERIC = 64  # any letter or number
    LETTER_OR_DIGIT = 128  # a letter or a decimal digit
    NONSPACING = 256
    SPACE = 512  # where str.split() cuts
    UNCLEAN = 1024  # NFC may change it, or it is NUL or U+FEFF
    COMBINING = 2048  # NFC may reorder it with another such mark
    INVALID = 4096  # from inspect() only: the text is not UTF-8
    UPPER = 1 << 13  # Lu or Lt
    LOWER = 1 << 14  # Ll
    UNCASED = 1 << 15  # Lm or Lo
    MARK = 1 << 16  # M
    NUMERAL = 1 << 17  # N
    WHITE_SPACE = 1 << 18  # SPACE without U+001C to U+001F
    PUNCTUATING = 1 << 19  # punctuation or a symbol: P or S
    COMPATIBLE = 1 << 20  # NFKC may change it
    UNSPACED = 1 << 21  # of a script whose words only a dictionary can find
    INVISIBLE = 1 << 22  # a soft hyphen, a direction mark, a word joiner or a variation selector
    VARIANT = 1 << 23  # a Latin ligature, or a full-width or half-width form

cdef const uint32_t* PROPERTIES

# The union of the properties in a padded text. Adjacent combining marks make it UNCLEAN.
cdef uint32_t inspect(const uint8_t* text, size_t size) noexcept nogil


cdef inline uint32_t decode(const uint8_t** cursor) noexcept nogil:
    """Read one code point of valid UTF-8, and move past it."""
    cdef const uint8_t* at = cursor[0]
    cdef uint32_t lead = at[0]
    if lead < 0x80:
        cursor[0] += 1
        return lead
    if lead < 0xE0:
        cursor[0] += 2
        return (lead & 31) << 6 | at[1] & 63
    if lead < 0xF0:
        cursor[0] += 3
        return (lead & 15) << 12 | (at[1] & 63) << 6 | at[2] & 63
    cursor[0] += 4
    return (lead & 7) << 18 | (at[1] & 63) << 12 | (at[2] & 63) << 6 | at[3] & 63


cdef inline uint8_t* encode(uint8_t* out, uint32_t point) noexcept nogil:
    """Write one code point as UTF-8, and return the end."""
    if point < 0x80:
        out[0] = point
        return out + 1
    cdef int i, following = 1 + (point >= 0x800) + (point >= 0x10000)
    out[0] = 0xFF80 >> following | point >> 6 * following
    for i in range(following):
        out[following - i] = 0x80 | point >> 6 * i & 63
    return out + following + 1
