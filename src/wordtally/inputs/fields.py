"""The path to a field: `a.b` is nested, and `a[].b` goes through a list."""

from collections.abc import Iterable
from typing import Any

from wordtally._native.core.columns import Text
from wordtally._native.parse.records import pack_strings
from wordtally.display import path_text
from wordtally.inputs.blocks import Block, Reading
from wordtally.inputs.sources import Source

EACH = None  # the step into every item of a list
Path = list[str | None]


class WrongShape(ValueError):
    """A field holds something that is not text. The message completes "the field …"."""


def parse_path(field: str) -> Path:
    path: Path = []
    for part in field.split("."):
        name = part.replace("[]", "")
        path += [name] * bool(name) + [EACH] * part.count("[]")
    return path


def extract(value: Any, path: Path) -> str | None:
    """The text at a path in decoded JSON, or None. A list's items are lines of one document."""
    for depth, step in enumerate(path):
        if step is EACH:
            items = value if isinstance(value, list) else [value]
            found = [extract(item, path[depth + 1 :]) for item in items]
            texts = [text for text in found if text is not None]
            return "\n".join(texts) if texts or not items else None
        if isinstance(value, list):
            raise WrongShape("goes through a list; write [] after the list's name")
        value = value.get(step) if isinstance(value, dict) else None
    if isinstance(value, dict):
        raise WrongShape(f"holds an object; name one of its fields: {', '.join(list(value)[:20])}")
    if isinstance(value, list):
        raise WrongShape("holds a list; write [] after its name to count the items")
    return value if value is None or isinstance(value, str) else str(value).lower()


def field_names(value: Any, prefix: str = "") -> Iterable[str]:
    """The paths that a record offers."""
    if isinstance(value, dict) and value and len(prefix) < 100:
        for name, inner in list(value.items())[:50]:
            yield from field_names(inner, f"{prefix}.{name}" if prefix else name)
    elif isinstance(value, list) and value and len(prefix) < 100:
        yield from field_names(value[0], prefix + "[]")
    else:
        yield prefix


def name_prefix(source: Source) -> str:
    """What comes before the number in a record's default name."""
    return f"{path_text(source.name)}:" if source.name else ""


def document_names(source: Source, numbers: Iterable[int], ids: Iterable[str | None]) -> Text:
    prefix = name_prefix(source)
    return Text.of(
        (f"{prefix}{number}" if name is None else name).encode(errors="backslashreplace")
        for number, name in zip(numbers, ids, strict=True)
    )


def packed(block: Block, texts: Iterable[str | None], names: Text | None) -> Block:
    """The block with these documents as its text."""
    data, ends = pack_strings(texts, 1 << 62)
    size = ends[len(ends) - 1] if len(ends) else 0
    return block._replace(data=data, start=0, end=size, ends=ends, names=names)


def wanted_fields(reading: Reading) -> list[str]:
    """The text's field and, if documents are named by one, that too."""
    options = reading.options
    naming = [options.id_field] if options.id_field and options.per_document else []
    return [options.field or "text", *naming]
