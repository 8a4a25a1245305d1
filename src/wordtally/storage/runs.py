"""The run: rows in checksummed blocks, with a sparse index. docs/tally-format.md has the layout.

Spills, mapper results, checkpoints, cluster partitions and .tally files are all runs.
"""

import os
import struct
from collections.abc import Callable, Iterator
from typing import Any

from isal.isal_zlib import crc32

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.core.tuples import NamedTuple
from wordtally._native.write.blocks import (
    HEADER_SIZE,
    BlockWriter,
    Damaged,
    block_size,
    checked_block,
    decode_block,
)
from wordtally.batches import Batch, Batches, cut, join
from wordtally.errors import Error, InputError, ResourceError, reason
from wordtally.storage.blobs import Blob, BlobWriter, Store
from wordtally.storage.files import PADDING, Reader, RemoteReader, unreadable

MAGIC = b"\x89TALLY\r\n"
VERSION = 2  # the newest that can be read
HEAD = struct.Struct("<8sIII")  # magic, version, size of the header, its checksum
TAIL = struct.Struct("<QQqI")  # offset of the index, rows, sum of the counts, largest block
TAIL_SIZE = TAIL.size + 4 + len(MAGIC)  # with its checksum, and the magic again
MAX_INDEX_ENTRIES = 32768
MAX_INDEX_KEY = 256


class Run(NamedTuple):
    """Where a run is stored, and what it holds.

    head | header | blocks … | index | tail
                  ^ start    ^ end
    """

    blob: Blob
    start: int  # of the blocks
    end: int  # of the blocks, where the index starts
    rows: int
    total: int
    largest: int  # block
    samples: tuple[bytes, ...] = ()  # keys at even steps through it
    name: str | None = None  # of a user's file; runs in scratch have none

    @property
    def size(self) -> int:
        return self.end - self.start


class DamagedScratch(ResourceError):
    """Something that the job wrote did not read back."""


class GroupedHeader(bytes):
    """The header of a tally with groups. Those need version 2; all other runs keep version 1."""


class RunWriter:
    """Writes batches as a run. If `ordered`, rows are (key, count, …) in key order, and indexed."""

    def __init__(
        self, write: Callable[[Any], object], header: bytes = b"", ordered: bool = True
    ) -> None:
        self.write, self.ordered, self.blocks = write, ordered, BlockWriter(self._add_block)
        version = 2 if isinstance(header, GroupedHeader) else 1
        write(HEAD.pack(MAGIC, version, len(header), crc32(header)) + header)
        self.start = self.offset = HEAD.size + len(header)
        self.rows = self.total = self.largest = 0
        self.keys: list[bytes] = []
        self.offsets: list[int] = []
        self.last: bytes | None = None
        self.stride, self.unindexed = 1, 0

    def add(self, batch: Batch) -> None:
        self.blocks.add(batch)
        self.rows += len(batch[0])
        if self.ordered:
            self.total += batch[1].sum()

    def append(self, run: Run) -> None:
        """Copy a run's blocks as they are. Its rows must follow those before, with none waiting."""
        try:
            with run.blob.open() as reader:
                keys, offsets = read_index(reader, run)
                for row in range(len(keys)):
                    self._index(keys[row], self.offset + offsets[row] - run.start)
                for data, _ in _stored_blocks(reader, run.start, run.end):
                    self._write_block(checked_block(data))
        except (OSError, Damaged) as error:
            raise read_failure(run.name, run.blob, error) from None
        self.rows, self.total = self.rows + run.rows, self.total + run.total

    def _add_block(self, block: Any, first: bytes, last: bytes) -> None:
        if self.ordered and self.last is not None:
            shared = len(os.path.commonprefix([self.last, first]))  # noqa: RUF071
            self._index(first[: shared + 1], self.offset)
        self.last = last[:MAX_INDEX_KEY]
        self._write_block(block)

    def _index(self, key: bytes, offset: int) -> None:
        self.unindexed += 1
        if self.unindexed >= self.stride and len(key) <= MAX_INDEX_KEY:
            self.keys.append(key)
            self.offsets.append(offset)
            self.unindexed = 0
            if len(self.keys) == MAX_INDEX_ENTRIES:
                del self.keys[::2], self.offsets[::2]
                self.stride *= 2

    def _write_block(self, block: Any) -> None:
        self.write(block)
        self.offset += len(block)
        self.largest = max(self.largest, len(block))

    def finish(self, blob: Callable[[], Blob]) -> Run:
        """Write the index and the tail. `blob` then tells where the bytes went."""
        self.blocks.flush()
        del self.blocks  # it refers back to this, and its buffers must not wait for the collector
        index = BlockWriter(lambda block, *_: self.write(block))
        index.add((Text.of(self.keys), Numbers.of(self.offsets)))
        index.flush()
        if abs(self.total) >= 2**63:
            raise OverflowError
        tail = TAIL.pack(self.offset, self.rows, self.total, self.largest)
        self.write(tail + crc32(tail).to_bytes(4, "little") + MAGIC)
        run = Run(blob(), self.start, self.offset, self.rows, self.total, self.largest)
        return sampled(run, Text.of(self.keys))


def sampled(run: Run, index_keys: Text) -> Run:
    """Return the run with samples of its keys, from which reducers' ranges are cut."""
    wanted = min(len(index_keys), max(16, min(run.size >> 19, 256)))
    steps = (len(index_keys) * (2 * i + 1) // (2 * wanted) for i in range(wanted))
    return run._replace(samples=tuple(index_keys[i] for i in steps))


class RunOutlet:
    """Takes batches, and gives their run: or nothing, if there were no rows."""

    def __init__(self, blob: BlobWriter, ordered: bool = True) -> None:
        self.blob, self.ordered = blob, ordered
        self.writer: RunWriter | None = None

    def add(self, batch: Batch) -> None:
        if len(batch[0]):
            self.writer = self.writer or RunWriter(self.blob.write, ordered=self.ordered)
            self.writer.add(batch)

    def finish(self) -> list[Run]:
        return [self.writer.finish(self.blob.finish)] if self.writer else []


def write_run(store: Store, batches: Batches, ordered: bool = True) -> list[Run]:
    """Write the batches to scratch. Returns their run, or none if there were no rows."""
    with BlobWriter(store) as blob:
        outlet = RunOutlet(blob, ordered)
        for batch in batches:
            outlet.add(batch)
        return outlet.finish()


def run_in_memory(batches: Batches) -> Run:
    """Return a run of a few rows, which come in key order."""
    data = bytearray()
    writer = RunWriter(data.extend)
    for batch in batches:
        writer.add(batch)
    return writer.finish(lambda: Blob("", len(data), bytes(data)))


def read_failure(name: str | None, blob: Blob, error: Exception) -> Error:
    """Return the error for a run that cannot be read: a user's file, or else scratch."""
    if name is None:
        cause = reason(error) if isinstance(error, OSError) else "it is damaged"
        return DamagedScratch(f"cannot read back the scratch file {blob.location}: {cause}")
    if isinstance(error, OSError):
        return unreadable(name, error)
    return InputError(f"{name}: this tally is damaged or cut short; count it again")


def open_run(blob: Blob, name: str) -> tuple[Run, bytes]:
    """Check a user's file, and return its run and its header."""
    try:
        with blob.open() as reader:
            head = reader.read(0, HEAD.size) if blob.size else b""
            if not head or not MAGIC.startswith(head[: len(MAGIC)]):
                raise InputError(f"{name}: this is not a tally; make one with -o FILE.tally")
            _, version, size, checksum = HEAD.unpack(head)
            if version > VERSION:
                raise InputError(
                    f"{name}: this tally has format version {version}, and this wordtally reads"
                    f" up to version {VERSION}; upgrade to a newer wordtally"
                )
            start = HEAD.size + size
            if not version or start + TAIL_SIZE > blob.size:
                raise Damaged
            header = reader.read(HEAD.size, size)
            tail = reader.read(blob.size - TAIL_SIZE, TAIL_SIZE)
            end, rows, total, largest = TAIL.unpack_from(tail)
            expected = crc32(tail[: TAIL.size]).to_bytes(4, "little") + MAGIC
            if crc32(header) != checksum or tail[TAIL.size :] != expected:
                raise Damaged
            if not start <= end <= blob.size - TAIL_SIZE:
                raise Damaged
            run = Run(blob, start, end, rows, total, largest, name=name)
            return sampled(run, read_index(reader, run)[0]), header
    except (OSError, Damaged, struct.error) as error:
        raise read_failure(name, blob, error) from None


def _stored_blocks(reader: Reader, start: int, end: int) -> Iterator[tuple[bytes, int]]:
    if isinstance(reader, RemoteReader):
        reader.horizon = end + PADDING
    data, size = reader.read(start, HEADER_SIZE) if start < end else b"", 0
    while start < end:
        size = block_size(data, size)
        if start + size > end:
            raise Damaged
        data = reader.read(start, size + PADDING)  # and with it the next block's header
        start += size
        yield data, start


def read_blocks(reader: Reader, start: int, end: int) -> Iterator[tuple[Batch, int]]:
    """Yield the batch in each block, and the offset after it."""
    return ((decode_block(data), after) for data, after in _stored_blocks(reader, start, end))


def checked(batch: Batch, width: int) -> Batch:
    """Return a batch's keys and its first `width` columns, which must be numbers."""
    kinds = [type(column) for column in batch[: 1 + width]]
    if kinds != [Text] + [Numbers] * width or batch[1].floating:
        raise Damaged
    return batch[: 1 + width]


def read_index(reader: Reader, run: Run) -> Batch:
    """Return (keys, offsets). Rows before an offset are less than its key; the others are not."""
    blocks = read_blocks(reader, run.end, run.blob.size - TAIL_SIZE)
    return join([(Text.of([]), Numbers(0)), *(checked(batch, 1) for batch, _ in blocks)])


def stretch_of(run: Run, index: Batch, key: bytes) -> tuple[int, int]:
    """Return the offsets at which the blocks that could hold the key start and end."""
    entry = index[0].bisect(key + b"\0")
    start: int = index[1][entry - 1] if entry else run.start
    end: int = index[1][entry] if entry < len(index[1]) else run.end
    if not run.start <= start <= end <= run.end:
        raise Damaged
    return start, end


def read_run(
    run: Run, low: bytes | None = None, high: bytes | None = None, width: int | None = None
) -> Iterator[Batch]:
    """Yield the rows with low <= key < high. Only the blocks of that range are read."""
    try:
        with run.blob.open() as reader:
            start, end = run.start, run.end
            index = read_index(reader, run) if low is not None or high is not None else ()
            if low is not None:
                start = stretch_of(run, index, low)[0]
            if high is not None and (entry := index[0].bisect(high)) < len(index[0]):
                end = min(end, index[1][entry])
            del index
            for batch, _ in read_blocks(reader, start, end):
                batch = batch if width is None else checked(batch, width)
                rows = len(batch[0])
                first = 0 if low is None else batch[0].bisect(low)
                stop = rows if high is None or batch[0][rows - 1] < high else batch[0].bisect(high)
                if first < stop:
                    yield batch if stop - first == rows else cut(batch, first, stop)
                    low = None
                if stop < rows:
                    return
    except (OSError, Damaged) as error:
        raise read_failure(run.name, run.blob, error) from None
