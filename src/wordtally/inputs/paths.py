"""Paths within decoded JSON: `a.b` is nested, and `a[].b` goes through a list."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from wordtally.options.names import Test

EACH = None  # the step into every item of a list
Path = tuple[str | None, ...]


class WrongShape(ValueError):
    """A record holds a value that no given path fits."""


def parse_path(field: str) -> Path:
    path: Path = ()
    for part in field.split("."):
        name = part.replace("[]", "")
        path += (name,) * bool(name) + (EACH,) * part.count("[]")
    return path


def offered_fields(value: Any, prefix: str = "") -> Iterator[str]:
    """The paths that a record offers."""
    if isinstance(value, dict) and value and len(prefix) < 100:
        for name, inner in islice(value.items(), 50):
            yield from offered_fields(inner, f"{prefix}.{name}" if prefix else str(name))
    elif isinstance(value, list) and value and len(prefix) < 100:
        yield from offered_fields(value[0], prefix + "[]")
    elif prefix:
        yield prefix


class _Node:
    """Paths as a tree, so that each value is tried against all that could take it."""

    def __init__(self, first: int) -> None:
        self.first = first  # the index of the first field that passes here
        self.ending: list[int] = []  # the indexes of the fields that end here
        self.children: dict[str, _Node] = {}
        self.each: _Node | None = None
        self.choice: Choice | None = None  # among the items that come here

    def at(self, path: Path, index: int) -> "_Node":
        node = self
        for step in path:
            if step is EACH:
                node.each = node = node.each or _Node(index)
            else:
                node = node.children.setdefault(step, _Node(index))
        return node


class Tree:
    """Takes the texts at some paths, and adds the fields that it finds to `present`."""

    def __init__(self, fields: Sequence[str], paths: Iterable[Path], present: set[str]) -> None:
        self.fields, self.root, self.present = fields, _Node(0), present
        for index, path in enumerate(paths):
            self.root.at(path, index).ending.append(index)

    def texts(self, value: Any) -> list[str]:
        """All the texts at the paths, one field after another."""
        found: list[list[str]] = [[] for _ in self.fields]
        self._walk(self.root, value, found)
        return found[0] if len(found) == 1 else [text for texts in found for text in texts]

    def _walk(self, node: _Node, value: Any, found: list[list[str]]) -> None:
        if isinstance(value, dict) and node.children:
            for name, child in node.children.items():
                if name in value:
                    self._walk(child, value[name], found)
            if node.each:
                self._walk(node.each, value, found)
        elif node.ending and not isinstance(value, dict | list):
            for index in node.ending:
                self.present.add(self.fields[index])
                if value is not None and value == value:
                    found[index].append(value if isinstance(value, str) else str(value).lower())
        elif node.each:
            for item in value if isinstance(value, list) else [value]:
                if node.each.choice is None or node.each.choice.takes(item):
                    self._walk(node.each, item, found)
            if value == []:
                found[node.first].append("")
        elif value not in (None, "", [], {}) and value == value:
            raise WrongShape(f"the field {self.fields[node.first]!r} {_misfit(node, value)}")

    def joined(self, value: Any) -> str | None:
        texts = self.texts(value)
        return "\n".join(texts) if texts else None


def _misfit(node: _Node, value: Any) -> str:
    if isinstance(value, list):
        if node.ending:
            return "holds a list; write [] after its name to count the items"
        return "goes through a list; write [] after the list's name"
    if isinstance(value, dict):
        return f"holds an object; name one of its fields: {', '.join(map(str, islice(value, 20)))}"
    return (
        f"meets the value {str(value)[:30]!r} where it needs an object; to count such values too,"
        " add their path with another --field"
    )


def list_of(path: Path) -> Path:
    """The path to the items of the last list that a path goes through, or nothing."""
    return path[: len(path) - path[::-1].index(EACH)] if EACH in path else ()


class Choice:
    """The tests of --where on the items of one list."""

    def __init__(self, items: Path, tests: Sequence[Test], present: set[str]) -> None:
        from wordtally.inputs.conditions import condition

        self.items = items
        self.tests = [
            (Tree([test.field], [parse_path(test.field)[len(items) :]], present), condition(test))
            for test in tests
        ]
        # `tags[]!=spam` keeps a record none of whose tags is spam, unless the tags are the text.
        self.needs_all = all(test.operator.startswith("!") for test in tests)

    def takes(self, item: Any) -> bool:
        # A list, so that every field is looked at, and none is thought to be absent.
        return all([passes(tree.joined(item)) for tree, passes in self.tests])  # noqa: C419

    def keeps(self, record: Any) -> bool:
        return (all if self.needs_all else any)(map(self.takes, _values(record, self.items)))


def existing(node: _Node | None, path: Path) -> _Node | None:
    for step in path:
        node = node and (node.each if step is EACH else node.children.get(step))
    return node


def _values(value: Any, path: Path) -> Iterator[Any]:
    """Each value at a path."""
    if not path:
        yield value
    elif path[0] is EACH:
        for item in value if isinstance(value, list) else [value]:
            yield from _values(item, path[1:])
    elif isinstance(value, dict) and value.get(path[0]) is not None:
        yield from _values(value[path[0]], path[1:])


def divided(value: Any, path: Path) -> list[Any]:
    """Copies of a value, in each of which the list at the end of the path has one item."""
    if path[0] is EACH:
        return [[item] for item in value] if isinstance(value, list) and value else [value]
    if not isinstance(value, dict) or path[0] not in value:
        return [value]
    return [{**value, path[0]: inner} for inner in divided(value[path[0]], path[1:])]
