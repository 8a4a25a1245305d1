from libc.stdint cimport int64_t

from wordtally._native.core.memory cimport Buffer, extend


# (padded text, ends), from the text of some documents and the 64-bit offset after each.
cdef tuple packed(Buffer text, Buffer ends)


cdef inline int end_document(Buffer text, Buffer ends, bint exact) except -1:
    """Close the document that has been appended to `text` since the last."""
    cdef size_t start = (<int64_t*>(ends.data + ends.size) - 1)[0] if ends.size else 0
    if not exact and text.size > start and text.data[text.size - 1] != b"\n":
        extend(text, 1)[0] = b"\n"
    (<int64_t*>extend(ends, sizeof(int64_t)))[0] = text.size
    return 0
