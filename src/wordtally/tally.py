"""Tally: word counts as a read-only mapping, kept in the .tally format."""

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from functools import cached_property
from typing import Any, TypeVar, overload

from wordtally.batches import Field, python_rows
from wordtally.engine.counts import Counts, open_counts
from wordtally.errors import UsageError
from wordtally.jobs.job import open_job
from wordtally.options import OUTPUT_OPTIONS, RESOURCE_OPTIONS, Options, make_options
from wordtally.storage.held import SHAREABLE, Held
from wordtally.storage.lookup import Lookup
from wordtally.table import PREVIEW_ROWS, PathLike, Rows, Table

T = TypeVar("T")


class WordTable(Table):
    """A row for each word. It is kept in word order, and sorted by count when first read."""

    def __init__(
        self, held: Held, name: str, defaults: dict[str, Any], stats: dict[str, Any]
    ) -> None:
        self._held, self._name, self._defaults, self.stats = held, name, defaults, stats
        self._counts: Counts = open_counts(held.blob(), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordTable, (self._held, self._name, self._defaults, self.stats)

    def _options(self, given: Mapping[str, Any]) -> Options:
        return make_options({**self._defaults, **given}, OUTPUT_OPTIONS + RESOURCE_OPTIONS)

    def _sorted(self, **given: Any) -> Rows:
        with open_job(self._options(given), in_process=not SHAREABLE) as job:
            return Rows(job.rows(self._counts), job.options.scratch)

    @cached_property
    def _rows(self) -> Rows:
        return self._sorted()

    @property
    def _fields(self) -> tuple[Field, ...]:
        return self._counts.fields(self._options({}))

    def __len__(self) -> int:
        return self._counts.runs[0].rows

    def _preview(self) -> list[tuple[Any, ...]]:
        if self._defaults.get("sort") == "word":
            return super()._preview()
        return list(python_rows(self._sorted(top=PREVIEW_ROWS)))

    def save(self, path: PathLike, **options: Any) -> None:
        """Write the rows. The extension picks the format, and the output options apply."""
        if not path:
            raise UsageError("save() needs a path")
        as_tally = options.get("format", "tally") == "tally" and str(path).endswith(".tally")
        given = {**({"per_million": False} if as_tally else {}), **options, "output": path}
        with open_job(self._options(given), in_process=not SHAREABLE) as job:
            job.write(self._counts)
            job.finish()


class _Items(ItemsView[str, int]):
    _mapping: "Tally"

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return self._mapping.table.rows()

    def __contains__(self, item: Any) -> bool:
        return item[0] in self._mapping and self._mapping[item[0]] == item[1]


class _Values(ValuesView[int]):
    _mapping: "Tally"

    def __iter__(self) -> Iterator[int]:
        return (count for batch in self._mapping.table._rows for count in batch[1].tolist())

    def __contains__(self, value: object) -> bool:
        return any(count == value for count in self)


class Tally(Mapping[str, int]):
    """Words and their counts. A missing word gives 0. Iteration follows the `sort` option."""

    def __init__(self, table: WordTable) -> None:
        self.table = table

    def __reduce__(self) -> tuple[Any, ...]:
        return Tally, (self.table,)

    @property
    def stats(self) -> dict[str, Any]:
        """What --stats reports."""
        return self.table.stats

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.table._counts.runs[0], 1)

    @overload
    def get(self, word: str, /) -> int | None: ...
    @overload
    def get(self, word: str, /, default: int | T) -> int | T: ...
    def get(self, word: str, /, default: Any = None) -> Any:
        if not isinstance(word, str):
            return default
        found = self._lookup.find(word.encode(errors="surrogatepass"))
        return default if found is None else found[0]

    def __getitem__(self, word: str) -> int:
        return self.get(word, 0)

    def __contains__(self, word: Any) -> bool:
        return self.get(word) is not None

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[str]:
        return (word for batch in self.table._rows for word in batch[0].tolist())

    def items(self) -> ItemsView[str, int]:
        return _Items(self)

    def values(self) -> ValuesView[int]:
        return _Values(self)

    def total(self) -> int:
        """The sum of the counts."""
        return self.table._counts.runs[0].total

    def most_common(self, n: int | None = None) -> list[tuple[str, int]]:
        """Most frequent first, with ties in the byte order of the words."""
        return list(python_rows(self.table._sorted(sort="count", top=n and max(n, 0))))

    def to_dict(self) -> dict[str, int]:
        return dict(self.items())

    def to_numpy(self) -> tuple[Any, Any]:
        """(words, counts)"""
        return self.table["word"], self.table["count"]

    def save(self, path: PathLike, **options: Any) -> None:
        """Write the counts. The extension picks the format, and the output options apply."""
        self.table.save(path, **options)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        leaders = ", ".join(f"{word[:40]!r}: {count}" for word, count in self.most_common(5))
        more = ", …" if len(self) > 5 else ""
        return f"<Tally of {len(self):,} words, {self.total():,} in all: {{{leaders}{more}}}>"

    def _repr_html_(self) -> str:
        return self.table._repr_html_()
