"""The fields of records: which a job wants, and making documents of them."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from wordtally._native.parse.records import pack_strings
from wordtally.errors import InputError, UsageError
from wordtally.inputs.frames import Documents, Reading
from wordtally.inputs.notes import Notes
from wordtally.inputs.paths import (
    EACH,
    Choice,
    Path,
    Tree,
    divided,
    existing,
    list_of,
    offered_fields,
    parse_path,
)
from wordtally.options import Options
from wordtally.options.names import FILE, FOLDER, Test

Row = tuple[str | None, ...]  # a document's text, and then its value in each column


def text_fields(options: Options) -> tuple[str, ...]:
    """The fields that are the lines of a document."""
    return options.field or ("text",)


def column_fields(options: Options) -> list[str]:
    """The fields that --id-field, --by and --where need a column of."""
    naming = [options.id_field] if options.id_field and options.per_document else []
    asked = (field for field in options.asked_fields if field not in (FILE, FOLDER))
    return list(dict.fromkeys([*naming, *asked]))


class Fields:
    """Makes documents of decoded records. Tests on the items of lists are applied here."""

    def __init__(self, reading: Reading, notes: Notes) -> None:
        options, self.notes, self.exact = reading.options, notes, reading.exact
        self.options, self.present = options, notes.present
        self.texts, asked = text_fields(options), column_fields(options)
        lists: dict[Path, list[Test]] = {}
        for test in options.where:
            lists.setdefault(list_of(parse_path(test.field)), []).append(test)
        self.choices = [Choice(at, tests, self.present) for at, tests in lists.items() if at]
        chosen_by = {test.field for at, tests in lists.items() if at for test in tests}
        chosen_by -= {options.by and options.by.field, options.id_field}
        self.columns = [field for field in asked if field not in chosen_by]
        self.wanted = list(dict.fromkeys([*self.texts, *asked]))
        paths = {field: parse_path(field) for field in self.wanted}
        # A dotted name may also be one key, as in flattened logs.
        self.dotted = [field for field, path in paths.items() if path != (field,)]
        self.keys = list(dict.fromkeys(self.wanted + [p[0] for p in paths.values() if p and p[0]]))
        self.split_at = self._split_at()
        self._trees: dict[tuple[str, ...], list[Tree]] = {}

    def _split_at(self) -> Path:
        """The list whose items are documents of their own, since --by names a field of theirs."""
        by = self.options.by
        if not by or not (items := list_of(parse_path(by.field))):
            return ()
        is_shared = all(parse_path(field)[: len(items)] == items for field in self.texts)
        if not is_shared or items.count(EACH) > 1 or self.options.by_document:
            raise UsageError(
                f"--by {by.field} divides a record among the items of one list, so each --field"
                " must go through that list, and documents cannot be counted"
            )
        return items

    def _trees_for(self, whole_keys: tuple[str, ...]) -> list[Tree]:
        """The tree of the text, and then one for each column."""
        if whole_keys not in self._trees:
            trees = [
                Tree(
                    fields,
                    [(f,) if f in whole_keys else parse_path(f) for f in fields],
                    self.present,
                )
                for fields in [self.texts, *([field] for field in self.columns)]
            ]
            for choice in self.choices:
                if node := existing(trees[0].root, choice.items):
                    node.choice, choice.needs_all = choice, False
            self._trees[whole_keys] = trees
        return self._trees[whole_keys]

    def rows(self, record: dict[str, Any]) -> list[Row]:
        """A record's documents: one, none that passes, or one for each item that --by divides."""
        trees = self._trees_for(tuple(f for f in self.dotted if record.get(f) is not None))
        parts = divided(record, self.split_at) if self.split_at else [record]
        return [
            tuple([tree.joined(part) for tree in trees])
            for part in parts
            if all(c.keeps(part) for c in self.choices)
        ]

    def gathered(self, each: Sequence[list[Row] | None], sample: Iterable[Any]) -> Documents:
        """Documents from the rows of each record, or None for one that is left out."""
        rows = [row for found in each for row in found or ()]
        places = [place for place, found in enumerate(each) for _ in found or ()]
        texts, *columns = zip(*rows, strict=True) if rows else [()] * (1 + len(self.columns))
        documents = self.packed(texts, columns, sample)
        return documents._replace(places=places, records=len(each))

    def packed(self, texts: Any, columns: Sequence[Any], sample: Iterable[Any]) -> Documents:
        """Documents from these columns. `sample` is records, to list if a field is absent."""
        notes = self.notes
        if lacking := texts.count(None):
            notes.counters["lacking"] += lacking
        if not notes.offered and not notes.present.issuperset(self.wanted):
            notes.offered.update(f for record in islice(sample, 20) for f in offered_fields(record))
        packed = pack_strings(texts, 1 << 62, self.exact)
        return Documents.of(packed, dict(zip(self.columns, columns, strict=True)))

    def documents(self, records: Sequence[dict[str, Any]]) -> Documents:
        return self.gathered(list(map(self.rows, records)), records)


def check_fields(options: Options, notes: Notes) -> None:
    """Refuse a field that no record has."""
    # A small shard may, by chance, hold only records that lack it.
    if notes.counters["records"] - notes.counters["malformed"] <= (100 if options.shard else 0):
        return
    texts = text_fields(options)
    for field in (*texts, *column_fields(options)):
        # `m[].c` and `m[].c[].text` are two shapes of one field, and either will do.
        shapes = [f for f in texts if f.startswith(f"{field}[]") or field.startswith(f"{f}[]")]
        if notes.present.isdisjoint([field, *shapes]):
            flag = "--id-field" if field == options.id_field else "--by or --where"
            raise InputError(
                f"no record has the field {field!r}; the fields found are"
                f" {', '.join(sorted(notes.offered)[:30]) or 'none'}."
                f" Choose one with {'--field' if field in texts else flag}"
            )
