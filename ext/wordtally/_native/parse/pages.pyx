"""Web pages: what parsing one will cost, and the text of its tree as a browser lays it out."""
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport int8_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memset

from wordtally._native.core.memory cimport Buffer, append, reserve

# What an element does to the text around it.
cpdef enum Role:
    INLINE, TEXT, UNSEEN, APART, BLOCK, PREFORMATTED

cdef enum:
    SLOTS = 4096  # names and tags are told apart by a hash, which is enough for an estimate
    STANDARD_TAGS = 256  # the parser numbers these from 0, and other tags by an address
    FEW_REOPENED = 32  # untidy pages leave some formatting open, and mostly to no effect

cdef enum Kind:
    NESTING, SELF_ENDING, FORMATTING

cdef uint8_t KINDS[SLOTS]
declare(SELF_ENDING, b"a area base br col dd dt embed hr img input li link meta option p param")
declare(SELF_ENDING, b"rp rt source tbody td th tr track wbr")
declare(FORMATTING, b"b big code em font i nobr s small strike strong tt u")


cdef int declare(Kind kind, bytes names) except -1:
    cdef bytes name
    for name in names.split():
        KINDS[slot_of(name, <const uint8_t*>name + len(name))] = kind
    return 0


cdef inline size_t slot_of(const uint8_t* at, const uint8_t* end) noexcept nogil:
    cdef uint64_t mixed = 0
    while at < end:
        mixed, at = (mixed + (at[0] | 32)) * 0x9E3779B97F4A7C15ULL, at + 1
    return (mixed >> 32) % SLOTS


def survey(bytes page not None):
    """Estimate a page's tree from its bytes: return its nodes, the bytes of its text, its depth.

    A parser opens formatting such as <font> again in each block until it is closed, so a
    small page can have millions of elements. Those are included.
    """
    cdef const uint8_t* at = page
    cdef const uint8_t* end = at + len(page)
    cdef const uint8_t* start
    cdef uint32_t unclosed[SLOTS]  # by name
    cdef uint8_t seen[SLOTS]  # formatting tags, by their whole text
    cdef size_t nodes = 0, text = 0, depth = 0, deepest = 0, formatting = 0, varieties = 0
    cdef size_t slot
    cdef bint closes
    memset(unclosed, 0, sizeof(unclosed))
    memset(seen, 0, sizeof(seen))
    while True:
        start = at + (at[0] == b">")
        at = <const uint8_t*>memchr(at, b"<", end - at)
        if at == NULL:
            return nodes + 1, text + (end - start), deepest
        nodes, text = nodes + (at > start), text + (at - start)
        closes = at[1] == b"/"  # bytes end with a NUL, which stops each of the loops below
        start = at = at + 1 + closes
        while at[0] > 32 and at[0] not in b"/><":
            at += 1
        slot = slot_of(start, at)
        if closes:
            if unclosed[slot]:
                unclosed[slot] -= 1
                depth -= 1
                formatting -= KINDS[slot] == FORMATTING
            continue
        nodes += 1
        if not 97 <= start[0] | 32 <= 122:
            continue
        while at[0] and at[0] not in b"><":
            nodes += at[0] <= 32  # an attribute
            if at[0] == b'"':
                at = <const uint8_t*>memchr(at + 1, b'"', end - at - 1)
                if at == NULL:
                    at = start
                    break
            at += 1
        if KINDS[slot] != FORMATTING and min(formatting, varieties) > FEW_REOPENED:
            nodes += 2 * min(formatting, varieties)
        if KINDS[slot] != SELF_ENDING and (at - 1)[0] != b"/":
            unclosed[slot] += 1
            depth += 1
            deepest = max(deepest, depth)
            if KINDS[slot] == FORMATTING:
                slot = slot_of(start, at)
                formatting, varieties = formatting + 1, varieties + (not seen[slot])
                seen[slot] = True


cdef int add_gap(Buffer out, uint8_t gap) except -1:
    """End the word with a space, or the line with a line end, unless that has been done."""
    if out.size and out.data[out.size - 1] == b" ":
        out.size -= 1
    if out.size and out.data[out.size - 1] != b"\n":
        append(out, &gap, 1)
    return 0


cdef int add_flowing(Buffer out, const uint8_t* text, size_t size) except -1:
    """Add text in which each run of blanks is one space, and no line begins with one."""
    cdef bint is_blank, was_blank = out.size == 0 or out.data[out.size - 1] in b" \n"
    cdef uint8_t* to = reserve(out, size + 1)
    cdef size_t i
    for i in range(size):
        is_blank = text[i] in b" \t\n\f\r"
        to[0] = 32 if is_blank else text[i]
        to += not (is_blank and was_blank)
        was_blank = is_blank
    out.size = to - out.data
    return 0


def laid_out(root, dict roles not None):
    """Return the text under a selectolax node, with a line for each block.

    `roles` gives the Role of each tag that is not inline.
    """
    cdef Buffer out = Buffer()
    cdef list entered = []  # the elements around `node`, each followed by its role
    cdef size_t tag, preformatted = 0
    cdef Py_ssize_t size
    cdef const char* text
    cdef int role
    cdef int8_t known[STANDARD_TAGS]  # roles by the number of the tag, or -1
    memset(known, -1, sizeof(known))
    node = root.first_child
    while node is not None or entered:
        if node is None:
            role = entered.pop()
            node = entered.pop().next
            preformatted -= role == PREFORMATTED
        else:
            tag = node.tag_id
            role = known[tag] if tag < STANDARD_TAGS else -1
            if role < 0:
                role = roles.get(node.tag, 0)
                if tag < STANDARD_TAGS:
                    known[tag] = role
            if role == TEXT:
                content = node.text_content or ""
                text = PyUnicode_AsUTF8AndSize(content, &size)
                if preformatted:
                    append(out, text, size)
                else:
                    add_flowing(out, <const uint8_t*>text, size)
            if role == TEXT or role == UNSEEN:
                node = node.next
            else:
                entered.append(node)
                entered.append(role)
                node = node.first_child
                preformatted += role == PREFORMATTED
        if role >= APART:
            add_gap(out, b" " if role == APART else b"\n")
    add_gap(out, b"\n")
    return PyUnicode_DecodeUTF8(<const char*>out.data, out.size, NULL)
