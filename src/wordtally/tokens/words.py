"""The schemes of `--tokenizer words` and `--pattern`, and the steps that follow any tokenizer."""

from wordtally._native.tokenize import segment
from wordtally._native.tokenize.refine import Refiner
from wordtally.options import Options
from wordtally.options.words import FORMS
from wordtally.tokens.scheme import LINE_ENDS, PYTHON_SLOWNESS, SPACES, Scheme


def words_scheme(options: Options) -> Scheme:
    return Scheme(SPACES, segment.Words())


def pattern_scheme(options: Options) -> Scheme:
    import re

    from wordtally.tokens.patterns import analyse, finder

    pattern = re.compile(str(options.pattern), options.pattern_flags)
    blanks, run_of, least = analyse(pattern)
    if not blanks:
        return Scheme(LINE_ENDS, segment.Segmenter(), finder(pattern), PYTHON_SLOWNESS)
    if run_of:
        return Scheme(blanks, segment.Runs(run_of, least))
    return Scheme(blanks, segment.Matches(finder(pattern)), slowness=4)


def changes_tokens(options: Options) -> bool:
    """Whether any step follows the tokenizer."""
    return bool(options.lower or options.casefold or options.stop_words)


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
    return Refiner(
        scheme.segmenter,
        form=None if options.verbatim else FORMS[options.normalize],
        casing=options.casing,
        stop_words=[word.encode(errors="replace") for word in options.stop_words],
        keep_places=keep_places,
        mark_punctuation=mark_punctuation,
        strict=strict,
        allow_nul=allow_nul,
        longest=longest,
    )
