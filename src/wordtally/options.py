"""The settings of a job: checked once, then frozen and passed whole."""

import codecs
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from wordtally._native.refine import nfc
from wordtally._native.tokenizer import kernels
from wordtally.errors import InputError, UsageError, reason

MAX_NGRAM = 100
MAX_COUNT = 2**63 - 1
TOKENIZERS = ("whitespace", "words", "line")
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
    kernel: str = "scalar"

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
COUNT_OPTIONS = tuple(
    name for name in Options._fields if name not in ("pairs", "pattern_flags", "kernel")
)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def make_options(given: Mapping[str, Any], allowed: Collection[str] = COUNT_OPTIONS) -> Options:
    """Check what a user gave. None stands for the default."""
    values: dict[str, Any] = {"kernel": _kernel()}
    for name, value in given.items():
        if name not in allowed:
            raise UsageError(f"there is no option {name!r} here; choose from {', '.join(allowed)}")
        if value is None:
            continue
        try:
            values[name] = _choice(name, value) if name in CHOICES else _PARSERS[name](value)
        except (TypeError, ValueError, LookupError, OverflowError) as error:
            if isinstance(error, UsageError):
                raise
            raise UsageError(f"{flag(name)} cannot be {value!r}: {error}") from None
    if "pattern" in values:
        values["pattern"], values["pattern_flags"] = values["pattern"]
    if "stop_words" in values:
        words = (nfc(word.replace("\ufeff", "")) for word in values["stop_words"])
        lowered = (nfc(word.lower()) for word in words) if values.get("lower") else words
        if values.get("tokenizer") == "words":
            lowered = (word.replace("’", "'") for word in lowered)
        values["stop_words"] = tuple(sorted(set(_stop_tokens(lowered, values)) - {""}))
    options = Options(**values)
    _check_together(options, values)
    return options._replace(per_document=options.per_document or options.tfidf)


def _stop_tokens(entries: Iterable[str], values: Mapping[str, Any]) -> Iterable[str]:
    """An entry of several words stands for each of them, unless a token can hold blanks."""
    if values.get("tokenizer") == "line":
        return entries
    if "pattern" in values or callable(values.get("tokenizer")):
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


def _kernel() -> str:
    usable = kernels()
    name = os.environ.get("WORDTALLY_KERNEL") or usable[0]
    if name not in usable:
        raise UsageError(f"WORDTALLY_KERNEL is {name!r}, but this CPU runs {', '.join(usable)}")
    return name


def _choice(name: str, value: str) -> str:
    if value not in CHOICES[name]:
        raise ValueError(f"choose from {', '.join(CHOICES[name])}")
    return value


def whole_number(value: Any, least: int = 1) -> int:
    try:
        number: int = int(value) if isinstance(value, str) else value.__index__()
    except (ValueError, AttributeError):
        number = least - 1
    if isinstance(value, bool) or not least <= number <= MAX_COUNT:
        raise ValueError(f"give a whole number, {least} or more")
    return number


def parse_size(value: Any, least: int = 1) -> int:
    """Bytes, from a number or from text such as 256M, 1.5G or 4KiB. Units are powers of 1024."""
    if isinstance(value, str):
        text = value.strip().upper().removesuffix("B").removesuffix("I")
        power = "KMGT".find(text[-1:] or "?") + 1
        try:
            value = int(float(text[:-1] if power else text) * 1024**power)
        except (ValueError, OverflowError):
            raise ValueError("give a size such as 256M or 2G") from None
    elif isinstance(value, float):
        value = int(value)
    if whole_number(value) < least:
        raise ValueError(f"give at least {least >> 20}M")
    return int(value)


def _text(value: Any) -> str:
    text = os.fsdecode(value)
    if not text or "\0" in text:
        raise ValueError("give a name")
    return text


def _globs(value: Any) -> tuple[str, ...]:
    return tuple(map(_text, [value] if isinstance(value, str) else value))


def _delimiter(value: str) -> str:
    value = "\t" if value in ("\\t", "tab") else value
    if len(value) != 1 or value in '"\r\n':
        raise ValueError("give one character, other than a quote or a line end")
    return value


def _encoding(value: str) -> str:
    "".encode(value)  # refuses codecs, such as hex, that are not for text
    return codecs.lookup(value).name.removesuffix("-sig")


def _tokenizer(value: Any) -> str | Callable[[str], Any]:
    if callable(value) or value in TOKENIZERS:
        return value  # type: ignore[no-any-return]
    if ":" not in str(value):
        raise ValueError(f"choose from {', '.join(TOKENIZERS)}, or give MODULE:FUNCTION")
    from wordtally.functions import NamedFunction

    return NamedFunction(value)


def _pattern(value: Any) -> tuple[str, int]:
    import re

    try:
        pattern = re.compile(value)
    except re.error as error:
        raise ValueError(error) from None
    if not isinstance(pattern.pattern, str) or not pattern.pattern:
        raise ValueError("give a pattern as text")
    return pattern.pattern, pattern.flags & ~re.UNICODE.value


def _stop_words(value: Any) -> list[str]:
    if not isinstance(value, str | os.PathLike):
        return [str.__str__(word) for word in value]
    try:
        with open(value, encoding="utf-8") as file:
            text = file.read()
        if "\0" not in text:
            return text.split("\n")
    except OSError as error:
        raise InputError(f"{value}: cannot read the stop words: {reason(error)}") from None
    except UnicodeDecodeError:
        pass
    raise InputError(f"{value}: the stop words are not UTF-8 text; save the file as UTF-8")


def _ngram(value: Any) -> tuple[int, int]:
    parts = value.split("-") if isinstance(value, str) else value
    sizes = [whole_number(part) for part in (parts if isinstance(parts, Iterable) else [parts])]
    if len(sizes) not in (1, 2) or not sizes[0] <= sizes[-1] <= MAX_NGRAM:
        raise ValueError(f"give N or N-M, with N ≤ M ≤ {MAX_NGRAM}")
    return sizes[0], sizes[-1]


def _shard(value: Any) -> tuple[int, int]:
    parts = [whole_number(n, 0) for n in (value.split("/") if isinstance(value, str) else value)]
    if len(parts) != 2 or parts[0] >= parts[1]:
        raise ValueError("give I/N, with I from 0 to N - 1")
    return parts[0], parts[1]


_PARSERS: dict[str, Callable[[Any], Any]] = {
    **{name: bool for name, default in Options._field_defaults.items() if default is False},
    **dict.fromkeys(
        ("files_from", "field", "id_field", "output", "plot", "stats", "scratch"), _text
    ),
    "include": _globs,
    "exclude": _globs,
    "delimiter": _delimiter,
    "encoding": _encoding,
    "tokenizer": _tokenizer,
    "pattern": _pattern,
    "stop_words": _stop_words,
    "ngram": _ngram,
    "top": lambda value: whole_number(value, 0),
    "min_count": lambda value: whole_number(value, 0),
    "jobs": whole_number,
    "memory": lambda value: parse_size(value, 1 << 20),
    "split_size": parse_size,
    "scheduler": lambda value: value,
    "shard": _shard,
    "progress": lambda value: value if callable(value) else bool(value),
}
