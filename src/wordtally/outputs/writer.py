"""Choosing a format, and writing a result in it."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.batches import Field
from wordtally.compression import split_extensions
from wordtally.errors import UsageError, require_extra
from wordtally.options import Options
from wordtally.outputs.lines import layout_for
from wordtally.storage.blobs import Blob
from wordtally.storage.runs import RunWriter

EXTENSIONS = {
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".tally": "tally",
    ".xlsx": "xlsx",
}
BINARY_FORMATS = ("parquet", "tally", "xlsx")


class Result(NamedTuple):
    fields: tuple[Field, ...]
    rows: Callable[[Any], Iterator[Any]]  # in a Form; only the rows of a job come as runs
    header: Callable[[], bytes] | None = None  # if it can be a .tally


def output_format(options: Options) -> tuple[str, str | None]:
    """Return the format and the codec, or refuse those that cannot be written."""
    extension, codec = split_extensions(options.output or "")
    format = options.format or EXTENSIONS.get(extension, "tsv")
    if codec and format in BINARY_FORMATS:
        raise UsageError(f"{options.output}: only tsv, csv and jsonl can be compressed")
    if format == "tally" and (options.per_document or options.per_million):
        raise UsageError(
            "a .tally holds words and counts only; --per-document, --tfidf and --per-million"
            " need another format"
        )
    if format == "parquet":
        require_extra("pyarrow", "arrow")
    return format, codec


def _write_tally(write: Callable[[Any], object], result: Result) -> None:
    """Write a tally. Its blocks are cut anew, so that its bytes do not depend on the reducers."""
    if result.header is None:
        raise UsageError("a .tally holds words and counts only; choose another format")
    writer = RunWriter(write, result.header())
    for batch in result.rows(None):
        writer.add(batch)
    writer.finish(lambda: Blob("", 0))


def write_result(
    write: Callable[[Any], object], result: Result, options: Options, threads: int
) -> None:
    format, codec = output_format(options)
    if format == "tally":
        _write_tally(write, result)
    elif format == "parquet":
        from wordtally.outputs.arrow import write_parquet

        write_parquet(write, result.fields, result.rows(None))
    elif format == "xlsx":
        from wordtally.outputs.xlsx import write_xlsx

        write_xlsx(write, result.fields, result.rows(None))
    else:
        layout = layout_for(format, result.fields)
        chunks: Iterator[Any] = chain([layout.header], result.rows(layout))
        if codec:
            from wordtally.outputs.compress import compressed

            chunks = compressed(chunks, codec, threads)
        for chunk in chunks:
            write(chunk)
