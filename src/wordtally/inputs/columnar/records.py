"""Batches of Arrow records as documents.

Paths that follow the schema are taken a column at a time. For any other, and to choose among the
items of a list, the rows become Python objects and go the way of JSON.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from itertools import islice
from typing import Any, BinaryIO
from urllib.parse import unquote

from wordtally._native.tokenize.repair import is_utf8
from wordtally.errors import InputError
from wordtally.inputs.columnar.columns import (
    Irregular,
    Metadata,
    arrow_documents,
    as_lines,
    binary_of,
    decoded,
    is_list,
    items_of,
    pa,
    slices,
    strings_at,
    strings_of,
)
from wordtally.inputs.fields import Fields, Row
from wordtally.inputs.formats.limits import Limits
from wordtally.inputs.frames import RECORD_STEP, Documents, Piece
from wordtally.inputs.paths import EACH, Path, WrongShape, parse_path
from wordtally.inputs.sources import Source
from wordtally.storage.remote import is_url

BATCH = 4 * RECORD_STEP  # the usual size of a batch, once it has expanded
COPIES, OBJECT_COPIES = 3, 10  # of a row in memory: as columns, and as Python objects
NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def direct(file: BinaryIO, source: Source) -> Any:
    """Return a context in which pyarrow reads a local file itself, which saves it a copy."""
    is_local = source.is_seekable and not source.member and not is_url(source.address)
    return pa.OSFile(os.fsencode(source.location)) if is_local else nullcontext(file)


def owns(piece: Piece, place: int, places: int) -> bool:
    """Return whether a piece owns one of some places that are spread evenly over its source."""
    source, start, end = piece
    return not source.has_ranges or start <= place * (source.size or 0) // places < end


def partitions_of(path: str) -> dict[str, str | None]:
    """Return the columns that Hive and Spark keep in the names of folders, as in lang=en/."""
    pairs = (folder.partition("=") for folder in path.split("/")[:-1])
    return {
        unquote(key): None if value == NO_PARTITION else unquote(value)
        for key, equals, value in pairs
        if key and equals
    }


def offered(kind: Any, prefix: str = "") -> Iterator[str]:
    """Yield the paths that a schema or a type offers."""
    if isinstance(kind, pa.Schema | pa.StructType):
        for field in kind:
            yield from offered(field.type, f"{prefix}.{field.name}" if prefix else field.name)
    elif is_list(kind):
        yield from offered(kind.field(0).type, prefix + "[]")
    else:
        yield prefix


class Records:
    """Makes documents of the batches of one file."""

    def __init__(self, schema: Any, limits: Limits) -> None:
        self.limits, self.notes = limits, limits.notes
        self.fields = fields = Fields(limits.format.reading, limits.notes)
        self.label, names = limits.source.label, schema.names
        partitions = partitions_of(limits.source.path)
        self.paths: dict[str, Path] = {
            field: (field,) if field in names or field in partitions else parse_path(field)
            for field in fields.wanted
        }
        self.tops = {path[0] for path in self.paths.values() if path}
        self.partitions = {k: v for k, v in partitions.items() if k in self.tops and k not in names}
        for name in self.tops:
            if (copies := names.count(name)) > 1:
                raise InputError(f"{self.label}: {copies} columns are named {name!r}")
        self.offered = [*offered(schema), *partitions]
        self.in_schema = {field for field in fields.wanted if field in self.offered}
        self.by_column = not (fields.choices or fields.split_at)

    def documents(self, batch: Any) -> Iterator[tuple[Documents, int]]:
        """Yield the documents of a batch, a slice at a time, with the number of rows in each."""
        self.notes.present.update(self.in_schema)
        if len(self.in_schema) < len(self.paths):
            self.notes.offered.update(self.offered)
        if not batch.num_rows:
            return
        no_columns = pa.nulls(batch.num_rows, pa.struct([]))
        records = batch.to_struct_array() if batch.num_columns else no_columns
        for rows, size in slices(records, min(BATCH, self.limits.room // (2 * OBJECT_COPIES))):
            self.limits.hold(COPIES * size, "a record")
            if self.by_column:
                try:
                    yield self._by_column(rows), len(rows)
                except Irregular:
                    self.by_column = False
            if not self.by_column:
                self.limits.hold(OBJECT_COPIES * size, "a record")
                yield self._by_row(rows), len(rows)

    def _strings(self, rows: Any, field: str) -> Any:
        path = self.paths[field]
        if len(path) == 1 and path[0] in self.partitions:
            return pa.repeat(binary_of([self.partitions[str(path[0])]])[0], len(rows))
        if not path or path[0] is EACH or path[0] in self.partitions:
            raise Irregular
        if (index := rows.type.get_field_index(path[0])) < 0:
            return pa.nulls(len(rows), pa.large_binary())
        try:
            found = strings_at(rows.field(index), path[1:], rows.type.field(index).metadata)
        except WrongShape as error:
            raise InputError(f"{self.label}: the field {field!r} {error}") from None
        self.notes.present.add(field)
        return found

    def _by_column(self, rows: Any) -> Documents:
        fields = self.fields
        texts = as_lines([self._strings(rows, field) for field in fields.texts])
        columns = {field: self._decoded(self._strings(rows, field)) for field in fields.columns}
        self.notes.counters["lacking"] += texts.null_count
        documents = arrow_documents(texts, fields.exact)
        if self.limits.options.errors != "strict" and not is_utf8(*documents[:3]):
            self.limits.note_replaced()
        return documents._replace(columns=columns)

    def _decoded(self, strings: Any, is_text: bool = False) -> list[Any]:
        """Return a binary array's values as strings. A name may be any bytes, but text may not."""
        text = pa.string() if strings.type == pa.binary() else pa.large_string()
        with suppress(UnicodeDecodeError):
            return list(strings.view(text).to_pylist())
        if is_text and self.limits.options.errors == "strict":
            raise InputError(f"{self.label}: invalid UTF-8 in a record; use --errors replace")
        if is_text:
            self.limits.note_replaced()
        errors = "replace" if is_text else "backslashreplace"
        return [None if it is None else it.decode(errors=errors) for it in strings.to_pylist()]

    def _objects(self, array: Any, fields: dict[str, Path], metadata: Metadata = None) -> list[Any]:
        """Return an array's values as JSON would hold them, as far as the fields' paths reach."""
        array, steps = decoded(array), {path[0] for path in fields.values() if path}
        if pa.types.is_struct(array.type):
            return self._structs(array, fields)
        if not is_list(array.type):
            try:
                strings = strings_of(array, metadata)
            except WrongShape as error:
                raise InputError(f"{self.label}: the field {min(fields)!r} {error}") from None
            return self._decoded(strings, not fields.keys().isdisjoint(self.fields.texts))
        items, lengths = items_of(array)
        found: Iterator[Any]
        if is_object := pa.types.is_map(array.type) and EACH not in steps:
            keys, values = items.flatten()
            within = {field: path[1:] for field, path in fields.items()}
            found = zip(self._objects(keys, within), self._objects(values, within), strict=True)
        else:
            within = {f: path[1:] if path[:1] == (EACH,) else path for f, path in fields.items()}
            found = iter(self._objects(items, within, array.type.field(0).metadata))
        gather = dict if is_object else list
        return [None if n is None else gather(islice(found, n)) for n in lengths.to_pylist()]

    def _structs(self, array: Any, fields: dict[str, Path]) -> list[Any]:
        """Return objects in which a field that no path takes is null."""
        # As in JSON, an object may stand where a path expects a list of them.
        paths = {field: _past_lists(path) for field, path in fields.items()}
        names, columns = [field.name for field in array.type], []
        for field, column in zip(array.type, array.flatten(), strict=True):
            within = {name: path[1:] for name, path in paths.items() if path[:1] == (field.name,)}
            columns.append(
                self._objects(column, within, field.metadata) if within else [None] * len(array)
            )
        return [
            dict(zip(names, values, strict=True)) if is_valid else None
            for is_valid, *values in zip(array.is_valid().to_pylist(), *columns, strict=True)
        ]

    def _by_row(self, rows: Any) -> Documents:
        records = [{**self.partitions, **(row or {})} for row in self._structs(rows, self.paths)]
        each: list[list[Row] | None] = []
        for record in records:
            try:
                each.append(self.fields.rows(record))
            except WrongShape as error:
                if self.limits.options.errors != "skip":
                    raise InputError(f"{self.label}: {error}") from None
                self.notes.leave_out("malformed", f"{self.label} (malformed records)")
                each.append(None)
        return self.fields.gathered(each, ())


def _past_lists(path: Sequence[str | None]) -> Path:
    return _past_lists(path[1:]) if path and path[0] is EACH else tuple(path)
