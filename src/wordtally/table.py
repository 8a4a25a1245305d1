"""Table: any result with more columns than a word and its count."""

import os
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from typing import Any

from wordtally.analysis.leaders import GroupLeaders, has_groups
from wordtally.analysis.preview import FIRST_BLOCKS, PREVIEW_GROUPS, PREVIEW_ROWS
from wordtally.batches import Batch, Field, python_rows
from wordtally.display import cell_text, counted, width_of
from wordtally.errors import UsageError
from wordtally.jobs.job import open_job
from wordtally.options import RESOURCE_OPTIONS, make_options
from wordtally.outputs.forms import AsRuns
from wordtally.outputs.lines import Layout
from wordtally.outputs.writer import Result
from wordtally.storage.held import Held
from wordtally.storage.runs import Run, RunWriter, read_run

PathLike = str | os.PathLike[str]


def hold_result(held: Held, result: Result, as_tally: bool) -> Run:
    """Join the reducers' runs into one."""
    writer = RunWriter(held.write, result.header() if as_tally and result.header else b"")
    for run in result.rows(AsRuns(ordered=as_tally)):
        writer.append(run)
    return writer.finish(held.blob)


class Rows:
    """A result's rows in their final order, in memory or in a file that has no name."""

    def __init__(self, result: Result, scratch: str | None) -> None:
        self.held, self.fields = Held(scratch), result.fields
        self.run: Run = hold_result(self.held, result, as_tally=False)

    def __iter__(self) -> Iterator[Batch]:
        yield from read_run(self.run._replace(blob=self.held.blob()))

    def __call__(self, layout: Layout | None) -> Iterator[Any]:
        return layout.format(self) if layout else iter(self)


def _library(name: str) -> Any:
    if find_spec(name) is None:
        raise UsageError(f"{name} is not installed: run pip install {name}")
    return import_module(name)


class Table:
    """Named columns, held as native data. Iterating gives each row as a tuple."""

    def __init__(self, rows: Rows, stats: dict[str, Any]) -> None:
        self._stored, self.stats = rows, stats

    @property
    def _rows(self) -> Rows:
        return self._stored

    @property
    def _fields(self) -> tuple[Field, ...]:
        return self._rows.fields

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return [field.name for field in self._fields]

    def __len__(self) -> int:
        return self._rows.run.rows

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Yield each row as a tuple."""
        return python_rows(self._rows)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return self.rows()

    def __getitem__(self, name: str) -> Any:
        """Return one column, as a NumPy array."""
        if name not in self.columns:
            raise KeyError(f"no column {name!r}; there are {', '.join(self.columns)}")
        import numpy as np

        index = self.columns.index(name)
        kind = self._fields[index].kind
        array = np.empty(len(self), {str: object, int: np.int64, float: np.float64}[kind])
        start = 0
        for column in (batch[index] for batch in self._rows):
            array[start : start + len(column)] = column.tolist() if kind is str else column
            start += len(column)
        return array

    def to_pandas(self) -> Any:
        """Return the rows as a pandas DataFrame."""
        pandas = _library("pandas")
        if find_spec("pyarrow"):
            return _library("pyarrow").table(self).to_pandas()
        return pandas.DataFrame({name: self[name] for name in self.columns})

    def to_polars(self) -> Any:
        """Return the rows as a Polars DataFrame."""
        polars = _library("polars")
        if find_spec("pyarrow"):
            return polars.DataFrame(self)
        columns = {
            field.name: [value for batch in self._rows for value in batch[index].tolist()]
            for index, field in enumerate(self._fields)
        }
        return polars.DataFrame(columns, {field.name: field.kind for field in self._fields})

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        from wordtally.outputs.arrow import pa, record_batch, schema_of

        schema = schema_of(self._fields)
        batches = (record_batch(batch, schema) for batch in self._rows)
        reader = pa.RecordBatchReader.from_batches(schema, batches)
        return reader.__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        from wordtally.outputs.arrow import schema_of

        return schema_of(self._fields).__arrow_c_schema__()

    def save(self, path: PathLike, **options: Any) -> None:
        """Write the rows. The extension, or `format=`, picks the format."""
        if not path:
            raise UsageError("save() needs a path")
        allowed = ("output", "format", *RESOURCE_OPTIONS)
        with open_job(make_options({**options, "output": path}, allowed)) as job:
            job.write(Result(self._fields, self._rows))
            job.finish()

    @cached_property
    def _preview(self) -> list[tuple[Any, ...]]:
        """The first rows, or those of each of the first groups."""
        if not has_groups(self._fields):
            return list(islice(self.rows(), PREVIEW_ROWS))
        first = GroupLeaders(PREVIEW_GROUPS, PREVIEW_ROWS, None)
        for batch in islice(self._rows, FIRST_BLOCKS):
            first.add(batch)
        return first.sharing(PREVIEW_ROWS)

    def __repr__(self) -> str:
        rows = [self.columns, *([*map(cell_text, row)] for row in self._preview)]
        columns = []
        for field, cells in zip(self._fields, zip(*rows, strict=True), strict=True):
            width = max(map(width_of, cells))
            justify = str.ljust if field.kind is str else str.rjust
            columns.append([justify(cell, width + len(cell) - width_of(cell)) for cell in cells])
        lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
        return "\n".join([*lines, f"[{counted(len(self), 'row')}]"])

    def _repr_html_(self) -> str:
        from html import escape

        head = "".join(f"<th>{name}</th>" for name in self.columns)
        rows = ("</td><td>".join(escape(cell_text(it)) for it in row) for row in self._preview)
        body = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
        # The classes keep a notebook from typesetting words that hold a dollar sign.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{head}</tr></thead>'
            f"<tbody>{body}</tbody></table><p>{counted(len(self), 'row')}</p>"
        )
