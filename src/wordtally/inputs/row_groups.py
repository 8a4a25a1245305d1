"""Reading the row groups of a Parquet file."""

from collections.abc import Iterator
from typing import Any

from wordtally.errors import Error, InputError, ResourceError, import_extra, reason
from wordtally.inputs.arrow_columns import arrow_documents, offered, pa, strings_at
from wordtally.inputs.fields import column_fields, text_fields
from wordtally.inputs.frames import RECORD_STEP, Documents, Piece, Reading
from wordtally.inputs.notes import Notes
from wordtally.inputs.paths import Path, WrongShape, parse_path
from wordtally.inputs.sources import Opened, Source
from wordtally.storage.files import is_url, open_file

pq: Any = import_extra("pyarrow.parquet", "arrow")


def _open(location: str) -> Any:
    return open_file(location, cache_type="none") if is_url(location) else pa.OSFile(location)


def parquet_documents(
    piece: Piece, reading: Reading, notes: Notes
) -> Iterator[tuple[int, Documents]]:
    source, start, end = piece
    if source.size is None or source.codec:
        raise InputError(f"{source.label}: Parquet must be a file, not piped or compressed again")
    with Opened(source):
        try:
            with _open(source.location) as handle:
                file = pq.ParquetFile(
                    handle, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
                )
                groups, before = file.num_row_groups, 0
                for index in range(groups):
                    if start <= index * source.size // groups < end:
                        yield from _group_documents(source, file, index, before, reading, notes)
                    before += file.metadata.row_group(index).num_rows
        except (Error, MemoryError):
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            raise InputError(f"{source.name}: cannot read it as Parquet: {reason(error)}") from None


def _leaves(file: Any, field: str) -> tuple[Path, list[str]]:
    """A field's path, and the Parquet columns that hold it."""
    if field in file.schema_arrow.names:
        return (field,), [field]
    path = parse_path(field)
    top = [str(path[0])] if path and path[0] in file.schema_arrow.names else []
    is_leaf = field in offered(file.schema_arrow) and "[]" not in field
    return path, [field] if is_leaf else top


def _group_documents(
    source: Source, file: Any, index: int, before: int, reading: Reading, notes: Notes
) -> Iterator[tuple[int, Documents]]:
    fields = [text_fields(reading.options)[0], *column_fields(reading.options)]
    paths, columns = zip(*(_leaves(file, field) for field in fields), strict=True)
    wanted = sorted({name for names in columns for name in names})
    for name in (path[0] for path in paths if path):
        if (copies := file.schema_arrow.names.count(name)) > 1:
            raise InputError(f"{source.name}: {copies} columns are named {name!r}")
    group = file.metadata.row_group(index)
    stored = sum(
        column.total_uncompressed_size
        for column in map(group.column, range(group.num_columns))
        if any(f"{column.path_in_schema}.".startswith(f"{name}.") for name in wanted)
    )
    rows = max(1, min(4 * RECORD_STEP * group.num_rows // max(stored, 1), 16384))
    baseline = pa.total_allocated_bytes()
    for batch in file.iter_batches(rows, [index], wanted, use_threads=False):
        if not batch.num_rows:
            continue
        if (used := pa.total_allocated_bytes() - baseline) > reading.spare:
            raise ResourceError(
                f"{source.name}: row group {index} takes {used >> 20} MiB to read;"
                f" use -j 1 --memory {(4 * used >> 20) + 192}M, or more"
            )
        values = []
        for field, path in zip(fields, paths, strict=True):
            if path and path[0] in batch.schema.names:
                metadata = batch.schema.field(path[0]).metadata
                try:
                    values.append(strings_at(batch.column(path[0]), path[1:], metadata))
                except WrongShape as error:
                    raise InputError(f"{source.name}: the field {field!r} {error}") from None
            else:
                values.append(pa.nulls(batch.num_rows, pa.large_binary()))
        notes.counters["lacking"] += values[0].null_count
        notes.offered.update(offered(file.schema_arrow))
        notes.present.update(
            f
            for f, v in zip(fields, values, strict=True)
            if f in notes.offered or v.null_count < len(v)
        )
        found = {
            field: [
                None if it is None else it.decode(errors="backslashreplace")
                for it in column.to_pylist()
            ]
            for field, column in zip(fields[1:], values[1:], strict=True)
        }
        yield before, arrow_documents(values[0], reading.exact)._replace(columns=found)
        before += batch.num_rows
