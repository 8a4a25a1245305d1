"""Splitting and joining the keys that start with a name. prefixes.pxd draws their layout."""
from libc.stdint cimport uint8_t

from wordtally._native.core.columns cimport Key, Numbers, Text, TextBuilder, end_key, put
from wordtally._native.core.memory cimport Buffer, reserve
from wordtally._native.reduce.rowkeys cimport HEAD, WORD, after


def join_keys(Text names not None, Text words=None):
    """Return the key of each word under its name or, with no words, of each name's head row."""
    if words is not None and words.rows != names.rows:
        raise ValueError("the columns do not fit together")
    cdef TextBuilder keys = TextBuilder()
    cdef uint8_t* end
    cdef Py_ssize_t i
    for i in range(names.rows):
        end = reserve(keys.data, 2 * names.keys[i].size + 1)
        end = write_prefix(end, names.keys[i], HEAD if words is None else WORD)
        keys.data.size = end - keys.data.data
        if words is not None:
            put(keys, words.keys[i].data, words.keys[i].size)
        end_key(keys)
    return keys.finish()


def split_keys(Text keys not None):
    """Return the name and the word of each key. A head row has the empty word."""
    cdef Text names = keys.like(keys.rows), words = keys.like(keys.rows)
    cdef Buffer plain = None
    cdef uint8_t* start
    cdef Key name
    cdef Py_ssize_t i
    for i in range(keys.rows):
        name = Key(keys.keys[i].data, name_size(keys.keys + i))
        words.keys[i] = after(keys.keys + i, min(name.size + 1, keys.keys[i].size))
        if has_escapes(name):
            if plain is None:
                plain = Buffer(keys.size())  # it never grows, so the names in it stay in place
                names.owners.append(plain)
            start = plain.data + plain.size
            name = Key(start, write_unescaped(start, name) - start)
            plain.size += name.size
        names.keys[i] = name
    return names, words


def tagged_rows(Text keys not None):
    """Return the numbers of the head rows, and those of the rows of words."""
    cdef Numbers heads = Numbers(keys.rows), words = Numbers(keys.rows)
    cdef Py_ssize_t i
    cdef bint is_word
    heads.rows = words.rows = 0
    for i in range(keys.rows):
        is_word = keys.keys[i].data[name_size(keys.keys + i)] == WORD
        heads.values[heads.rows] = words.values[words.rows] = i
        heads.rows, words.rows = heads.rows + (not is_word), words.rows + is_word
    return heads, words
