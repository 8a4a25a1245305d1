"""Checksummed blocks of columns: the body of every run. docs/tally-format.md gives the layout."""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from wordtally._native.core.bits cimport copy, leading_zeros, prefetch
from wordtally._native.core.columns cimport Column, Key, Numbers, Text
from wordtally._native.core.memory cimport Borrowed, Buffer, append, extend

from isal.isal_zlib import crc32

cdef enum:
    INTEGER, FLOAT, TEXT

cdef enum:
    BLOCK_ROWS = 4096
    BLOCK_TEXT = 65536
    SHOWN = 1024

cdef struct Header:
    uint32_t checksum  # of all that follows it in the block
    uint32_t size  # of the block, with this header
    uint16_t rows, columns

HEADER_SIZE = sizeof(Header)

ctypedef fused Packed:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


class Damaged(ValueError):
    """A block is not what was written."""


cdef inline void narrow(Packed* _, uint8_t* out, const uint64_t* values, size_t n) noexcept nogil:
    cdef Packed value
    cdef size_t i
    for i in range(n):
        value = <Packed>values[i]
        memcpy(out + i * sizeof(Packed), &value, sizeof(Packed))


cdef inline void widen(Packed* _, const uint8_t* data, uint64_t* values, size_t n) noexcept nogil:
    cdef Packed value
    cdef size_t i
    for i in range(n):
        memcpy(&value, data + i * sizeof(Packed), sizeof(Packed))
        values[i] = value


cdef int pack(Buffer out, uint8_t kind, const uint64_t* values, size_t n) except -1 nogil:
    cdef uint64_t bits = 1
    cdef size_t i
    for i in range(n):
        bits |= values[i]
    cdef int needed = 64 - leading_zeros(bits)
    cdef uint8_t width = 1 if needed <= 8 else 2 if needed <= 16 else 4 if needed <= 32 else 8
    extend(out, 1)[0] = kind << 4 | width
    cdef uint8_t* target = extend(out, n * width)
    if width == 1:
        narrow(<uint8_t*>NULL, target, values, n)
    elif width == 2:
        narrow(<uint16_t*>NULL, target, values, n)
    elif width == 4:
        narrow(<uint32_t*>NULL, target, values, n)
    else:
        narrow(<uint64_t*>NULL, target, values, n)
    return 0


cdef const uint8_t* unpack(
    const uint8_t* data, const uint8_t* end, uint64_t* values, size_t n
) except NULL:
    cdef uint8_t width = data[0] & 15
    if width not in (1, 2, 4, 8) or n * width >= <size_t>(end - data):
        raise Damaged
    if width == 1:
        widen(<uint8_t*>NULL, data + 1, values, n)
    elif width == 2:
        widen(<uint16_t*>NULL, data + 1, values, n)
    elif width == 4:
        widen(<uint32_t*>NULL, data + 1, values, n)
    else:
        widen(<uint64_t*>NULL, data + 1, values, n)
    return data + 1 + n * width


@cython.final
cdef class Staged:
    """One column of the block that is being filled: its numbers, or its lengths and its text."""

    cdef uint8_t kind
    cdef uint64_t values[BLOCK_ROWS]
    cdef Buffer text

    def __cinit__(self, Column column not None):
        self.kind = TEXT if isinstance(column, Text) else (<Numbers>column).floating
        self.text = Buffer()

    cdef int add(self, Column column, size_t start, size_t n, size_t at) except -1:
        if isinstance(column, Text) != (self.kind == TEXT):
            raise TypeError("a column changed its kind")
        if self.kind != TEXT:
            memcpy(self.values + at, (<Numbers>column).values + start, n * sizeof(int64_t))
            return 0
        cdef const Key* keys = (<Text>column).keys + start
        cdef size_t i, size = 0
        for i in range(n):
            self.values[at + i] = keys[i].size
            size += keys[i].size
        cdef uint8_t* target = extend(self.text, size)
        for i in range(n):
            if i + 16 < n:
                prefetch(keys[i + 16].data)
            copy(target, keys[i].data, keys[i].size)
            target += keys[i].size
        return 0


@cython.final
cdef class BlockWriter:
    """Cuts batches into blocks, at rows that do not depend on how the batches were cut.

    `emit(block, first, last)` gets each block, valid during the call, and the first and last
    strings of its first column, cut to SHOWN bytes.
    """

    cdef object emit
    cdef list staged
    cdef size_t rows, text_size
    cdef Buffer block

    def __cinit__(self, emit):
        self.emit, self.block = emit, Buffer()

    def add(self, tuple batch not None):
        if self.staged is None:
            self.staged = [Staged(column) for column in batch]
        cdef size_t start = 0, n, rows = len(batch[0])
        if len(batch) != len(self.staged) or any([len(column) != rows for column in batch]):
            raise ValueError("the columns do not fit together")
        while start < rows:
            n = self.fitting(batch, start, min(rows - start, BLOCK_ROWS - self.rows))
            for staged, column in zip(self.staged, batch):
                (<Staged>staged).add(column, start, n, self.rows)
            self.rows += n
            start += n
            if self.rows == BLOCK_ROWS or self.text_size >= BLOCK_TEXT:
                self.flush()

    cdef size_t fitting(self, tuple batch, size_t start, size_t most) except? 0:
        """How many more rows it takes for the text to fill a block."""
        cdef const Key* texts[8]
        cdef size_t i, n = 0, count = 0, size = self.text_size
        for column in batch[:8]:
            if isinstance(column, Text):
                texts[count] = (<Text>column).keys + start
                count += 1
        while n < most and size < BLOCK_TEXT:
            for i in range(count):
                size += texts[i][n].size
            n += 1
        self.text_size = size
        return n

    def flush(self):
        if self.rows == 0:
            return
        cdef Staged staged
        cdef size_t size, start
        self.block.size = 0
        extend(self.block, sizeof(Header))
        for staged in self.staged:
            pack(self.block, staged.kind, staged.values, self.rows)
            append(self.block, staged.text.data, staged.text.size)
        cdef Header* header = <Header*>self.block.data
        header.size, header.rows, header.columns = self.block.size, self.rows, len(self.staged)
        header.checksum = crc32(memoryview(self.block)[4:])
        staged = self.staged[0]
        first = last = b""
        if staged.kind == TEXT:
            first = staged.text.data[:min(staged.values[0], SHOWN)]
            size = staged.values[self.rows - 1]
            start = staged.text.size - size
            last = staged.text.data[start:start + min(size, SHOWN)]
        for staged in self.staged:
            staged.text.size = 0
        self.rows = self.text_size = 0
        self.emit(self.block, first, last)
        if self.block.size > 16 * BLOCK_TEXT:  # one huge key must not hold memory for good
            self.block = Buffer()
            for staged in self.staged:
                staged.text.release()


def block_size(data, size_t offset):
    """The size of the block whose header is at `offset`."""
    cdef Borrowed source = Borrowed(data)
    cdef Header header
    if offset + sizeof(Header) > source.size:
        raise Damaged
    memcpy(&header, source.data + offset, sizeof(Header))
    if header.size <= sizeof(Header):
        raise Damaged
    return header.size


def checked_block(data):
    """A view of the block that `data` starts with, whose checksum is right."""
    cdef Borrowed source = Borrowed(data)
    cdef size_t size = block_size(data, 0)
    cdef Header header
    memcpy(&header, source.data, sizeof(Header))
    block = memoryview(data)[:size]
    if size > source.size or header.checksum != crc32(block[4:]):
        raise Damaged
    return block


def decode_block(data):
    """The batch in the block that `data` starts with. Bytes after the block save a copy."""
    cdef Borrowed source = Borrowed(data)
    cdef Buffer spare = Buffer()
    cdef size_t size = len(checked_block(data)), i
    cdef const uint8_t* at = source.padded(0, size, spare)
    cdef const uint8_t* end = at + size
    cdef Header header
    memcpy(&header, at, sizeof(Header))
    if not 0 < header.rows <= BLOCK_ROWS or not 0 < header.columns <= 8:
        raise Damaged
    at += sizeof(Header)

    cdef uint64_t lengths[BLOCK_ROWS]
    cdef Numbers numbers
    cdef Text text
    columns = []
    for _ in range(header.columns):
        if at == end or at[0] >> 4 > TEXT:
            raise Damaged
        if at[0] >> 4 != TEXT:
            numbers = Numbers(header.rows, at[0] >> 4 == FLOAT)
            at = unpack(at, end, <uint64_t*>numbers.values, header.rows)
            columns.append(numbers)
            continue
        at = unpack(at, end, lengths, header.rows)
        text = Text(header.rows, [spare if spare.size else source])
        for i in range(header.rows):
            if lengths[i] > <size_t>(end - at):
                raise Damaged
            text.keys[i].data, text.keys[i].size = at, lengths[i]
            at += lengths[i]
        columns.append(text)
    if at != end:
        raise Damaged
    return tuple(columns)
