"""Makes bytes into valid, normalized text, in linear time and with little memory."""
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordtally._native.core.bits cimport load
from wordtally._native.core.memory cimport Borrowed, Buffer, append
from wordtally._native.tokenize.unicode cimport COMBINING, PROPERTIES, UNCLEAN

cdef extern from "Python.h":
    str decode_part "PyUnicode_DecodeUTF8Stateful"(
        const char* text, Py_ssize_t size, const char* errors, Py_ssize_t* consumed
    )

cdef enum:
    SLICE = 32768  # bytes that are decoded at a time
    MANY_MARKS = 64  # unicodedata sorts a run of marks in quadratic time

cdef object normalize = None


cpdef str normalized(str text, str form):
    global normalize
    if form is None:
        return text
    if normalize is None:
        from unicodedata import normalize
    cdef size_t run = 0
    cdef Py_UCS4 point
    if len(text) > MANY_MARKS:
        for point in text:
            run = run + 1 if PROPERTIES[<uint32_t>point] & COMBINING else 0
            if run > MANY_MARKS:
                return normalize(form, decomposed(text, form.replace("C", "D")))
    return normalize(form, text)


def decomposed(str text, str form):
    """Decompose `text`, and order its long runs of marks with one pass for each class of mark."""
    import re
    from unicodedata import combining

    starts = range(0, len(text), MANY_MARKS)
    text = "".join([normalize(form, text[start:start + MANY_MARKS]) for start in starts])
    ranks = {mark: combining(mark) for mark in set(text) if combining(mark)}
    all_but = [
        {ord(mark): None for mark in ranks if ranks[mark] != rank}
        for rank in sorted(set(ranks.values()))
    ]
    if not ranks:
        return text
    long_run = f"[{''.join(ranks)}]{{{MANY_MARKS},}}"
    return re.sub(long_run, lambda run: "".join(map(run[0].translate, all_but)), text)


cdef Py_ssize_t last_stable(str text) except -2:
    """Return the index of the last character that never combines with those before it, or -1."""
    cdef Py_ssize_t at
    for at in range(len(text) - 1, -1, -1):
        if not PROPERTIES[<uint32_t>text[at]] & COMBINING:
            if not PROPERTIES[ord(normalized(text[at], "NFKD")[0])] & (UNCLEAN | COMBINING):
                return at
    return -1


cdef int repair(
    const uint8_t* text, size_t size, str form, bint allow_nul, size_t limit, Buffer out
) except -1:
    cdef Py_ssize_t used, cut
    cdef str part, whole
    cdef bytes encoded
    cdef list waiting = []  # decoded, and perhaps to be combined with what follows
    while size:
        if size <= SLICE:
            part, used = PyUnicode_DecodeUTF8(<const char*>text, size, "replace"), size
        else:
            part = decode_part(<const char*>text, SLICE, "replace", &used)
        text, size = text + used, size - used
        if not allow_nul:
            part = part.replace("\0", " ")
        if form is not None:
            part = part.replace("\ufeff", "")
        cut = last_stable(part) if size and form is not None else len(part)
        if cut < 0:
            waiting.append(part)
            continue
        whole = "".join([*waiting, part[:cut]]) if waiting else part[:cut]
        encoded = normalized(whole, form).encode()
        if out.size + len(encoded) > limit:
            return False
        append(out, <const char*>encoded, len(encoded))
        waiting = [part[cut:]]
    return True


def is_utf8(data, size_t start, size_t end):
    """Tell whether data[start:end] is valid UTF-8. A NUL is valid."""
    cdef Borrowed block = Borrowed(data)
    if not start <= end <= block.size:
        raise ValueError("the range is outside the buffer")
    cdef const uint8_t* at = block.data + start
    cdef const uint8_t* stop = block.data + end
    cdef Py_ssize_t used
    cdef uint64_t high = 0x8080808080808080u
    try:
        while True:
            while stop - at >= 32 and not (
                load(at) | load(at + 8) | load(at + 16) | load(at + 24)
            ) & high:
                at += 32
            if stop - at <= 1024:
                PyUnicode_DecodeUTF8(<const char*>at, stop - at, NULL)
                return True
            decode_part(<const char*>at, 1024, NULL, &used)
            at += used
    except UnicodeDecodeError:
        return False
