"""JSON lines. msgspec decodes only the wanted fields; Python's parser takes what it refuses."""

from collections.abc import Callable
from typing import Any, TypedDict

import msgspec

from wordtally._native.tokenizer import Scanner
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


def _shape(paths: list[Path]) -> Any:
    """The type of a record that has only these paths. Floats are left out: they keep their text."""
    if any(not path for path in paths):
        return str | int | bool | None
    if paths[0][0] is EACH:
        return list[_shape([path[1:] for path in paths])]  # type: ignore[misc]
    names = {path[0] for path in paths} - {EACH}
    fields = {name: _shape([path[1:] for path in paths if path[0] == name]) for name in names}
    return TypedDict("Record", fields, total=False)  # type: ignore[operator]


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
        self.scanner = Scanner(reading.blanks)
        self.fields = wanted_fields(reading)
        self.paths = [parse_path(field) for field in self.fields]
        # A dotted name may also be one key, as in flattened logs.
        keys: list[Path] = [[field] for field in self.fields]
        shape = _shape([path for path in self.paths if path and path[0]] + keys)
        self.decode = msgspec.json.Decoder(shape).decode
        self.flat = all(len(path) == 1 for path in self.paths)

    def parse(self, block: Block, notes: Notes, lines_before: Callable[[], int]) -> Block:
        lines = self.scanner.split(block.data, block.start, block.end)
        numbers: Any = range(block.record + 1, block.record + 1 + len(lines))
        try:
            records = list(map(self.decode, lines))
            columns = [self._column(records, index) for index in range(len(self.fields))]
        except (*REFUSED, WrongShape):
            numbers, columns = self._parse_slowly(block, notes, lines_before)
        for column, counter in zip(columns, ("lacking", "unnamed"), strict=False):
            if lacking := column.count(None):
                notes.counters[counter] += lacking
                if not notes.fields:
                    notes.fields.update(self._offered(lines))
        del lines
        names = None
        if self.naming and (len(columns) > 1 or not isinstance(numbers, range)):
            ids = columns[1] if len(columns) > 1 else [None] * len(numbers)
            names = document_names(block.source, numbers, ids)
        return packed(block, columns[0], names)

    def _column(self, records: list[Any], index: int) -> list[str | None]:
        if self.flat:
            field = self.fields[index]
            values = [record.get(field) for record in records]
            if set(map(type, values)) <= {str, type(None)}:
                return values
        return [self._value(record, index) for record in records]

    def _value(self, record: dict[str, Any], index: int) -> str | None:
        field = self.fields[index]
        try:
            return extract(record, [field] if field in record else self.paths[index])
        except WrongShape as error:
            raise WrongShape(f"the field {field!r} {error}") from None

    def _load(self, line: bytes) -> Any:
        import json

        text = line.decode(errors="strict" if self.errors == "strict" else "replace")
        if not (text := text.strip("\ufeff \t\x1a")):
            return None
        try:
            record = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
        except json.JSONDecodeError as error:
            raise WrongShape(
                f"not a line of JSON ({error.msg.removesuffix(' at')} at column {error.colno});"
                " each record must be one object on one line"
            ) from None
        except RecursionError:
            raise WrongShape("the JSON is nested too deeply") from None
        if not isinstance(record, dict):
            raise WrongShape("not a JSON object; each record must be one object on one line")
        return record

    def _offered(self, lines: list[bytes]) -> set[str]:
        names: set[str] = set()
        for line in lines[:10]:
            try:
                names.update(field_names(self._load(bytes(line))))
            except ValueError:
                continue
        return names - {""}

    def _parse_slowly(
        self, block: Block, notes: Notes, lines_before: Callable[[], int]
    ) -> tuple[list[int], list[list[str | None]]]:
        numbers: list[int] = []
        columns: list[list[str | None]] = [[] for _ in self.fields]
        number = block.record
        lines = bytes(memoryview(block.data)[block.start : block.end]).splitlines()
        for index, line in enumerate(lines):
            number += bool(line.strip(b" \t"))
            try:
                try:
                    record = self.decode(line)
                except REFUSED:
                    if (record := self._load(line)) is None:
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
