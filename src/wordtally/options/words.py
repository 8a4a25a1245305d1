"""Options that shape single words, or drop them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from wordtally._native.tokenize.casing import Casing
from wordtally._native.tokenize.refine import Refiner
from wordtally._native.tokenize.repair import normalized
from wordtally._native.tokenize.segment import Segmenter
from wordtally.errors import UsageError, require_extra
from wordtally.options.declaration import PATH, Group, choice, internal, option, refuse_any, switch
from wordtally.options.stoplists import gather, parse_stop_words
from wordtally.options.values import digest_of

if TYPE_CHECKING:
    from wordtally.options import Options

FORMS = {"nfc": "NFC", "nfkc": "NFKC", "none": None}
TURKIC = ("az", "tr")  # in these languages I is the capital of ı, and İ of i
# Of the rules of `words` and of patterns. Raise it whenever the same text would give other words.
REVISION = 2
MOST_RECORDED = 64 << 10  # characters of stop words that a tally holds; of more, only a digest
# Settings that describe a tally, and may differ between tallies that are merged.
NOT_COMPARED = ("stop_words_listed", "libraries")
A_PATTERN = "str | Pattern[str]"


def parse_pattern(value: Any, gives_tokens: bool = True) -> tuple[str, int]:
    from wordtally.options.patterns import checked

    return checked(value, gives_tokens)


def parse_language(value: Any) -> str:
    from wordtally.languages.catalogue import code_of

    return code_of(value)


class WordOptions(Group, title="words"):
    language: str | None = option(
        None, "CODE", "en, fr, tr...: cut words by that language's rules", parse_language
    )
    pattern: str | None = option(
        None, "REGEX", "count the matches of a pattern", parse_pattern, A_PATTERN
    )
    pattern_flags: int = internal(0)
    normalize: str = choice("nfc", FORMS, "the normal form of the text; nfc by default")
    lower: bool = switch("put tokens in lower case")
    casefold: bool = switch("fold their case, so that Straße equals STRASSE")
    stop_words: tuple[str, ...] = option(
        (),
        "FILE|builtin",
        "drop the words in FILE, or the language's function words",
        parse_stop_words,
        f"{PATH} | Iterable[{PATH}]",
        adds=True,
    )
    stem: bool = switch("count each word's Snowball stem; needs --language")
    lemma: bool = switch("count each word's dictionary form; needs --language")
    keep: str | None = option(
        None,
        "REGEX",
        "count only the tokens that match as a whole",
        lambda value: parse_pattern(value, gives_tokens=False),
        A_PATTERN,
    )
    keep_flags: int = internal(0)

    @property
    def form(self) -> str | None:
        """The normal form, as unicodedata names it."""
        return FORMS[self.normalize]

    def casing(self) -> Casing | None:
        if not (self.lower or self.casefold):
            return None
        return Casing(fold=self.casefold, turkic=self.language in TURKIC, form=self.form)

    def words_segmenter(self) -> Segmenter:
        from wordtally._native.tokenize.words import Words
        from wordtally.languages.elisions import splitter

        return Words(self.form, splitter(self.language))


def _in_form(word: str, options: WordOptions) -> str:
    """Return a word in the normal form and the case that these options give."""
    word = normalized(word.replace("\ufeff", ""), options.form) if options.form else word
    casing = options.casing()
    return casing.apply(word) if casing else word


def as_counted(word: str, settings: Mapping[str, Any]) -> str:
    """Return a word as a tally would spell it, for a tally of which options_of knows nothing."""
    options = WordOptions()
    vars(options).update({name: settings[name] for name in WordOptions.names})
    word = _in_form(word, options)
    return word.replace("’", "'") if settings["tokenizer"] == "words" else word


def _stop_tokens(entries: Iterable[str], options: "Options") -> set[str]:
    """Return the tokens that the entries of stop lists stand for."""
    if options.tokenizer == "words":
        from wordtally.languages.elisions import with_apostrophes

        refiner = Refiner(options.words_segmenter(), form=options.form, casing=options.casing())
        words = {word for entry in entries for word in refiner.tokens(entry)}
        return words | with_apostrophes(words, options.language)
    entries = [_in_form(entry, options) for entry in entries]
    if options.tokenizer == "line":
        return set(entries)
    if options.pattern or callable(options.tokenizer):  # their tokens may hold blanks
        return {form for entry in entries for form in (entry, entry.strip())}
    return {word for entry in entries for word in entry.split()}


def _builtin_entries(language: str | None) -> list[str]:
    """Return a language's function words, each also as it is written at a sentence's start."""
    from wordtally.languages.catalogue import require
    from wordtally.languages.function_words import FUNCTION_WORDS

    code = require(language, "--stop-words builtin", "built-in list", FUNCTION_WORDS.get)
    words = FUNCTION_WORDS[code].split()
    dotted = {ord("i"): "İ"} if code in TURKIC else {}
    return words + [word[0].translate(dotted).upper() + word[1:] for word in words]


def _check_roots(options: "Options") -> None:
    from wordtally.languages.catalogue import LANGUAGES, require

    refuse_any((options.stem and options.lemma, "--stem and --lemma cannot go together"))
    if options.stem:
        require(options.language, "--stem", "stemmer", lambda code: LANGUAGES[code].stemmer)
    else:
        require(options.language, "--lemma", "dictionary", lambda code: LANGUAGES[code].forms)
    require_extra("Stemmer" if options.stem else "simplemma", "stem")


def settled(options: "Options", given: Mapping[str, Any]) -> "Options":
    pattern, pattern_flags = given.get("pattern", (None, 0))
    keep, keep_flags = given.get("keep", (None, 0))
    options = options.replace(
        pattern=pattern,
        pattern_flags=pattern_flags,
        keep=keep,
        keep_flags=keep_flags,
        lower=(options.lower or options.stem or options.lemma) and not options.casefold,
    )
    if options.language and pattern is None and "tokenizer" not in given:
        options = options.replace(tokenizer="words")
    if options.stem or options.lemma:
        _check_roots(options)
    if "stop_words" not in given:
        return options
    entries, paths, builtin = gather(given["stop_words"], options.language is not None)
    entries += _builtin_entries(options.language) if builtin else []
    return options.replace(
        stop_words=tuple(sorted(_stop_tokens(entries, options) - {""})),
        paths_read=(*options.paths_read, *paths),
    )


def _revision_and_libraries(options: "Options") -> tuple[int, list[str]]:
    """Return the revision of the rules that shape these words, and the libraries that do."""
    revised = options.tokenizer == "words"
    used = {"icu4py": revised, "PyStemmer": options.stem, "simplemma": options.lemma}
    if options.pattern or options.keep:
        from wordtally.options.patterns import is_revised, needs_regex

        revised |= bool(options.pattern and is_revised(options.pattern, options.pattern_flags))
        used["regex"] = any(map(needs_regex, filter(None, (options.pattern, options.keep))))
    if not any(used.values()):
        return REVISION if revised else 1, []
    from wordtally.languages.libraries import version_of

    return REVISION if revised else 1, sorted(version_of(name) for name in used if used[name])


def recorded(options: "Options") -> dict[str, Any]:
    settings = {name: getattr(options, name) for name in WordOptions.declared}
    stops = options.stop_words
    revision, libraries = _revision_and_libraries(options)
    return settings | {
        "stop_words": f"{len(stops)} words, {digest_of(stops)}" if stops else None,
        "stop_words_listed": list(stops) if 0 < sum(map(len, stops)) <= MOST_RECORDED else None,
        "words_revision": revision,
        "libraries": libraries,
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
            keep_flags=settings["keep_flags"],
            stop_words=tuple(settings["stop_words_listed"] or ()),
        )
    except UsageError:
        return None
    ours = settings_of(options)
    is_same = all(ours[name] == settings[name] for name in ("stop_words", "words_revision"))
    return options if is_same else None
