"""Applying --where, --by and --id-field to parsed documents."""

import os
from collections.abc import Callable, Sequence
from itertools import compress
from typing import TypeVar

from wordtally._native.core.columns import Text
from wordtally._native.parse.names import record_names
from wordtally._native.parse.records import take_documents
from wordtally.display import path_text
from wordtally.inputs.conditions import condition, grouper
from wordtally.inputs.frames import Column, Documents
from wordtally.inputs.sources import Source
from wordtally.options import Options
from wordtally.options.names import FILE, FOLDER

T = TypeVar("T")


def _each(function: Callable[[str | None], T], column: Column) -> list[T]:
    """The function's result for each value, computed once for each distinct one."""
    results = {value: function(value) for value in dict.fromkeys(column)}
    return list(map(results.__getitem__, column))


def _value(source: Source, field: str) -> str:
    if field == FILE:
        return path_text(source.name)
    return path_text(os.path.basename(os.path.dirname(os.path.abspath(source.path))))


class Labels:
    def __init__(self, options: Options) -> None:
        self.options, self.by = options, options.by
        self.group = grouper(options.by) if options.by else None
        tests = [(test.field, condition(test)) for test in options.where]
        self.file_tests = [test for test in tests if test[0] in (FILE, FOLDER)]
        # A test on the items of a list has been applied where the record was taken apart.
        self.record_tests = [test for test in tests if "[]" not in test[0]]

    def admits(self, source: Source) -> bool:
        return all(passes(_value(source, field)) for field, passes in self.file_tests)

    def kept(self, documents: Documents) -> Documents:
        """The documents that pass every test."""
        for field, passes in self.record_tests:
            if field not in documents.columns:
                continue
            if all(verdicts := _each(passes, documents.columns[field])):
                continue
            data, start, _, ends, columns, places, records = documents
            assert ends is not None
            rows = range(len(ends))
            documents = Documents.of(
                take_documents(data, start, ends, compress(rows, verdicts)),
                {name: list(compress(column, verdicts)) for name, column in columns.items()},
                list(compress(places or rows, verdicts)),
                len(ends) if records is None else records,
            )
        return documents

    def group_of(self, source: Source) -> bytes:
        """The group of a file that is one document."""
        return self.group(_value(source, self.by.field)) if self.by and self.group else b""

    def groups(self, source: Source, documents: Documents) -> Text | None:
        if not self.by or not self.group:
            return None
        if self.by.field in documents.columns:
            return Text.of(_each(self.group, documents.columns[self.by.field]))
        return Text.of([self.group_of(source)] * len(documents.ends or ()))

    def names(self, source: Source, documents: Documents, stretch: int | None, before: int) -> Text:
        """The names of records that follow `before` others in their stretch, or in their file."""
        places: Sequence[int] = range(before, before + len(documents.ends or ()))
        if documents.places is not None:
            places = [before + place for place in documents.places]
        prefix = f"{path_text(source.name)}:" if source.name else ""
        ids = documents.columns.get(self.options.id_field or "")
        return record_names(prefix.encode(), stretch, places, ids)
