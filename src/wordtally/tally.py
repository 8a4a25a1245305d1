"""Tally: word counts as a read-only mapping, kept in the .tally format."""

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from functools import cached_property
from typing import Any, TypeVar, overload

from wordtally.analysis.preview import can_scan, distinct_rows, preview_of
from wordtally.batches import Field, python_rows
from wordtally.display import counted
from wordtally.engine.counts import Counts, open_counts
from wordtally.engine.lists import listed_facts, write_listed
from wordtally.errors import UsageError
from wordtally.jobs.job import open_job
from wordtally.options import OUTPUT_OPTIONS, RESOURCE_OPTIONS, Options, make_options
from wordtally.storage.held import Held
from wordtally.storage.lookup import Lookup
from wordtally.storage.runs import RunWriter
from wordtally.table import PathLike, Rows, Table, hold_result

T = TypeVar("T")
SHOWN_WORDS, SHOWN_LENGTH = 5, 40  # by repr


class WordTable(Table):
    """A row for each word, or each word of each group. It is sorted by count when first read."""

    def __init__(
        self, held: Held, name: str, defaults: dict[str, Any], stats: dict[str, Any]
    ) -> None:
        self._held, self._name, self._defaults, self.stats = held, name, defaults, stats
        self._counts: Counts = open_counts(held.blob(), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordTable, (self._held, self._name, self._defaults, self.stats)

    @property
    def settings(self) -> dict[str, Any]:
        """How the words were counted, as a .tally file records it."""
        return dict(self._counts.facts.settings)

    def _options(self, given: Mapping[str, Any]) -> Options:
        return make_options({**self._defaults, **given}, OUTPUT_OPTIONS + RESOURCE_OPTIONS)

    def _sorted(self, **given: Any) -> Rows:
        with open_job(self._options(given)) as job:
            return Rows(job.rows(self._counts), job.options.scratch)

    @cached_property
    def _rows(self) -> Rows:
        return self._sorted()

    @property
    def _fields(self) -> tuple[Field, ...]:
        return self._counts.fields(self._options({}))

    @cached_property
    def _length(self) -> int:
        return distinct_rows(self._counts)

    def __len__(self) -> int:
        return self._length

    @cached_property
    def _preview(self) -> list[tuple[Any, ...]]:
        sort = self._options({}).sort if can_scan(self._counts) else "word"
        few = preview_of(self._counts, by_count=sort == "count")
        with open_job(self._options({"sort": sort, "jobs": 1})) as job:
            return list(python_rows(job.rows(few).rows(None)))

    def save(self, path: PathLike, **options: Any) -> None:
        """Write the rows. The extension picks the format, and the output options apply."""
        if not path:
            raise UsageError("save() needs a path")
        as_tally = options.get("format", "tally") == "tally" and str(path).endswith(".tally")
        given = {**({"per_million": False} if as_tally else {}), **options, "output": path}
        with open_job(self._options(given)) as job:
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


def _clipped(word: str) -> str:
    half = SHOWN_LENGTH // 2
    return word if len(word) <= SHOWN_LENGTH else f"{word[:half]}…{word[-half:]}"


def _listed(counts: Mapping[str, int]) -> WordTable:
    """Return a table of the counts in a mapping, which can go with any other tally."""
    held = Held()
    if isinstance(counts, Tally):
        writer = RunWriter(held.write, listed_facts(counts.total()).header())
        writer.append(counts.table._counts.runs[0])
        writer.finish(held.blob)
    elif hasattr(counts, "items"):
        write_listed(held.write, counts.items())
    else:
        raise UsageError("Tally takes a mapping from words to counts; count_texts counts strings")
    return WordTable(held, "the tally", {}, {})


class Tally(Mapping[str, int]):
    """Words and their counts. A missing word gives 0. Iteration follows the `sort` option.

    `Tally({"to": 2, "be": 1})` makes one from any mapping, and takes its words as they are.
    """

    def __init__(self, counts: Mapping[str, int] | WordTable | None = None, /) -> None:
        given = {} if counts is None else counts
        self.table = given if isinstance(given, WordTable) else _listed(given)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tally, (self.table,)

    @property
    def stats(self) -> dict[str, Any]:
        """What --stats reports."""
        return self.table.stats

    @property
    def settings(self) -> dict[str, Any]:
        """How the words were counted, as a .tally file records it."""
        return self.table.settings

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

    def _combine(self, other: object, subtract: bool, reverse: bool = False) -> "Tally":
        if not isinstance(other, Mapping):
            return NotImplemented  # type: ignore[no-any-return]
        from wordtally.engine.arithmetic import positive_part

        tables = [self.table, (other if isinstance(other, Tally) else Tally(other)).table]
        a, b = (table._counts for table in (reversed(tables) if reverse else tables))
        options = self.table._options({})
        held = Held(options.scratch)
        with open_job(options) as job:
            rows = job.rows(positive_part(job.driver, a, b, subtract), sort="word")
            hold_result(held, rows, as_tally=True)
            return Tally(WordTable(held, "the tally", self.table._defaults, job.finish().stats))

    def __add__(self, other: Mapping[str, int]) -> "Tally":
        """Add the counts. As on a Counter, only those above zero stay."""
        return self._combine(other, subtract=False)

    def __radd__(self, other: Mapping[str, int]) -> "Tally":
        return self._combine(other, subtract=False, reverse=True)

    def __sub__(self, other: Mapping[str, int]) -> "Tally":
        """Subtract the counts. As on a Counter, only those above zero stay."""
        return self._combine(other, subtract=True)

    def __rsub__(self, other: Mapping[str, int]) -> "Tally":
        return self._combine(other, subtract=True, reverse=True)

    def total(self) -> int:
        """Return the sum of the counts."""
        return self.table._counts.runs[0].total

    def most_common(self, n: int | None = None) -> list[tuple[str, int]]:
        """Return the most frequent words and their counts. Ties are in byte order."""
        return list(python_rows(self.table._sorted(sort="count", top=n and max(n, 0))))

    def to_dict(self) -> dict[str, int]:
        """Return the counts as a dict."""
        return dict(self.items())

    def to_numpy(self) -> tuple[Any, Any]:
        """Return the words and the counts, as two NumPy arrays."""
        return self.table["word"], self.table["count"]

    def to_pandas(self) -> Any:
        """Return a pandas DataFrame with the columns word and count."""
        return self.table.to_pandas()

    def to_polars(self) -> Any:
        """Return a Polars DataFrame with the columns word and count."""
        return self.table.to_polars()

    def save(self, path: PathLike, **options: Any) -> None:
        """Write the counts. The extension picks the format, and the output options apply."""
        self.table.save(path, **options)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        rows = self.table._preview[:SHOWN_WORDS]
        pairs = [f"{_clipped(word)!r}: {count}" for word, count in rows]
        pairs += ["…"] * (len(self) > len(rows))
        size = f"{counted(len(self), 'word')}, {self.total():,} in all"
        return f"<Tally of {size}: {{{', '.join(pairs)}}}>"

    def _repr_html_(self) -> str:
        return self.table._repr_html_()
