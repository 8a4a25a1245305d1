"""The schemes of `--tokenizer words` and `--pattern`, and the steps that follow any tokenizer."""

import sys
from collections.abc import Callable

from wordtally._native.tokenize import segment
from wordtally._native.tokenize.last_step import LastStep
from wordtally._native.tokenize.refine import Refiner
from wordtally.options import Options
from wordtally.system.machine import cores
from wordtally.tokens.scheme import LINE_ENDS, PYTHON_SLOWNESS, SPACES, Scheme

MB = 1 << 20
ICU_MEMORY = 10 * MB  # its code, and the pages of its dictionaries that text can touch
CHANGED_COPIES = 32
PER_STOP_WORD = 200  # bytes: as a str, as bytes, and in a table
# These are part of no word and of no terminal code. With them as blanks, fewer chunks are distinct.
NEVER_IN_WORDS = b"!#$%&)*+-/<=>@\\]^`{|}~"


def words_scheme(options: Options) -> Scheme:
    blanks = SPACES if "punctuation" in options.break_at else SPACES + NEVER_IN_WORDS
    return Scheme(blanks, options.words_segmenter(), memory=ICU_MEMORY)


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
    return has_roots(options) or options.keep is not None


def changes_tokens(options: Options) -> bool:
    """Tell whether any step follows the tokenizer."""
    return bool(options.lower or options.casefold or options.stop_words or _has_last_step(options))


def _answer_room(options: Options) -> int:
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
    return memory + (_answer_room(options) if _has_last_step(options) else 0)


def _root_finder(options: Options) -> Callable[[str], str]:
    """Return a function from a word to its stem or its lemma."""
    from wordtally.languages.roots import lemmatizer, stemmer

    language, casing = str(options.language), options.casing()
    if options.stem:
        return stemmer(language)
    assert casing
    lemma = lemmatizer(language, _packs_lemmas(options))
    return lambda word: casing.apply(lemma(word))


def _last_step(options: Options, room: int) -> LastStep:
    is_kept = None
    if options.keep is not None:
        from wordtally.options.patterns import compiled

        is_kept = compiled(options.keep, options.keep_flags).fullmatch
    return LastStep(_root_finder(options) if has_roots(options) else None, is_kept, room)


def has_roots(options: Options) -> bool:
    """Tell whether words become stems or lemmas, which is slow enough to wait for the merge."""
    return options.stem or options.lemma


def _longest_changed(options: Options) -> int:
    """Return the most bytes of a chunk that must be normalized, which takes many copies of it."""
    if options.memory is None:
        return sys.maxsize
    return max(options.memory // (options.jobs or cores()) // CHANGED_COPIES, 4 * MB)


def _stop_keys(options: Options) -> list[bytes]:
    return [word.encode(errors="replace") for word in options.stop_words]


def make_refiner(
    scheme: Scheme,
    options: Options,
    *,
    strict: bool,
    allow_nul: bool,
    longest: int,
    keep_places: bool = False,
    mark_punctuation: bool = False,
    defers: bool = False,
) -> Refiner:
    """Return a refiner that takes each chunk of `scheme` through the steps of `options`.

    If it `defers`, the slow work is left for engine/refining.py: a mapper writes the chunks that
    need ICU to the channel "chunks", and words that need roots lack the steps of `root_refiner`.
    """
    finishes = not (defers and has_roots(options))
    has_last_step = finishes and _has_last_step(options)
    return Refiner(
        scheme.segmenter,
        form=None if options.verbatim else options.form,
        casing=options.casing(),
        stop_words=_stop_keys(options) if finishes else (),
        last_step=_last_step(options, _answer_room(options)) if has_last_step else None,
        keep_places=keep_places,
        mark_punctuation=mark_punctuation,
        defers=defers,
        strict=strict,
        allow_nul=allow_nul,
        longest=longest,
        longest_changed=longest if scheme.whole else _longest_changed(options),
    )


def root_refiner(options: Options) -> Refiner:
    """Return a refiner for distinct words that lack only the steps from stop words on."""
    last_step = _last_step(options, 0)
    return Refiner(
        segment.Segmenter(), form=None, stop_words=_stop_keys(options), last_step=last_step
    )
