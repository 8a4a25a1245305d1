"""The schemes of `--tokenizer words` and `--pattern`, and the steps that follow any tokenizer."""

from collections.abc import Callable

from wordtally._native.tokenize import segment
from wordtally._native.tokenize.memo import Memo
from wordtally._native.tokenize.refine import Refiner
from wordtally.options import Options
from wordtally.tokens.scheme import LINE_ENDS, PYTHON_SLOWNESS, SPACES, Scheme

MB = 1 << 20
ICU_MEMORY = 10 * MB  # its code, and the pages of its dictionaries that text can touch
PER_STOP_WORD = 200  # bytes: as a str, as bytes, and in a table
LEMMA_SLOWNESS = 8


def words_scheme(options: Options) -> Scheme:
    slowness = LEMMA_SLOWNESS if options.lemma else 1
    return Scheme(SPACES, options.words_segmenter(), slowness=slowness, memory=ICU_MEMORY)


def pattern_scheme(options: Options) -> Scheme:
    from wordtally.options.patterns import compiled
    from wordtally.tokens.patterns import analyse, finder, locator

    pattern = compiled(str(options.pattern), options.pattern_flags)
    blanks, run_of, least = analyse(pattern.pattern, options.pattern_flags)
    matches = segment.Matches(finder(pattern), locator(pattern))
    if "punctuation" in options.break_at:  # the segmenter must see it, so it cannot be a blank
        blanks = bytes(byte for byte in blanks if not 32 < byte < 127)
        if not blanks:
            return Scheme(LINE_ENDS, matches, slowness=PYTHON_SLOWNESS)
    if not blanks:
        return Scheme(LINE_ENDS, segment.Segmenter(), finder(pattern), PYTHON_SLOWNESS)
    if run_of:
        return Scheme(blanks, segment.Runs(run_of, least))
    return Scheme(blanks, matches, slowness=4)


def _has_last_step(options: Options) -> bool:
    return options.stem or options.lemma or options.keep is not None


def changes_tokens(options: Options) -> bool:
    """Tell whether any step follows the tokenizer."""
    return bool(options.lower or options.casefold or options.stop_words or _has_last_step(options))


def _memo_room(options: Options) -> int:
    """Return the memory in which a worker remembers what the last step made of each word."""
    return min(max(options.memory // 32, 4 * MB), 64 * MB) if options.memory else 32 * MB


def _packs_lemmas(options: Options) -> bool:
    """Tell whether --memory is too small for the faster form of the dictionary."""
    from wordtally.languages.roots import lemmatizer_memory

    each = lemmatizer_memory(str(options.language), packed=False) + 128 * MB
    return options.memory is not None and options.memory < each * (options.jobs or 2)


def steps_memory(options: Options) -> int:
    """Return what the steps after the tokenizer take in each worker."""
    memory = PER_STOP_WORD * len(options.stop_words)
    if options.lemma:
        from wordtally.languages.roots import lemmatizer_memory

        memory += lemmatizer_memory(str(options.language), _packs_lemmas(options))
    return memory + (_memo_room(options) if _has_last_step(options) else 0)


def _root_finder(options: Options) -> Callable[[str], str]:
    """Return a function from a word to its stem or its lemma, which is never empty."""
    from wordtally.languages.roots import LONGEST_WORD, lemmatizer, stemmer

    language, casing = str(options.language), options.casing()
    if options.stem:
        stem = stemmer(language)
        return lambda word: (len(word) <= LONGEST_WORD and stem(word)) or word
    assert casing
    lemma = lemmatizer(language, _packs_lemmas(options))
    return lambda word: casing.apply(lemma(word)) if len(word) <= LONGEST_WORD else word


def _last_step(options: Options) -> Callable[[str], str | None]:
    """Return a function from a word to what is counted for it, or to None if --keep drops it."""
    root_of = _root_finder(options) if options.stem or options.lemma else str
    if options.keep is None:
        return root_of
    from wordtally.options.patterns import compiled

    is_kept = compiled(options.keep, options.keep_flags).fullmatch

    def kept(word: str) -> str | None:
        root = root_of(word)
        return root if is_kept(root) else None

    return kept


def make_refiner(
    scheme: Scheme,
    options: Options,
    *,
    strict: bool,
    allow_nul: bool,
    longest: int,
    keep_places: bool = False,
    mark_punctuation: bool = False,
) -> Refiner:
    """Return a refiner that takes each chunk of `scheme` through the steps of `options`."""
    has_last_step = _has_last_step(options)
    return Refiner(
        scheme.segmenter,
        form=None if options.verbatim else options.form,
        casing=options.casing(),
        stop_words=[word.encode(errors="replace") for word in options.stop_words],
        last_step=Memo(_last_step(options), _memo_room(options)) if has_last_step else None,
        keep_places=keep_places,
        mark_punctuation=mark_punctuation,
        strict=strict,
        allow_nul=allow_nul,
        longest=longest,
    )
