"""The sizes of a Parquet file's pages, which pyarrow does not tell before it has expanded them.

A column's chunk is a series of pages, each behind a header in Thrift's compact protocol:

    1: kind | 2: expanded size | 3: stored size | 5, 7 or 8: {1: values, 2 (in 8, 4): encoding}
"""

from collections.abc import Iterator
from typing import Any, BinaryIO

from wordtally._native.core.tuples import NamedTuple

TRUE, FALSE, BYTE, INT16, INT32, INT64, DOUBLE, BINARY, STRUCT = *range(1, 9), 12
DATA_HEADER, DICTIONARY_HEADER, DATA_HEADER_2 = 5, 7, 8
DICTIONARY_ENCODINGS = (2, 8)


class Page(NamedTuple):
    start: int  # of what follows its header
    size: int
    stored: int
    values: int
    is_dictionary: bool
    uses_dictionary: bool


def _damaged() -> ValueError:
    return ValueError("the header of a page is damaged or encrypted")


def _byte(file: BinaryIO) -> int:
    if not (found := file.read(1)):
        raise _damaged()
    return found[0]


def _varint(file: BinaryIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        value |= ((byte := _byte(file)) & 127) << shift
        if byte < 128:
            return value
    raise _damaged()


def _struct(file: BinaryIO) -> dict[int, Any]:
    """Read a struct's integers and structs, by their numbers. Each is stored doubled."""
    fields: dict[int, Any] = {}
    number = 0
    while byte := _byte(file):
        number, kind = number + (byte >> 4) if byte >> 4 else _varint(file) >> 1, byte & 15
        if kind in (INT16, INT32, INT64):
            fields[number] = _varint(file) >> 1
        elif kind == STRUCT:
            fields[number] = _struct(file)
        elif kind in (BINARY, BYTE, DOUBLE):
            file.seek(_varint(file) if kind == BINARY else 1 if kind == BYTE else 8, 1)
        elif kind not in (TRUE, FALSE):
            raise _damaged()
    return fields


def pages_of(file: BinaryIO, chunk: Any) -> Iterator[Page]:
    """Yield the pages of a chunk, given pyarrow's description of it."""
    at, values = min(filter(None, [chunk.dictionary_page_offset, chunk.data_page_offset])), 0
    while values < chunk.num_values:
        file.seek(at)
        header = _struct(file)
        try:
            size, stored = header[2], header[3]
            start, at = file.tell(), file.tell() + stored
            if found := header.get(DICTIONARY_HEADER):
                yield Page(start, size, stored, found[1], True, False)
            elif found := header.get(DATA_HEADER) or header.get(DATA_HEADER_2):
                encoding = found[2 if DATA_HEADER in header else 4]
                values += found[1]
                yield Page(start, size, stored, found[1], False, encoding in DICTIONARY_ENCODINGS)
        except (KeyError, TypeError):
            raise _damaged() from None
