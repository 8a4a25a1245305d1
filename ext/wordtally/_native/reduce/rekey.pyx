"""New keys for rows, so that the next sort and merge put them in another order."""
from libc.stdint cimport int32_t, int8_t, uint32_t

from wordtally._native.core.columns cimport Key, Numbers, Text, TextBuilder, end_key, put
from wordtally._native.core.memory cimport reserve
from wordtally._native.reduce.rowkeys cimport NO_SECTIONS, WORD, Sections, after, prefix_size
from wordtally._native.reduce.rowkeys cimport put_rank, rank_size


def ranked(Text keys not None, Numbers ranks not None, Sections sections):
    """Keys that sort by falling rank and then as before; within each section, if there are any."""
    cdef Py_ssize_t i
    if keys.rows != ranks.rows:
        raise ValueError("the columns do not fit together")
    cdef TextBuilder builder = TextBuilder()
    cdef size_t kept
    cdef const Key* key
    reserve(builder.data, keys.size() + 9 * keys.rows)
    reserve(builder.ends, sizeof(size_t) * keys.rows)
    for i in range(keys.rows):
        key = keys.keys + i
        kept = prefix_size(key, sections)
        if kept:
            put(builder, key.data, kept)
        if not kept or key.data[kept - 1] == WORD:
            put_rank(builder, ranks.values[i])
        put(builder, key.data + kept, key.size - kept)
        end_key(builder)
    return builder.finish()


def unranked(Text keys not None, Sections sections):
    """The inverse of ranked()."""
    cdef Text words = keys.like(keys.rows)
    cdef TextBuilder builder = TextBuilder()
    cdef Key rest
    cdef size_t kept
    cdef Py_ssize_t i
    if sections == NO_SECTIONS:
        for i in range(keys.rows):
            words.keys[i] = after(keys.keys + i, rank_size(keys.keys[i].data))
        return words
    for i in range(keys.rows):
        kept = prefix_size(keys.keys + i, sections)
        put(builder, keys.keys[i].data, kept)
        rest = after(keys.keys + i, kept)
        if keys.keys[i].data[kept - 1] == WORD:
            rest = after(&rest, rank_size(rest.data))
        put(builder, rest.data, rest.size)
        end_key(builder)
    return builder.finish()


def joined(Text first not None, bytes delimiter not None, Text second not None):
    cdef Py_ssize_t i
    if first.rows != second.rows:
        raise ValueError("the columns do not fit together")
    cdef TextBuilder builder = TextBuilder()
    cdef Text middle = Text.of([delimiter])
    for i in range(first.rows):
        put(builder, first.keys[i].data, first.keys[i].size)
        put(builder, middle.keys.data, middle.keys.size)
        put(builder, second.keys[i].data, second.keys[i].size)
        end_key(builder)
    return builder.finish()


def hadoop_partitions(Text keys not None, int32_t reducers, bint descending=False):
    """The reducer that Hadoop's HashPartitioner gives each key, counted from either end."""
    cdef Numbers partitions = Numbers(keys.rows)
    cdef uint32_t code
    cdef size_t at
    cdef Py_ssize_t i
    for i in range(keys.rows):
        code = 1
        for at in range(keys.keys[i].size):
            code = 31 * code + <uint32_t><int8_t>keys.keys[i].data[at]
        partitions.values[i] = (code & 0x7FFFFFFF) % reducers
        if descending:
            partitions.values[i] = reducers - 1 - partitions.values[i]
    return partitions


def without_last_byte(Text keys not None):
    cdef Text shorter = keys.like(keys.rows)
    cdef Py_ssize_t i
    for i in range(keys.rows):
        shorter.keys[i] = Key(keys.keys[i].data, keys.keys[i].size - (keys.keys[i].size > 0))
    return shorter
