"""Batches as Arrow data, and Parquet files."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from wordtally._native.write.blocks import BlockWriter, decode_block
from wordtally.batches import Batch, Batches, Field
from wordtally.errors import import_extra
from wordtally.outputs.sink import Sink

pa: Any = import_extra("pyarrow", "arrow")

GROUP_BYTES = 6 << 20


def schema_of(fields: Sequence[Field]) -> Any:
    types = {str: pa.large_string(), int: pa.int64(), float: pa.float64()}
    return pa.schema([(field.name, types[field.kind]) for field in fields])


def record_batch(batch: Batch, schema: Any) -> Any:
    arrays = []
    for column, kind in zip(batch, schema.types, strict=True):
        buffers = column.packed() if kind == pa.large_string() else [column]
        arrays.append(pa.Array.from_buffers(kind, len(column), [None, *map(pa.py_buffer, buffers)]))
    return pa.RecordBatch.from_arrays(arrays, schema=schema)


def _even_batches(batches: Batches) -> Iterator[Batch]:
    """Cut anew, at rows that do not depend on how the work was divided."""
    ready: list[Batch] = []
    blocks = BlockWriter(lambda block, *_: ready.append(decode_block(block)))
    for batch in batches:
        blocks.add(batch)
        yield from ready
        ready.clear()
    blocks.flush()
    yield from ready


def _row_groups(batches: Batches, schema: Any) -> Iterator[Any]:
    group, held = [], 0
    for batch in _even_batches(batches):
        group.append(record_batch(batch, schema))
        held += group[-1].get_total_buffer_size()
        if held >= GROUP_BYTES:
            yield pa.Table.from_batches(group)
            group, held = [], 0
    if group:
        yield pa.Table.from_batches(group)


def write_parquet(
    write: Callable[[Any], object], fields: Sequence[Field], batches: Batches
) -> None:
    """Write the rows as Parquet. One row group is encoded while the next is gathered."""
    pq, schema, sink = import_extra("pyarrow.parquet", "arrow"), schema_of(fields), Sink(write)
    repeated = [field.name for field in fields if field.name != "word" and field.kind is not float]
    writer = pq.ParquetWriter(sink, schema, use_dictionary=repeated, write_page_checksum=True)
    with writer, sink.cut_off_on_error(), ThreadPoolExecutor(1) as encoder:
        last = encoder.submit(int)
        for group in _row_groups(batches, schema):
            last.result()
            last = encoder.submit(writer.write_table, group)
        last.result()
