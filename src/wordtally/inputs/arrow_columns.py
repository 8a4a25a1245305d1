"""Arrow columns as documents, with no Python object for a row."""

from collections.abc import Iterator
from typing import Any

from wordtally._native.parse.records import pack_arrow
from wordtally.errors import import_extra
from wordtally.inputs.frames import Documents
from wordtally.inputs.paths import EACH, Path, WrongShape

pa: Any = import_extra("pyarrow", "arrow")


def _is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _check_meaning(kind: Any, metadata: dict[bytes, bytes]) -> None:
    """Arrow would cast a duration or a pandas Period to the integer that stores it.

    An extension type whose library is not loaded is known only by its field's metadata.
    """
    name = getattr(kind, "extension_name", metadata.get(b"ARROW:extension:name", b"").decode())
    stored = getattr(kind, "storage_type", kind)
    if pa.types.is_duration(kind) or (name and pa.types.is_integer(stored)):
        raise WrongShape(f"holds {name or kind}, which is not text; convert it to strings")


def strings_at(array: Any, path: Path, metadata: dict[bytes, bytes] | None = None) -> Any:
    """The values at a path, as a binary array. A list's items are lines of one value."""
    _check_meaning(array.type, metadata or {})
    if pa.types.is_dictionary(array.type):
        values = strings_at(array.dictionary, path, metadata)
        return values.cast(pa.large_binary()).take(array.indices)
    if not path:
        # A view costs nothing, whereas a cast imports pyarrow.compute.
        if array.type in (pa.string(), pa.binary()):
            return array.view(pa.binary())
        if array.type in (pa.large_string(), pa.large_binary()):
            return array.view(pa.large_binary())
        if _is_list(array.type):
            raise WrongShape("holds a list; write [] after its name")
        if pa.types.is_nested(array.type):
            what = "an object" if pa.types.is_struct(array.type) else array.type
            raise WrongShape(f"holds {what}, which is not text")
        if pa.types.is_floating(array.type):  # NaN is a missing value
            array = pa.array(array.to_pylist(), array.type, from_pandas=True)
        if array.type in (pa.float64(), pa.uuid()):  # as JSON has them, and not as Arrow casts
            texts = [None if value is None else str(value) for value in array.to_pylist()]
            return pa.array(texts, pa.large_binary())
        if not any(word in str(array.type) for word in ("string", "binary")):
            array = array.cast(pa.large_string())
        return array.cast(pa.large_binary())
    if path[0] is EACH:
        if not _is_list(array.type):
            return strings_at(array, path[1:], metadata)
        import pyarrow.compute as pc

        lists = array.cast(pa.large_list(array.type.value_type))
        items = strings_at(lists.values, path[1:], array.type.value_field.metadata)
        items = items.cast(pa.large_binary())
        if len(items) == items.null_count > 0:
            return pa.nulls(len(array), pa.large_binary())
        lists = pa.LargeListArray.from_arrays(lists.offsets, items.fill_null(b""))
        joined = pc.binary_join(lists, pa.scalar(b"\n", pa.large_binary()))
        return pc.if_else(array.is_valid(), joined, None)
    if _is_list(array.type):
        raise WrongShape("goes through a list; write [] after the list's name")
    if not pa.types.is_struct(array.type) or array.type.get_field_index(path[0]) < 0:
        return pa.nulls(len(array), pa.large_binary())
    index = array.type.get_field_index(path[0])
    return strings_at(array.flatten()[index], path[1:], array.type.field(index).metadata)


def offered(kind: Any, prefix: str = "") -> Iterator[str]:
    """The paths that a schema or a type offers."""
    if isinstance(kind, pa.Schema | pa.StructType):
        for field in kind:
            yield from offered(field.type, f"{prefix}.{field.name}" if prefix else field.name)
    elif _is_list(kind):
        yield from offered(kind.value_type, prefix + "[]")
    else:
        yield prefix


def arrow_documents(strings: Any, exact: bool) -> Documents:
    """The documents in a binary array. A null is an empty one."""
    if strings.null_count:
        strings = strings.fill_null(b"")
    _, offsets, data = strings.buffers()
    width = 4 if strings.type == pa.binary() else 8
    offsets = offsets.slice(width * strings.offset)
    return Documents.of(pack_arrow(offsets, width, data or b"", len(strings), exact))


def column_documents(column: Any, step: int, exact: bool) -> Iterator[Documents]:
    """Slices of about `step` bytes. Their number of rows follows the size of the last slice."""
    if hasattr(column, "__arrow_c_array__"):
        chunks = [pa.array(column)]
    else:
        chunks = pa.chunked_array(column).chunks
    rows = 16
    for chunk in chunks:
        if pa.types.is_nested(chunk.type):
            raise TypeError(chunk.type)
        start = 0
        while start < len(chunk):
            documents = arrow_documents(strings_at(chunk.slice(start, rows), ()), exact)
            yield documents
            taken = min(rows, len(chunk) - start)
            start += taken
            rows = max(1, min(4 * rows, step * taken // (documents.end + 8 * taken)))
