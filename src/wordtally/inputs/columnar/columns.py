"""Arrow columns as text, with no Python object for a row."""

from collections.abc import Iterator, Sequence
from typing import Any

from wordtally._native.parse.records import pack_arrow, pack_strings
from wordtally.errors import import_extra
from wordtally.inputs.frames import Documents
from wordtally.inputs.paths import EACH, Path, WrongShape

pa: Any = import_extra("pyarrow", "arrow")

VALUE_BYTES = 32  # in memory for each value, besides its text
LISTS = (
    *(pa.ListType, pa.LargeListType, pa.FixedSizeListType),
    *(pa.ListViewType, pa.LargeListViewType, pa.MapType),
)
Metadata = dict[bytes, bytes] | None


class Irregular(Exception):
    """A path does not simply follow a column's type, so each value must be looked at."""


def compute() -> Any:
    """Return pyarrow.compute, which is slow to import, and which plain strings do not need."""
    return import_extra("pyarrow.compute", "arrow")


def binary_of(texts: Sequence[str | None]) -> Any:
    """Return these strings as a binary array.

    pyarrow imports pandas, if it can, to convert any Python value. That takes 50 MB.
    """
    data, ends = pack_strings(texts, 1 << 62, True)
    valid = int("0" + "".join("0" if text is None else "1" for text in reversed(texts)), 2)
    buffers = (
        valid.to_bytes(len(texts) // 8 + 1, "little"),
        bytes(8) + pa.py_buffer(ends).to_pybytes(),
        data,
    )
    return pa.Array.from_buffers(pa.large_binary(), len(texts), [*map(pa.py_buffer, buffers)])


def is_list(kind: Any) -> bool:
    """Return whether a type is a list of any sort. A map is one, of keys and values."""
    return isinstance(kind, LISTS)


def items_of(lists: Any) -> tuple[Any, Any]:
    """Return the items of all the lists, and the length of each list, or null."""
    if pa.types.is_map(lists.type):
        lists = lists.view(pa.list_(lists.type.field(0)))
    return lists.flatten(), compute().list_value_length(lists)


def decoded(array: Any) -> Any:
    """Return an array with its own copy of each value, if its rows share them."""
    if pa.types.is_dictionary(array.type):
        values = array.dictionary
        is_view = pa.types.is_string_view(values.type) or pa.types.is_binary_view(values.type)
        return (values.cast(pa.large_binary()) if is_view else values).take(array.indices)
    return compute().run_end_decode(array) if pa.types.is_run_end_encoded(array.type) else array


def _check_meaning(kind: Any, metadata: Metadata) -> None:
    """Refuse a duration or a pandas Period, which Arrow would cast to the integer that stores it.

    An extension type whose library is not loaded is known only by its field's metadata.
    """
    named = (metadata or {}).get(b"ARROW:extension:name", b"").decode()
    name, stored = getattr(kind, "extension_name", named), getattr(kind, "storage_type", kind)
    if pa.types.is_duration(kind) or (name and pa.types.is_integer(stored)):
        raise WrongShape(f"holds {name or kind}, which is not text; convert it to strings")


def strings_of(array: Any, metadata: Metadata = None) -> Any:
    """Return values that are not nested as a binary array, spelled as JSON spells them."""
    _check_meaning(array.type, metadata)
    # A view costs nothing, whereas a cast imports pyarrow.compute.
    if array.type in (pa.string(), pa.binary()):
        return array.view(pa.binary())
    if array.type in (pa.large_string(), pa.large_binary()):
        return array.view(pa.large_binary())
    if pa.types.is_nested(array.type):
        raise WrongShape(f"holds {array.type}, which is not text")
    if pa.types.is_floating(array.type):  # NaN is a missing value
        array = array.cast(pa.float32()) if array.type == pa.float16() else array
        array = compute().if_else(compute().is_nan(array), pa.nulls(1, array.type)[0], array)
    if array.type in (pa.float64(), pa.uuid()):
        return binary_of([None if value is None else str(value) for value in array.to_pylist()])
    if not any(word in str(array.type) for word in ("string", "binary")):
        array = array.cast(pa.large_string())
    return array.cast(pa.large_binary())


def _line_end() -> Any:
    return binary_of(["\n"])[0]


def _lines_of_items(lists: Any, path: Path) -> Any:
    """Return the texts of each list's items as lines. A list whose items all lack one is null."""
    pc, (items, lengths) = compute(), items_of(lists)
    texts = strings_at(items, path, lists.type.field(0).metadata).cast(pa.large_binary())

    zero = pa.Array.from_buffers(pa.int64(), 1, [None, pa.py_buffer(bytes(8))])

    def running(counts: Any) -> Any:
        counts = counts.cast(pa.int64()).fill_null(zero[0])
        return pa.concat_arrays([zero, pc.cumulative_sum(counts)])

    offsets, has_text = running(lengths), lengths.is_valid()
    if texts.null_count:
        offsets, texts = running(texts.is_valid()).take(offsets), texts.drop_null()
        has_text = pc.or_(pc.equal(lengths, zero[0]), pc.greater(offsets[1:], offsets[:-1]))
    joined = pc.binary_join(pa.LargeListArray.from_arrays(offsets, texts), _line_end())
    return pc.if_else(has_text, joined, binary_of([None])[0])


def strings_at(array: Any, path: Path, metadata: Metadata = None) -> Any:
    """Return the values at a path as a binary array. A list's items are lines of one value."""
    array = decoded(array)
    if not path and not pa.types.is_nested(array.type):
        return strings_of(array, metadata)
    if path and path[0] is EACH and is_list(array.type):
        return _lines_of_items(array, path[1:])
    if path and path[0] is not EACH and pa.types.is_struct(array.type):
        index = array.type.get_field_index(path[0])
        if index >= 0:
            return strings_at(array.flatten()[index], path[1:], array.type.field(index).metadata)
    raise Irregular


def as_lines(columns: Sequence[Any]) -> Any:
    """Join the binary values of each row as lines, without those that are null."""
    joined = columns[0]
    for column in columns[1:]:
        pair = joined.cast(pa.large_binary()), column.cast(pa.large_binary())
        joined = compute().coalesce(compute().binary_join_element_wise(*pair, _line_end()), *pair)
    return joined


def expanded_size(array: Any) -> int:
    """Return about how many bytes an array takes once no value is shared."""
    kind, size = array.type, VALUE_BYTES * len(array)
    if pa.types.is_struct(kind):
        return size + sum(map(expanded_size, array.flatten()))
    if is_list(kind):
        return size + expanded_size(items_of(array)[0])
    if pa.types.is_dictionary(kind) and (lengths := value_lengths(array.dictionary)) is not None:
        return size + (lengths.take(array.indices).sum().as_py() or 0)
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
        return size + (value_lengths(array).sum().as_py() or 0)
    if pa.types.is_run_end_encoded(kind):
        values = array.values.slice(array.find_physical_offset(), array.find_physical_length())
        return size + len(array) * expanded_size(values)
    return int(size + array.nbytes)


def value_lengths(array: Any) -> Any:
    """Return the length of each string, or None for values of another type."""
    if pa.types.is_string_view(array.type) or pa.types.is_binary_view(array.type):
        # Each view is four numbers of 32 bits, of which the first is its length.
        views = memoryview(array.buffers()[1] or b"")[16 * array.offset :][: 16 * len(array)]
        lengths = pa.py_buffer(views.cast("i")[::4].tobytes())
        return pa.Array.from_buffers(pa.uint32(), len(array), [None, lengths])
    is_text = array.type in (pa.string(), pa.binary(), pa.large_string(), pa.large_binary())
    return compute().binary_length(array) if is_text else None


def slices(array: Any, step: int) -> Iterator[tuple[Any, int]]:
    """Cut an array into slices that expand to about `step` bytes, or one row, with their sizes."""
    size, rows = expanded_size(array), len(array)
    if size <= 2 * step or rows == 1:
        yield array, size
        return
    each = max(1, rows * step // size)
    for start in range(0, rows, each):
        yield from slices(array.slice(start, each), step)


def arrow_documents(strings: Any, exact: bool) -> Documents:
    """Return the documents in a binary array. A null is an empty one."""
    if strings.null_count:
        strings = strings.fill_null(binary_of([""]).cast(strings.type)[0])
    _, offsets, data = strings.buffers()
    width = 4 if strings.type == pa.binary() else 8
    offsets = offsets.slice(width * strings.offset)
    return Documents.of(pack_arrow(offsets, width, data or b"", len(strings), exact))


def column_documents(column: Any, step: int, exact: bool) -> Iterator[Documents]:
    """Yield a caller's column of strings as documents, about `step` bytes at a time."""
    if hasattr(column, "__arrow_c_array__"):
        chunks = [pa.array(column)]
    else:
        chunks = pa.chunked_array(column).chunks
    for chunk in filter(len, chunks):
        if pa.types.is_nested(chunk.type):
            raise TypeError(chunk.type)
        for part, _ in slices(chunk, step):
            yield arrow_documents(strings_of(decoded(part)), exact)
