"""From the options to the tokenizer's scheme."""

from collections.abc import Callable
from typing import Any

from wordtally._native.tokenize.segment import JavaBoundaries, Segmenter, Spaces
from wordtally.options import Options
from wordtally.options.tokenizers import PRE_TOKENIZERS
from wordtally.tokens.scheme import LINE_ENDS, PYTHON_SLOWNESS, SPACES, Cuts, Scheme
from wordtally.tokens.words import pattern_scheme, words_scheme

NATIVE = {
    "whitespace": (SPACES, Spaces),
    "line": (LINE_ENDS, Segmenter),
    "hadoop": (b" \t\n\f\r", Segmenter),
    "hadoop-boundary": (LINE_ENDS, JavaBoundaries),
}


def _named_scheme(name: str, options: Options) -> Scheme:
    if name == "words":
        return words_scheme(options)
    if name in PRE_TOKENIZERS:
        from wordtally.tokens.pretokens import pretoken_scheme

        return pretoken_scheme(name)
    if name == "document" and options.documents != "lines":
        return Scheme(b"", Segmenter(), exact=True, whole=True, cuts=Cuts())
    blanks, new_segmenter = NATIVE["line" if name == "document" else name]
    return Scheme(blanks, new_segmenter())


def _function_scheme(function: Callable[[str], Any], options: Options) -> Scheme:
    whole, pairs = options.whole_documents, options.pairs
    scheme = Scheme(LINE_ENDS, Segmenter(), function, PYTHON_SLOWNESS, exact=whole, whole=whole)
    return scheme._replace(pairs=pairs, keep_blank=whole or pairs)


def scheme_for(options: Options) -> Scheme:
    """Return how the tokenizer of these options cuts text."""
    if options.pattern is not None and options.whole_documents:
        from wordtally.options.patterns import compiled
        from wordtally.tokens.patterns import finder

        return _function_scheme(finder(compiled(options.pattern, options.pattern_flags)), options)
    if options.pattern is not None:
        return pattern_scheme(options)._replace(keep_blank=True)
    if isinstance(options.tokenizer, str):
        return _named_scheme(options.tokenizer, options)
    if callable(options.tokenizer):
        from wordtally.functions import unwrapped

        return _function_scheme(unwrapped(options.tokenizer), options)
    from wordtally.tokens.model import model_scheme

    return model_scheme(options.tokenizer)
