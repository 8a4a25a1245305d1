"""Reads Arrow's own files and streams, which are series of messages.

pyarrow holds a message whole, and tells nothing of one that it has not read. So its size and its
rows are taken from its header, which is a FlatBuffers table:

    stream    message, message, ..., FF FF FF FF 00 00 00 00
    file      ARROW1, a stream, a footer that lists the messages, the footer's length, ARROW1
    message   FF FF FF FF, the header's length, the header, the body
    body      buffers; a compressed one begins with its expanded size
"""

import struct
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

from wordtally._native.core.tuples import NamedTuple
from wordtally.inputs.columnar.columns import pa, strings_of
from wordtally.inputs.columnar.records import BATCH, COPIES, Records, owns
from wordtally.inputs.formats.limits import Damaged, Limits
from wordtally.inputs.frames import Documents, Piece

FILE_MARK, CONTINUATION = b"ARROW1", -1
LONGEST_HEADER = 16 << 20
# The places of fields in the tables Message, DictionaryBatch, RecordBatch and Footer.
KIND, CONTENT, BODY_SIZE = 1, 2, 3
ID, DATA, IS_DELTA = 0, 1, 2
ROWS, BUFFERS, COMPRESSION = 0, 2, 3
DICTIONARIES, BATCHES = 2, 3
DICTIONARY_MESSAGE, BATCH_MESSAGE = 2, 3


class _Table(NamedTuple):
    """A FlatBuffers table. It begins with the way back to a list of where its fields are."""

    data: bytes
    at: int

    @classmethod
    def reached(cls, data: bytes, link: int = 0) -> "_Table":
        return cls(data, link + struct.unpack_from("<I", data, link)[0])

    def find(self, field: int) -> int:
        """Return where a field is, or 0 if it is absent."""
        places = self.at - struct.unpack_from("<i", self.data, self.at)[0]
        if 4 + 2 * field >= struct.unpack_from("<H", self.data, places)[0]:
            return 0
        offset: int = struct.unpack_from("<H", self.data, places + 4 + 2 * field)[0]
        return offset and self.at + offset

    def number(self, field: int, form: str = "<Q") -> int:
        return (at := self.find(field)) and int(struct.unpack_from(form, self.data, at)[0])

    def table(self, field: int) -> "_Table":
        return self.reached(self.data, self.find(field))

    def structs(self, field: int, form: str) -> Iterator[tuple[int, ...]]:
        if self.find(field):
            at = self.table(field).at
            size = struct.unpack_from("<I", self.data, at)[0] * struct.calcsize(form)
            yield from struct.iter_unpack(form, self.data[at + 4 : at + 4 + size])


class Message(NamedTuple):
    header: _Table
    start: int
    body: int
    end: int

    @property
    def kind(self) -> int:
        return self.header.number(KIND, "B")

    @property
    def batch(self) -> _Table:
        content = self.header.table(CONTENT)
        return content.table(DATA) if self.kind == DICTIONARY_MESSAGE else content


class Messages:
    def __init__(self, file: BinaryIO, limits: Limits) -> None:
        self.file, self.limits = file, limits
        self.is_file, self.size = file.read(len(FILE_MARK)) == FILE_MARK, file.seek(0, 2)
        if self._read(0, 4) == b"FEA1":
            raise Damaged("it is in version 1 of Feather; save it again in version 2")
        self.listed = self._footer() if self.is_file else None
        if not self.is_file and not self._message(0):
            raise Damaged("it is empty")
        file.seek(0)
        schema = (pa.ipc.open_file if self.is_file else pa.ipc.open_stream)(file).schema
        self.records = Records(schema, limits)
        wanted = [index for index, name in enumerate(schema.names) if name in self.records.tops]
        options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=wanted or [0])
        file.seek(0)
        self.reader = (pa.ipc.open_file if self.is_file else pa.ipc.open_stream)(
            file, options=options
        )

    def _read(self, at: int, size: int) -> bytes:
        if not 0 <= size <= LONGEST_HEADER or not 0 <= at <= self.size - size:
            raise Damaged("it is cut short, damaged or of another type")
        self.file.seek(at)
        return self.file.read(size)

    def _footer(self) -> list[int]:
        """Return where a file's messages start."""
        size, mark = struct.unpack("<i6s", self._read(self.size - 10, 10))
        if mark != FILE_MARK:
            raise Damaged("it is cut short")
        footer = _Table.reached(self._read(self.size - 10 - size, size))
        blocks = chain(footer.structs(DICTIONARIES, "<q16x"), footer.structs(BATCHES, "<q16x"))
        return [start for (start,) in blocks]

    def _message(self, start: int) -> Message | None:
        """Return the message that starts here, or None at the end of the stream."""
        at, size = start, CONTINUATION
        while size == CONTINUATION and at < start + 8:
            size, at = struct.unpack("<i", self._read(at, 4))[0], at + 4
        if not size:
            return None
        header = _Table.reached(self._read(at, size))
        return Message(header, start, at + size, at + size + header.number(BODY_SIZE))

    def _messages(self) -> Iterator[Message]:
        if self.listed is not None:
            yield from filter(None, map(self._message, self.listed))
            return
        end = 0
        while message := self._message(end):
            yield message
            end = message.end
        if self.size - end > 8:
            raise Damaged("more follows the end of its stream")

    def _memory(self, message: Message) -> int:
        size = message.end - message.body
        if message.batch.find(COMPRESSION):
            for offset, stored in message.batch.structs(BUFFERS, "<qq"):
                if stored:
                    size += max(0, struct.unpack("<q", self._read(message.body + offset, 8))[0])
        return size

    def documents(self, piece: Piece) -> Iterator[tuple[int, Documents]]:
        """Yield the documents of the batches that start in a piece, after the rows before them."""
        before = index = 0
        dictionaries: dict[int, int] = {}  # the memory that each takes
        unread: int | None = None  # where the dictionaries start that the next batch follows
        for message in self._messages():
            if message.kind == DICTIONARY_MESSAGE:
                content = message.header.table(CONTENT)
                key, adds = content.number(ID), content.number(IS_DELTA, "B")
                dictionaries[key] = adds * dictionaries.get(key, 0) + self._memory(message)
                unread = unread or message.start
            if message.kind != BATCH_MESSAGE:
                continue
            is_owned, at = owns(piece, message.start, self.size), before
            # A stream's reader meets a dictionary only on its way to the next batch.
            if is_owned or (unread and not self.is_file):
                size = sum(dictionaries.values()) + self._memory(message) + 2 * COPIES * BATCH
                self.limits.hold(size, f"batch {index}")
                batch = self._batch(index, unread or message.start)
                for documents, taken in self.records.documents(batch) if is_owned else ():
                    yield at, documents
                    at += taken
                del batch
            before, index, unread = before + message.batch.number(ROWS), index + 1, None

    def _batch(self, index: int, start: int) -> Any:
        """Read a batch, and check it: pyarrow trusts the offsets in a file."""
        self.file.seek(start)
        batch = self.reader.get_batch(index) if self.is_file else self.reader.read_next_batch()
        batch.validate()
        for column in batch.columns:
            is_text = column.type in (pa.string(), pa.large_string())
            (strings_of(column) if is_text else column).validate(full=True)
        return batch
