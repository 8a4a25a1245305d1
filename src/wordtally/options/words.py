"""Options that shape single words, or drop them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from wordtally._native.tokenize.casing import Casing
from wordtally._native.tokenize.repair import normalized
from wordtally.errors import InputError, UsageError, reason
from wordtally.options.declaration import PATH, Group, choice, internal, option, switch
from wordtally.options.values import digest_of

if TYPE_CHECKING:
    from wordtally.options import Options

FORMS = {"nfc": "NFC", "nfkc": "NFKC", "none": None}
MOST_RECORDED = 64 << 10  # characters of stop words that a tally holds; of more, only a digest
# Settings that describe a tally, and may differ between tallies that are merged.
NOT_COMPARED = ("stop_words_listed", "libraries")


def parse_pattern(value: Any) -> tuple[str, int]:
    import re

    try:
        pattern = re.compile(value)
    except re.error as error:
        raise ValueError(error) from None
    if not isinstance(pattern.pattern, str) or not pattern.pattern:
        raise ValueError("give a pattern as text")
    return pattern.pattern, pattern.flags & ~re.UNICODE.value


def parse_stop_words(value: Any) -> list[str]:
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


class WordOptions(Group, title="words"):
    pattern: str | None = option(
        None, "REGEX", "count the matches of a pattern", parse_pattern, "str | Pattern[str]"
    )
    pattern_flags: int = internal(0)
    lower: bool = switch("put tokens in lower case")
    casefold: bool = switch("fold their case, so that Straße equals STRASSE")
    normalize: str = choice("nfc", FORMS, "the normal form of the text; nfc by default")
    stop_words: tuple[str, ...] = option(
        (),
        "FILE",
        "drop the words in FILE",
        parse_stop_words,
        f"{PATH} | Iterable[str]",
        role="reads",
    )

    @property
    def casing(self) -> Casing | None:
        if not (self.lower or self.casefold):
            return None
        return Casing(fold=self.casefold, turkic=False, form=FORMS[self.normalize])


def as_counted(word: str, settings: Mapping[str, Any]) -> str:
    """Return a word in the normal form and the case that a count with these settings has."""
    form = FORMS[settings.get("normalize", "nfc")]
    word = normalized(word.replace("\ufeff", ""), form) if form else word
    if settings.get("lower") or settings.get("casefold"):
        word = Casing(fold=bool(settings.get("casefold")), turkic=False, form=form).apply(word)
    return word.replace("’", "'") if settings.get("tokenizer") == "words" else word


def _stop_tokens(entries: Iterable[str], options: "Options") -> Iterable[str]:
    """An entry of several words stands for each of them, unless a token can hold blanks."""
    if options.tokenizer == "line":
        return entries
    if options.pattern or callable(options.tokenizer):
        return (form for entry in entries for form in (entry, entry.strip()))
    return (word for entry in entries for word in entry.split())


def settled(options: "Options", given: Mapping[str, Any]) -> "Options":
    pattern, flags = given.get("pattern", (None, 0))
    words = _stop_tokens((as_counted(word, given) for word in options.stop_words), options)
    stop_words = tuple(sorted(set(words) - {""}))
    lower = options.lower and not options.casefold
    return options.replace(pattern=pattern, pattern_flags=flags, stop_words=stop_words, lower=lower)


def recorded(options: "Options") -> dict[str, Any]:
    stops = options.stop_words
    return {
        "pattern": options.pattern,
        "pattern_flags": options.pattern_flags,
        "lower": options.lower,
        "stop_words": f"{len(stops)} words, {digest_of(stops)}" if stops else None,
        "stop_words_listed": list(stops) if 0 < sum(map(len, stops)) <= MOST_RECORDED else None,
        "casefold": options.casefold,
        "normalize": options.normalize,
        "words_revision": 1,
        "libraries": [],
    }


def revision_conflict(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> str | None:
    """Say why tallies of one tokenizer do not go together, if its rules changed between them."""
    old, new = sorted(settings["words_revision"] for settings in (ours, theirs))
    if old == new or any(ours[name] != theirs[name] for name in ("tokenizer", "pattern")):
        return None
    rules = "--pattern" if ours["pattern"] else "--tokenizer words"
    return (
        f"they were counted by revisions {old} and {new} of the rules of {rules}, which cut some"
        " text into different words; count the older corpus again"
    )


def merged_settings(each: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Return the settings of the sum of tallies that agree in all but NOT_COMPARED."""
    return {
        **each[0],
        "stop_words_listed": next(filter(None, (one["stop_words_listed"] for one in each)), None),
        "libraries": sorted({name for settings in each for name in settings["libraries"]}),
    }


def options_of(settings: Mapping[str, Any]) -> "Options | None":
    """Return the token options that would count as a tally did, or None if they are not known.

    They are not known for a function or a model, for a stop list that the tally does not hold,
    and for another revision of the rules. A function that a tally names is never imported.
    """
    from wordtally.options import TOKEN_OPTIONS, make_options, settings_of, tokenizers

    if settings["tokenizer"] not in tokenizers.TOKENIZERS:
        return None
    given = {name: settings.get(name) for name in TOKEN_OPTIONS if name != "stop_words"}
    try:
        options = make_options(given).replace(
            pattern_flags=settings["pattern_flags"],
            stop_words=tuple(settings["stop_words_listed"] or ()),
        )
    except UsageError:
        return None
    ours = settings_of(options)
    is_same = all(ours[name] == settings[name] for name in ("stop_words", "words_revision"))
    return options if is_same else None
