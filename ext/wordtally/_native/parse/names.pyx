"""The names of records, which are numbered only when all that come before have been counted.

Until then a name is provisional. Its first byte is never in UTF-8, so no real name looks like it:

    0xFF | the stretch: 8 bytes | the record's place in the stretch: 8 bytes | prefix
"""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdio cimport snprintf

from wordtally._native.core.bits cimport load, store
from wordtally._native.core.columns cimport Key, Numbers, Text, TextBuilder, end_key, put
from wordtally._native.core.memory cimport append, extend

cdef enum:
    PROVISIONAL = 0xFF
    HEAD = 17


cdef inline int put_number(TextBuilder builder, long long number) except -1:
    cdef char digits[24]
    return append(builder.data, digits, snprintf(digits, sizeof(digits), "%lld", number))


def record_names(bytes prefix not None, stretch, places, ids):
    """Each record's id or, where it has none, the prefix and its number from 1.

    `places` count from the start of the file or, unless it is None, from that of the `stretch`.
    """
    cdef TextBuilder builder = TextBuilder()
    cdef uint8_t* head
    cdef bytes encoded
    cdef Py_ssize_t i
    for i, place in enumerate(places):
        if ids is not None and ids[i] is not None:
            encoded = ids[i].encode(errors="backslashreplace")
            append(builder.data, <const char*>encoded, len(encoded))
        elif stretch is None:
            append(builder.data, <const char*>prefix, len(prefix))
            put_number(builder, place + 1)
        else:
            head = extend(builder.data, HEAD)
            head[0] = PROVISIONAL
            store(head + 1, stretch)
            store(head + 9, place)
            append(builder.data, <const char*>prefix, len(prefix))
        end_key(builder)
    return builder.finish()


@cython.final
cdef class Numbering:
    """Completes provisional names, from how many records come before each stretch."""

    cdef dict before

    def __cinit__(self, dict before not None):
        self.before = before

    def __reduce__(self):
        return Numbering, (self.before,)

    def __call__(self, Text names not None):
        if not self.before:
            return names
        cdef TextBuilder builder = TextBuilder()
        cdef Numbers rows = Numbers(names.rows)
        cdef Py_ssize_t i, built = 0
        cdef Key name
        for i in range(names.rows):
            name = names.keys[i]
            # A document's rows follow each other, and share one copy of its name.
            if not i or name.data != names.keys[i - 1].data or name.size != names.keys[i - 1].size:
                if name.size >= HEAD and name.data[0] == PROVISIONAL:
                    put(builder, name.data + HEAD, name.size - HEAD)
                    first = <int64_t>self.before[<uint64_t>load(name.data + 1)]
                    put_number(builder, first + load(name.data + 9) + 1)
                else:
                    put(builder, name.data, name.size)
                end_key(builder)
                built += 1
            rows.values[i] = built - 1
        return builder.finish().take(rows)
