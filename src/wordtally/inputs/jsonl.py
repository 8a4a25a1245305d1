"""JSON lines. msgspec decodes only the wanted fields; Python's parser takes what it refuses."""

from collections.abc import Callable
from contextlib import suppress
from json import JSONDecodeError, JSONDecoder
from operator import attrgetter
from typing import Any

import msgspec

from wordtally._native.parse.records import count_json_lines
from wordtally.errors import InputError
from wordtally.inputs.blocks import MARK, Block, Notes, Reading
from wordtally.inputs.diagnosis import not_text
from wordtally.inputs.fields import (
    EACH,
    Path,
    WrongShape,
    document_names,
    extract,
    field_names,
    packed,
    parse_path,
    wanted_fields,
)

REFUSED = (msgspec.MsgspecError, UnicodeDecodeError, RecursionError)
# Numbers keep their text, but for the one integer that msgspec reads as another.
LENIENT = JSONDecoder(
    parse_int=lambda text: "0" if text == "-0" else text,
    parse_float=str,
    parse_constant=lambda text: None if text == "NaN" else text,
)
Columns = list[list[str | None]]


def _shape(paths: list[Path]) -> Any:
    """The type of a value that has only these paths. Floats are left out: they keep their text."""
    if not all(paths) or len({path[0] is EACH for path in paths}) > 1:
        return str | int | bool
    if paths[0][0] is EACH:
        return list[_shape([path[1:] for path in paths]) | None]  # type: ignore[misc]
    keys = dict.fromkeys(path[0] for path in paths)
    # Not a TypedDict, in which msgspec finds no key beyond ASCII.
    fields = [
        (f"f{i}", _shape([path[1:] for path in paths if path[0] == key]) | None, None)
        for i, key in enumerate(keys)
    ]
    names = {f"f{i}": str(key) for i, key in enumerate(keys)}
    return msgspec.defstruct("Record", fields, rename=names, gc=False)


def _records(decoder: msgspec.json.Decoder[Any], text: memoryview) -> list[Any]:
    """Python writes a missing value of pandas as NaN, which msgspec refuses, so it becomes null.

    The tab is invalid within a string, so no text is ever changed.
    """
    try:
        return decoder.decode_lines(text)
    except msgspec.DecodeError:
        return decoder.decode_lines(bytes(text).replace(b": NaN", b":\tnull"))


def _advice(error: Exception, first_line: bytes) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "invalid UTF-8; name the encoding with --encoding, or use --errors replace"
    cause = f"{error}; --errors skip leaves such records out"
    if first_line.lstrip(MARK + b" ").startswith(b"["):
        cause = "this is a JSON array, not one object on each line; jq -c '.[]' converts it"
    return f"{cause}, and --input-format text reads the file as text"


class JsonLines:
    def __init__(self, reading: Reading) -> None:
        self.errors, self.naming = reading.options.errors, reading.options.per_document
        self.fields = wanted_fields(reading)
        self.paths = [parse_path(field) for field in self.fields]
        # A dotted name may also be one key, as in flattened logs.
        keys: list[Path] = [[field] for field in self.fields]
        self.flat, self.decoder = self.paths == keys, None
        with suppress(ValueError):  # msgspec takes no key with a quote or a control character
            nested = [path for path in self.paths if path and path[0]]
            self.decoder = msgspec.json.Decoder(_shape(keys + nested))

    def parse(self, block: Block, notes: Notes, lines_before: Callable[[], int]) -> Block:
        text = memoryview(block.data)[block.start : block.end]
        numbers: Any
        if columns := self._parse_quickly(block, text):
            numbers = range(block.record + 1, block.record + 1 + len(columns[0]))
        else:
            numbers, columns = self._parse_slowly(block, bytes(text), notes, lines_before)
        for column, counter in zip(columns, ("lacking", "unnamed"), strict=False):
            if lacking := column.count(None):
                notes.counters[counter] += lacking
                if not notes.fields:
                    notes.fields.update(self._offered(bytes(text)))
        names = None
        if self.naming and (len(columns) > 1 or not isinstance(numbers, range)):
            ids = columns[1] if len(columns) > 1 else [None] * len(numbers)
            names = document_names(block.source, numbers, ids)
        return packed(block, columns[0], names)

    def _parse_quickly(self, block: Block, text: memoryview) -> Columns | None:
        """msgspec takes any blanks between records, so the lines are checked apart.

        No object can go on from a line that ends with a brace to one that starts with a brace.
        """
        lines, braced = count_json_lines(block.data, block.start, block.end)
        with suppress(*REFUSED, WrongShape):
            if braced and self.decoder and len(records := _records(self.decoder, text)) == lines:
                return [self._column(records, index) for index in range(len(self.fields))]
        return None

    def _column(self, records: list[Any], index: int) -> list[str | None]:
        if self.flat:
            values = list(map(attrgetter(f"f{self.fields.index(self.fields[index])}"), records))
            if set(map(type, values)) <= {str, type(None)}:
                return values
        return [self._value(record, index) for record in msgspec.to_builtins(records)]

    def _value(self, record: dict[str, Any], index: int) -> str | None:
        field = self.fields[index]
        try:
            return extract(record, self.paths[index] if record.get(field) is None else [field])
        except WrongShape as error:
            raise WrongShape(f"the field {field!r} {error}") from None

    def _record(self, line: bytes) -> Any:
        with suppress(*REFUSED):
            if self.decoder:
                return msgspec.to_builtins(self.decoder.decode(line))
        return self._load(line)

    def _load(self, line: bytes) -> Any:
        text = line.decode(errors="strict" if self.errors == "strict" else "replace")
        if not (text := text.strip("\ufeff \t\x1a")):
            return None
        try:
            record = LENIENT.decode(text)
        except JSONDecodeError as error:
            raise WrongShape(
                f"not a line of JSON ({error.msg.removesuffix(' at')} at column {error.colno});"
                " each record must be one object on one line"
            ) from None
        except RecursionError:
            raise WrongShape("the JSON is nested too deeply") from None
        if not isinstance(record, dict):
            raise WrongShape("not a JSON object; each record must be one object on one line")
        return record

    def _offered(self, text: bytes) -> set[str]:
        names: set[str] = set()
        for line in text.lstrip().splitlines()[:20]:
            try:
                names.update(field_names(self._load(line)))
            except ValueError:
                continue
        return names - {""}

    def _parse_slowly(
        self, block: Block, text: bytes, notes: Notes, lines_before: Callable[[], int]
    ) -> tuple[list[int], Columns]:
        numbers: list[int] = []
        columns: Columns = [[] for _ in self.fields]
        number = block.record
        for index, line in enumerate(text.splitlines()):
            number += bool(line.strip(b" \t" + MARK))
            try:
                if (record := self._record(line)) is None:
                    continue
                values = [self._value(record, column) for column in range(len(columns))]
            except (WrongShape, UnicodeDecodeError) as error:
                first_line = line if block.offset == index == 0 else b""
                if b"\0" in first_line[:4]:
                    raise not_text(block.source, line, 0, line.index(0)) from None
                if self.errors == "skip":
                    notes.leave_out("malformed", f"{block.source.label} (malformed records)")
                    continue
                place = f"{block.source.label}, line {lines_before() + index + 1}"
                raise InputError(f"{place}: {_advice(error, first_line)}") from None
            numbers.append(number)
            for column, value in zip(columns, values, strict=True):
                column.append(value)
        return numbers, columns
