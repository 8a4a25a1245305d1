"""From the options to the tokenizer's scheme."""

from wordtally._native.tokenize.segment import JavaBoundaries, Segmenter, Spaces
from wordtally.options import Options
from wordtally.tokens.scheme import LINE_ENDS, PYTHON_SLOWNESS, SPACES, Scheme
from wordtally.tokens.words import pattern_scheme, words_scheme

NATIVE = {
    "whitespace": (SPACES, Spaces),
    "line": (LINE_ENDS, Segmenter),
    "hadoop": (b" \t\n\f\r", Segmenter),
    "hadoop-boundary": (LINE_ENDS, JavaBoundaries),
}


def scheme_for(options: Options) -> Scheme:
    if options.pattern is not None:
        return pattern_scheme(options)._replace(keep_blank=True)
    if options.tokenizer == "words":
        return words_scheme(options)
    if isinstance(options.tokenizer, str):
        blanks, new_segmenter = NATIVE[options.tokenizer]
        return Scheme(blanks, new_segmenter())
    from wordtally.functions import unwrapped

    function, pairs = unwrapped(options.tokenizer), options.pairs
    return Scheme(LINE_ENDS, Segmenter(), function, PYTHON_SLOWNESS, pairs=pairs, keep_blank=pairs)
