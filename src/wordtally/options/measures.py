"""Options that say what is counted of the tokens, and which rows are kept."""

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from wordtally.options.declaration import (
    PATH,
    Group,
    choice,
    flag,
    internal,
    option,
    refuse_any,
    switch,
)
from wordtally.options.phrases import PhraseList, parse_phrases
from wordtally.options.values import parse_count, parse_texts, whole_number

if TYPE_CHECKING:
    from wordtally.options import Options

MAX_NGRAM = 100
MAX_WINDOW = 100
LONG_NGRAM = 4  # from this length on, most n-grams of a corpus occur once
BREAKS = ("stop-words", "lines", "punctuation")
# These apply to a saved tally too.
ROW_OPTIONS = ("top", "min_count", "max_count", "per_million", "totals")
PAIR_MEASURES = ("break_at", "top", "min_count", "max_count")


def parse_ngram(value: Any) -> tuple[int, int]:
    parts = value.split("-") if isinstance(value, str) else value
    sizes = [whole_number(part) for part in (parts if isinstance(parts, Iterable) else [parts])]
    if len(sizes) not in (1, 2) or not sizes[0] <= sizes[-1] <= MAX_NGRAM:
        raise ValueError(f"give N or N-M, with N ≤ M ≤ {MAX_NGRAM}")
    return sizes[0], sizes[-1]


def parse_breaks(value: Any) -> tuple[str, ...]:
    names = {name for text in parse_texts(value) for name in text.split(",")}
    if names - {*BREAKS}:
        raise ValueError(f"choose from {', '.join(BREAKS)}")
    return tuple(sorted(names))


def parse_window(value: Any) -> int:
    if (window := whole_number(value)) > MAX_WINDOW:
        raise ValueError(f"give at most {MAX_WINDOW}")
    return window


class MeasureOptions(Group, title="measures"):
    ngram: tuple[int, int] = option(
        (1, 1),
        "N[-M]",
        "count runs of N tokens, or of N to M",
        parse_ngram,
        "int | str | tuple[int, int]",
    )
    break_at: tuple[str, ...] = option(
        (),
        "|".join(BREAKS),
        "n-grams and pairs do not cross these",
        parse_breaks,
        "str | Iterable[str]",
        adds=True,
        choices=BREAKS,
    )
    only: PhraseList | None = option(
        None,
        "FILE",
        "count only the phrases in FILE, one on each line, or in a tally",
        parse_phrases,
        f"{PATH} | Iterable[str]",
        role="reads",
    )
    only_ngrams: bool = internal(False)  # each line of the list stands for its n-grams
    only_hits: bool = internal(False)  # documents that hold no phrase are not needed
    doc_freq: bool = switch("add how many documents hold each word")
    per_document: bool = switch("count each document apart")
    tfidf: bool = switch("count each document apart, with TF-IDF weights")
    weighting: str = choice("sklearn", ["sklearn", "log10"], "the TF-IDF formula (sklearn)")
    per_million: bool = switch("add each count per million running words")
    top: int | None = option(None, "N", "keep only the N most frequent", parse_count, "int")
    min_count: int | None = option(
        None, "N", "keep only words seen N times or more", parse_count, "int"
    )
    max_count: int | None = option(
        None, "N", "keep only words seen N times or fewer", parse_count, "int"
    )
    totals: bool = switch("give only the number of tokens, and of distinct ones")

    @property
    def by_document(self) -> bool:
        """Whether mappers must number documents. For TF-IDF by group, they need not."""
        return self.per_document or (self.doc_freq and not self.tfidf)


class PairOptions(Group, title="pairs"):
    """For collocations only. A job is one of pairs if it has a window."""

    window: int | None = option(
        None, "N", "pair each word with the N after it (1)", parse_window, "int"
    )
    word: str | None = option(None, "WORD", "only the pairs that have this word on either side")


def pair_options(count_options: Iterable[str]) -> tuple[str, ...]:
    """Return the options of collocations, given those of count."""
    unfit = {*MeasureOptions.names, "shard", "id_field"} - {*PAIR_MEASURES}
    return (*(name for name in count_options if name not in unfit), *PairOptions.names)


def with_window(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that a user gave to collocations, with the default window."""
    return {**given, "window": 1 if given.get("window") is None else given["window"]}


def needs_only_repeats(options: "Options") -> bool:
    """Whether the n-grams that occur once are both many and of no use to the job."""
    needs_all = options.by or options.by_document or options.tfidf or options.plot
    is_sparse = options.ngram[0] >= LONG_NGRAM and (options.min_count or 0) > 1
    return is_sparse and not (needs_all or options.only)


def _refuse_conflicts(options: "Options", given: Collection[str]) -> None:
    by_rows, least, most = (
        options.per_document or options.tfidf,
        options.min_count,
        options.max_count,
    )
    has_neighbours = options.ngram[1] > 1 or options.window or options.only
    to_tally = (options.format or str(options.output).lower().rpartition(".")[2]) == "tally"
    refuse_any(
        (options.doc_freq and by_rows, "--doc-freq cannot go with --per-document or --tfidf"),
        ("weighting" in given and not options.tfidf, "--weighting needs --tfidf"),
        (options.shard and options.tfidf, "--tfidf needs every document, so not --shard"),
        (
            options.by is not None and options.per_document,
            "--by cannot go with --per-document; choose groups or documents",
        ),
        (
            options.by is not None and options.tfidf and options.id_field,
            "with --by, --tfidf weighs groups, so documents need no --id-field",
        ),
        (
            least is not None and most is not None and least > most,
            "--min-count is more than --max-count, so no word would be kept",
        ),
        (
            options.tokenizer == "document" and (options.ngram[1] > 1 or options.window),
            "--tokenizer document makes each document one token, so it has no n-grams or pairs",
        ),
        (
            options.break_at and not has_neighbours,
            "--break-at needs --ngram or --only, since single words cross nothing",
        ),
        (
            "stop-words" in options.break_at and "stop_words" not in given,
            "--break-at stop-words needs --stop-words",
        ),
        (
            to_tally and (options.totals or options.window or options.tfidf),
            "a .tally holds words and counts only; choose another format",
        ),
        *(
            (options.totals and name in given, f"--totals gives no words, so not {flag(name)}")
            for name in ("top", "doc_freq", "tfidf", "per_million")
            if getattr(options, name) is not False
        ),
    )


def settled(options: "Options", given: Collection[str]) -> "Options":
    _refuse_conflicts(options, given)
    only = options.only
    return options.replace(
        per_document=options.per_document or (options.tfidf and options.by is None),
        only=only.portable() if only and options.scheduler is not None else only,
        only_ngrams=only is not None and "ngram" in given,
        only_hits=only is not None and options.per_document and not options.totals,
    )


def recorded(options: "Options") -> dict[str, Any]:
    sees_documents = options.doc_freq or options.ngram[1] > 1 or options.only
    only = options.only and options.only.digest + ", as n-grams" * options.only_ngrams
    return {
        "ngram": list(options.ngram),
        "doc_freq": options.doc_freq,
        "documents": options.documents if sees_documents else None,
        "by": None if options.by is None else str(options.by),
        "only": only,
        "break_at": list(options.break_at),
    }
