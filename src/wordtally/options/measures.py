"""Options that say what is counted of the tokens, and which rows are kept."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

from wordtally.options.declaration import Group, choice, option, refuse_any, switch
from wordtally.options.values import parse_count, whole_number

if TYPE_CHECKING:
    from wordtally.options import Options

MAX_NGRAM = 100
ROW_OPTIONS = ("top", "min_count", "per_million")  # these apply to a saved tally too


def parse_ngram(value: Any) -> tuple[int, int]:
    parts = value.split("-") if isinstance(value, str) else value
    sizes = [whole_number(part) for part in (parts if isinstance(parts, Iterable) else [parts])]
    if len(sizes) not in (1, 2) or not sizes[0] <= sizes[-1] <= MAX_NGRAM:
        raise ValueError(f"give N or N-M, with N ≤ M ≤ {MAX_NGRAM}")
    return sizes[0], sizes[-1]


class MeasureOptions(Group, title="measures"):
    ngram: tuple[int, int] = option(
        (1, 1),
        "N[-M]",
        "count runs of N tokens, or of N to M",
        parse_ngram,
        "int | str | tuple[int, int]",
    )
    doc_freq: bool = switch("add how many documents hold each word")
    per_document: bool = switch("count each document apart")
    tfidf: bool = switch("count each document apart, with TF-IDF weights")
    weighting: str = choice("sklearn", ["sklearn", "log10"], "the TF-IDF formula (sklearn)")
    per_million: bool = switch("add each count per million tokens")
    top: int | None = option(None, "N", "keep only the N most frequent", parse_count, "int")
    min_count: int | None = option(
        None, "N", "keep only words seen N times or more", parse_count, "int"
    )

    @property
    def by_document(self) -> bool:
        """Whether mappers must tell documents apart."""
        return self.per_document or self.doc_freq


class PairOptions(Group, title="pairs"):
    """For collocations only."""


def settled(options: "Options", given: Collection[str]) -> "Options":
    by_rows = options.per_document or options.tfidf
    refuse_any(
        (options.doc_freq and by_rows, "--doc-freq cannot go with --per-document or --tfidf"),
        ("weighting" in given and not options.tfidf, "--weighting needs --tfidf"),
        (options.shard and options.tfidf, "--tfidf needs every document, so not --shard"),
    )
    return options.replace(per_document=by_rows)


def recorded(options: "Options") -> dict[str, Any]:
    return {
        "ngram": list(options.ngram),
        "doc_freq": options.doc_freq,
        "documents": options.documents if options.doc_freq or options.ngram[1] > 1 else None,
    }
