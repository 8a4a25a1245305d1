"""Table: any result with more columns than a word and its count."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from wordtally.batches import Batch, Field, python_rows
from wordtally.display import cell_text
from wordtally.errors import UsageError
from wordtally.jobs.job import open_job
from wordtally.options import RESOURCE_OPTIONS, make_options
from wordtally.outputs.forms import AsRuns
from wordtally.outputs.lines import Layout
from wordtally.outputs.writer import Result
from wordtally.storage.held import Held
from wordtally.storage.runs import Run, RunWriter, read_run

PREVIEW_ROWS = 20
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
        return [field.name for field in self._fields]

    def __len__(self) -> int:
        return self._rows.run.rows

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return python_rows(self._rows)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return self.rows()

    def __getitem__(self, name: str) -> Any:
        """One column, as a NumPy array."""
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

    def _preview(self) -> list[tuple[Any, ...]]:
        return list(islice(self.rows(), PREVIEW_ROWS))

    def _cells(self, show: Callable[[str], str]) -> list[list[str]]:
        return [[show(cell_text(value)) for value in row] for row in self._preview()]

    def __repr__(self) -> str:
        rows = [self.columns, *self._cells(str)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, f"[{len(self):,} rows]"])

    def _repr_html_(self) -> str:
        from html import escape

        head = "".join(f"<th>{name}</th>" for name in self.columns)
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in self._cells(escape))
        # The classes keep a notebook from typesetting words that hold a dollar sign.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{head}</tr></thead>'
            f"<tbody>{body}</tbody></table><p>{len(self):,} rows</p>"
        )
