"""Word boundaries by Unicode Standard Annex 29. The comments give its rule numbers.

As in ICU, a run of Hangul syllables is a word apart from the letters or digits beside it.
"""
from libc.stdint cimport uint8_t, uint32_t

cimport wordtally._native.tokenize.unicode as ucd
from wordtally._native.tokenize.unicode cimport PICTOGRAPH, PROPERTIES, WORD_BREAK, decode

# Sets of Word_Break values.
cdef uint32_t LINE_ENDS = 1 << ucd.CR | 1 << ucd.LF | 1 << ucd.NEWLINE
cdef uint32_t IGNORED = 1 << ucd.EXTEND | 1 << ucd.FORMAT | 1 << ucd.ZWJ
cdef uint32_t LETTERS = 1 << ucd.LETTER | 1 << ucd.HEBREW
cdef uint32_t DIGITS = 1 << ucd.NUMERIC
cdef uint32_t POINTS = 1 << ucd.MID_NUM_LET | 1 << ucd.SINGLE_QUOTE

# JOINS[kind] is the set that continues a segment after that kind: WB5, WB8 to WB10, WB13.
cdef uint32_t JOINS[32]
for joining in (ucd.LETTER, ucd.HEBREW, ucd.NUMERIC):
    JOINS[joining] = LETTERS | DIGITS | 1 << ucd.CONNECTOR
JOINS[<int>ucd.KATAKANA] = 1 << ucd.KATAKANA | 1 << ucd.CONNECTOR
JOINS[<int>ucd.CONNECTOR] = JOINS[<int>ucd.LETTER] | JOINS[<int>ucd.KATAKANA]
JOINS[<int>ucd.HANGUL] = 1 << ucd.HANGUL


cdef inline uint32_t bridges_to(uint32_t before, uint32_t middle) noexcept nogil:
    """The set that must follow `middle` for it to stay within a word."""
    if 1 << before & LETTERS and 1 << middle & (POINTS | 1 << ucd.MID_LETTER):  # WB6, WB7
        return LETTERS
    if before == ucd.NUMERIC and 1 << middle & (POINTS | 1 << ucd.MID_NUM):  # WB11, WB12
        return DIGITS
    if before == ucd.HEBREW and middle == ucd.DOUBLE_QUOTE:  # WB7b, WB7c
        return 1 << ucd.HEBREW
    return 0


cdef inline bint comes_next(const uint8_t* text, const uint8_t* end, uint32_t kinds) noexcept nogil:
    cdef uint32_t kind
    while text < end:
        kind = PROPERTIES[decode(&text)] & WORD_BREAK
        if not 1 << kind & IGNORED:
            return 1 << kind & kinds != 0
    return False


cdef const uint8_t* segment_end(
    const uint8_t* text, const uint8_t* end, uint32_t* properties
) noexcept nogil:
    cdef uint32_t found = PROPERTIES[decode(&text)], own, kind, bridge
    cdef uint32_t last = found & WORD_BREAK  # the last kind that is not ignored
    cdef uint32_t adjacent = last, allowed = JOINS[last]
    cdef const uint8_t* after
    if 1 << last & LINE_ENDS:  # WB3, WB3a
        properties[0] = found
        return text + (last == ucd.CR and text < end and text[0] == b"\n")
    if last == ucd.REGIONAL:  # WB15, WB16: a pair and no more
        allowed = 1 << ucd.REGIONAL
    while text < end:
        after = text
        own = PROPERTIES[decode(&after)]
        kind = own & WORD_BREAK
        if 1 << kind & allowed:
            last, allowed = kind, JOINS[kind]
        elif not 1 << kind & IGNORED:  # WB4
            bridge = bridges_to(last, kind)
            if bridge and comes_next(after, end, bridge):
                allowed = bridge
            elif (
                adjacent == ucd.ZWJ and own & PICTOGRAPH  # WB3c
                or adjacent == kind == ucd.SEGMENT_SPACE  # WB3d
                or last == ucd.HEBREW and kind == ucd.SINGLE_QUOTE  # WB7a
            ):
                allowed = JOINS[kind]
            else:
                break
            last = kind
        text, adjacent, found = after, kind, found | own
    properties[0] = found
    return text


def segments(str text not None):
    """Every word segment of `text`, blanks and punctuation included."""
    cdef bytes encoded = text.encode()
    cdef const uint8_t* at = encoded
    cdef const uint8_t* end = at + len(encoded)
    cdef const uint8_t* start
    cdef uint32_t properties
    found = []
    while at < end:
        start, at = at, segment_end(at, end, &properties)
        found.append(start[:at - start].decode())
    return found
