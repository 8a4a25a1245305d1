"""JSON lines, arrays and indented objects.

msgspec decodes only the wanted keys of a whole frame. Python's parser takes the lines it refuses.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import UNSET

from wordtally._native.parse.flatten import Flattener, Misplaced
from wordtally._native.parse.records import count_json_lines
from wordtally.compression import split_extensions
from wordtally.errors import InputError
from wordtally.inputs.diagnosis import not_text
from wordtally.inputs.fields import Fields, Row
from wordtally.inputs.formats.base import Setting
from wordtally.inputs.formats.plain import HEAD, PlainFormat
from wordtally.inputs.frames import MARK, RECORD_STEP, Documents, Frame
from wordtally.inputs.paths import WrongShape
from wordtally.inputs.sources import Opened, Source

REFUSED = (msgspec.MsgspecError, UnicodeDecodeError, RecursionError)
ALWAYS_LINES = (".jsonl", ".ndjson")
# An array; or a first line that opens an object, and does not close it.
NOT_LINES = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[|\{(?:[^\r\n]*[,:\[{])?[ \t]*[\r\n])")
FLATTENED = "flattened"  # the state of a frame whose lines are not those of its file
OBJECT_BYTES = 120  # the memory that one decoded value takes
ADVICE = "--errors skip leaves such records out, and --input-format text reads the file as text"


class Json(PlainFormat):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.fields, self.decoder = Fields(self.reading, self.notes), None
        # Not a TypedDict, in which msgspec finds no key beyond ASCII.
        self.slots = {key: f"f{i}" for i, key in enumerate(self.fields.keys)}
        with suppress(ValueError):  # msgspec takes no key with a quote or a control character
            names = {slot: key for key, slot in self.slots.items()}
            slots = [(slot, Any, UNSET) for slot in names]
            record = msgspec.defstruct("Record", slots, rename=names, gc=False)
            self.decoder = msgspec.json.Decoder(record, float_hook=str)  # numbers keep their text

    def _is_lines(self, source: Source, head: bytes) -> bool:
        return split_extensions(source.path)[0] in ALWAYS_LINES or not NOT_LINES.match(head)

    def is_divisible(self, source: Source) -> bool:
        if not super().is_divisible(source) or split_extensions(source.path)[0] in ALWAYS_LINES:
            return super().is_divisible(source)
        if (source.size or 0) <= (self.options.split_size or RECORD_STEP):
            return False  # it is not worth opening twice
        with Opened(source) as reader:
            return self._is_lines(source, reader.read(0, HEAD))

    def of_stream(self, source: Source) -> Iterator[Frame]:
        if not (chunks := self.text_chunks(source)):
            return
        head = next(chunks)
        if self._is_lines(source, head):
            yield from self.cutter.of_stream(source, chain([head], chunks), numbered=True)
            return
        for frame in self.cutter.of_stream(source, _flattened(source, chain([head], chunks))):
            yield frame._replace(state=FLATTENED)

    def parse(self, frame: Frame) -> Iterator[Documents]:
        self.note_replaced(frame)
        for part in self.cutter.of_frame(frame._replace(line=None), RECORD_STEP):
            text = memoryview(part.data)[part.start : part.end]
            if len(text) > 2 * RECORD_STEP and len(text) * OBJECT_BYTES > self.reading.spare:
                values = sum(map(bytes(text).count, b"{[,"))
                self.hold(values * OBJECT_BYTES + 6 * len(text), frame.source, "one record")
            yield self._parse_quickly(part, text) or self._parse_slowly(frame, part, bytes(text))

    def _parse_quickly(self, part: Frame, text: memoryview) -> Documents | None:
        """msgspec takes any blanks between records, so the lines are checked apart.

        No object can go on from a line that ends with a brace to one that starts with a brace.
        """
        lines, is_braced = count_json_lines(part.data, part.start, part.end)
        if not is_braced or not self.decoder:
            return None
        with suppress(*REFUSED, WrongShape):
            if len(records := _records(self.decoder, text)) != lines:
                return None
            fields, sample = self.fields, self._sample(text)
            if not fields.dotted:
                texts, *columns = (
                    self._column(records, f) for f in (fields.texts[0], *fields.columns)
                )
                if len(fields.texts) == 1 and None not in (texts, *columns):
                    return fields.packed(texts, columns, sample)
            return fields.gathered(list(map(fields.rows, msgspec.to_builtins(records))), sample)
        return None

    def _column(self, records: list[Any], key: str) -> list[str | None] | None:
        """The values of a key as text, or None if any of them is more than a string or a number."""
        values = list(map(attrgetter(self.slots[key]), records))
        kinds = set(map(type, values))
        if kinds - {type(UNSET)}:
            self.fields.present.add(key)
        if kinds <= {str, type(None)}:
            return values
        if kinds & {dict, list, bool}:
            return None
        return [None if value is None or value is UNSET else str(value) for value in values]

    def _sample(self, text: Any) -> Iterator[Any]:
        """The first records, in full."""
        for line in bytes(text).lstrip().splitlines()[:20]:
            with suppress(ValueError):
                yield self._load(line)

    @cached_property
    def _lenient(self) -> Any:
        """Numbers keep their text, but for the one integer that msgspec reads as another."""
        from json import JSONDecoder

        return JSONDecoder(
            parse_int=lambda text: "0" if text == "-0" else text,
            parse_float=str,
            parse_constant=lambda text: None if text == "NaN" else text,
        )

    def _load(self, line: bytes) -> Any:
        text = line.decode(errors="strict" if self.options.errors == "strict" else "replace")
        if not (text := text.strip("\ufeff \t\x1a")):
            return None
        try:
            record = self._lenient.decode(text)
        except RecursionError:
            raise WrongShape("the JSON is nested too deeply") from None
        except ValueError as error:
            cause = str(error).partition(": line")[0].removesuffix(" at")
            raise WrongShape(f"not a whole JSON object ({cause})") from None
        if not isinstance(record, dict):
            raise WrongShape("not a JSON object; each record must be one")
        return record

    def _record(self, line: bytes) -> Any:
        with suppress(*REFUSED):
            if self.decoder:
                return msgspec.to_builtins(self.decoder.decode(line))
        return self._load(line)

    def _parse_slowly(self, frame: Frame, part: Frame, text: bytes) -> Documents:
        rows: list[list[Row] | None] = []
        for index, line in enumerate(text.splitlines()):
            try:
                if (record := self._record(line)) is not None:
                    rows.append(self.fields.rows(record))
            except (WrongShape, UnicodeDecodeError) as error:
                if part.offset == index == 0 and b"\0" in line[:16]:
                    raise not_text(frame.source, text, 0) from None
                if self.options.errors != "skip":
                    raise self._malformed(frame, part, index, line, error) from None
                self.notes.leave_out("malformed", f"{frame.source.label} (malformed records)")
                rows.append(None)
        return self.fields.gathered(rows, self._sample(text))

    def _malformed(
        self, frame: Frame, part: Frame, index: int, line: bytes, error: Exception
    ) -> InputError:
        if frame.state == FLATTENED:
            place = f"the record that starts {line.strip()[:40].decode(errors='replace')!r}"
        else:
            place = f"line {self.lines_before(frame, part.start) + index + 1}"
        cause = f"{error}; {ADVICE}"
        if isinstance(error, UnicodeDecodeError):
            cause = "invalid UTF-8; name the encoding with --encoding, or use --errors replace"
        elif part.offset == index == 0 and NOT_LINES.match(line.removeprefix(MARK) + b"\n"):
            cause = f"{error}. If this is a JSON array or an indented object, name the file .json"
        return InputError(f"{frame.source.label}, {place}: {cause}")


def _records(decoder: msgspec.json.Decoder[Any], text: memoryview) -> list[Any]:
    """Python writes a missing value of pandas as NaN, which msgspec refuses, so it becomes null.

    The tab is invalid within a string, so no text is ever changed.
    """
    try:
        return decoder.decode_lines(text)
    except msgspec.DecodeError:
        if b": NaN" not in (data := bytes(text)):
            raise
        return decoder.decode_lines(data.replace(b": NaN", b":\tnull"))


def _flattened(source: Source, chunks: Iterator[bytes]) -> Iterator[bytes]:
    flattener = Flattener()
    try:
        yield from map(flattener.feed, chunks)
    except Misplaced as error:
        raise InputError(
            f"{source.label}: {chr(error.args[0])!r} stands where a JSON object should start; each"
            " record must be one. --input-format text reads the file as text"
        ) from None
    if not flattener.is_between_values:
        raise InputError(f"{source.label}: the JSON is cut short, or a quote in it is not closed")


FORMAT = Json
