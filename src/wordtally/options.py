"""The settings of a job: checked once, then frozen and passed whole."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from wordtally import values
from wordtally._native.refine import nfc
from wordtally.errors import UsageError

HADOOP_TOKENIZERS = ("hadoop", "hadoop-boundary")
CHOICES = {
    "input_format": ("text", "jsonl", "parquet", "csv"),
    "documents": ("files", "lines"),
    "errors": ("strict", "replace", "skip"),
    "weighting": ("sklearn", "log10"),
    "format": ("tsv", "csv", "jsonl", "parquet", "tally"),
    "sort": ("count", "word"),
}


class Options(NamedTuple):
    """A named tuple, since importing dataclasses takes as long as counting a small file."""

    files_from: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    input_format: str | None = None
    field: str | None = None
    delimiter: str | None = None
    literal_quotes: bool = False
    id_field: str | None = None
    documents: str = "files"
    encoding: str = "utf-8"
    errors: str = "strict"

    tokenizer: str | Callable[[str], Any] = "whitespace"
    pairs: bool = False  # the tokenizer is map_reduce's mapper
    pattern: str | None = None
    pattern_flags: int = 0
    lower: bool = False
    stop_words: tuple[str, ...] = ()
    ngram: tuple[int, int] = (1, 1)

    doc_freq: bool = False
    per_document: bool = False
    tfidf: bool = False
    weighting: str = "sklearn"
    per_million: bool = False

    output: str | None = None
    format: str | None = None
    sort: str = "count"
    top: int | None = None
    min_count: int | None = None
    plot: str | None = None
    stats: str | None = None
    quiet: bool = False

    jobs: int | None = None
    memory: int | None = None
    scratch: str | None = None
    split_size: int | None = None
    resume: bool = False
    scheduler: Any = None
    shard: tuple[int, int] | None = None
    progress: bool | Callable[[Any], object] = False

    @property
    def by_document(self) -> bool:
        """Whether mappers must tell documents apart."""
        return self.per_document or self.doc_freq

    @property
    def verbatim(self) -> bool:
        """Whether text is taken as Hadoop takes it: not normalized, and with NUL as any byte."""
        return self.tokenizer in HADOOP_TOKENIZERS


FILE_OPTIONS = (*Options._fields[: Options._fields.index("errors")], "resume", "shard")
OUTPUT_OPTIONS = ("output", "format", "sort", "top", "min_count", "per_million", "plot")
RESOURCE_OPTIONS = ("jobs", "memory", "scratch", "progress", "quiet", "stats")
COUNT_OPTIONS = tuple(name for name in Options._fields if name not in ("pairs", "pattern_flags"))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def make_options(given: Mapping[str, Any], allowed: Collection[str] = COUNT_OPTIONS) -> Options:
    """Check what a user gave. None stands for the default."""
    checked: dict[str, Any] = {}
    for name, value in given.items():
        if name not in allowed:
            raise UsageError(f"there is no option {name!r} here; choose from {', '.join(allowed)}")
        if value is None:
            continue
        try:
            checked[name] = _choice(name, value) if name in CHOICES else _PARSERS[name](value)
        except (TypeError, ValueError, LookupError, OverflowError) as error:
            if isinstance(error, UsageError):
                raise
            raise UsageError(f"{flag(name)} cannot be {value!r}: {error}") from None
    if "pattern" in checked:
        checked["pattern"], checked["pattern_flags"] = checked["pattern"]
    if "stop_words" in checked:
        words = (as_counted(word, checked) for word in checked["stop_words"])
        checked["stop_words"] = tuple(sorted(set(_stop_tokens(words, checked)) - {""}))
    options = Options(**checked)
    _check_together(options, checked)
    return options._replace(per_document=options.per_document or options.tfidf)


def as_counted(word: str, settings: Mapping[str, Any]) -> str:
    """A word that a user gives, in the form that a count with these settings would hold."""
    word = nfc(word.replace("\ufeff", ""))
    word = nfc(word.lower()) if settings.get("lower") else word
    return word.replace("’", "'") if settings.get("tokenizer") == "words" else word


def _stop_tokens(entries: Iterable[str], checked: Mapping[str, Any]) -> Iterable[str]:
    """An entry of several words stands for each of them, unless a token can hold blanks."""
    if checked.get("tokenizer") == "line":
        return entries
    if "pattern" in checked or callable(checked.get("tokenizer")):
        return (form for entry in entries for form in (entry, entry.strip()))
    return (word for entry in entries for word in entry.split())


def _check_together(options: Options, given: Collection[str]) -> None:
    by_rows = options.per_document or options.tfidf
    for wrong, message in [
        (
            options.pattern is not None and options.tokenizer != "whitespace",
            "--pattern and --tokenizer cannot go together",
        ),
        (options.doc_freq and by_rows, "--doc-freq cannot go with --per-document or --tfidf"),
        ("weighting" in given and not options.tfidf, "--weighting needs --tfidf"),
        (options.plot and by_rows, "--plot cannot go with --per-document or --tfidf"),
        (options.shard and options.tfidf, "--tfidf needs every document, so not --shard"),
        (
            options.input_format == "text" and options.field,
            "--field cannot go with --input-format text",
        ),
        (
            options.plot and not options.plot.lower().endswith((".png", ".svg")),
            "--plot needs a file name that ends in .png or .svg",
        ),
    ]:
        if wrong:
            raise UsageError(message)


def _choice(name: str, value: str) -> str:
    if value not in CHOICES[name]:
        raise ValueError(f"choose from {', '.join(CHOICES[name])}")
    return value


_PARSERS: dict[str, Callable[[Any], Any]] = {
    **{name: values.parse_switch for name, usual in Options()._asdict().items() if usual is False},
    **dict.fromkeys(
        ("files_from", "field", "id_field", "output", "plot", "stats", "scratch"), values.parse_text
    ),
    "include": values.parse_globs,
    "exclude": values.parse_globs,
    "delimiter": values.parse_delimiter,
    "encoding": values.parse_encoding,
    "tokenizer": values.parse_tokenizer,
    "pattern": values.parse_pattern,
    "stop_words": values.parse_stop_words,
    "ngram": values.parse_ngram,
    "top": lambda value: values.whole_number(value, 0),
    "min_count": lambda value: values.whole_number(value, 0),
    "jobs": values.whole_number,
    "memory": lambda value: values.parse_size(value, 1 << 20),
    "split_size": values.parse_size,
    "scheduler": lambda value: value,
    "shard": values.parse_shard,
    "progress": lambda value: value if callable(value) else values.parse_switch(value),
}
