"""The pre-tokens of tiktoken's patterns, and the places where no pre-token can be cut in two."""

from wordtally._native.core.tuples import NamedTuple
from wordtally._native.tokenize.pretokens import Cl100k, Gpt2, O200k, PreTokens
from wordtally.tokens.scheme import LINE_ENDS, Cuts, Scheme


def without(members: bytes, others: bytes) -> bytes:
    return members.translate(None, others)


# NUL is in no set, since --errors replace may turn it into a blank.
BLANKS = b" \t\n\v\f\r"
ASCII = bytes(range(1, 0x80))
ALPHANUMERIC = bytes(byte for byte in ASCII if chr(byte).isalnum())
SYMBOLS = without(ASCII, ALPHANUMERIC + BLANKS)
NOT_BLANK = without(bytes(range(1, 0x100)), BLANKS)
STARTS_NO_BLANK = ALPHANUMERIC + SYMBOLS + bytes([*range(0xC3, 0xE1), *range(0xE4, 0xF5)])

CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
HEAD, TAIL = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"


class Pattern(NamedTuple):
    splitter: type[PreTokens]
    regex: str  # spelled so that tiktoken, tokenizers and regex all read it alike
    cuts: Cuts  # more of them give fewer distinct chunks, but more chunks to count


PATTERNS = {
    "gpt2": Pattern(
        Gpt2,
        r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
        Cuts(
            (
                (NOT_BLANK, BLANKS),
                (ALPHANUMERIC, SYMBOLS),
                (without(SYMBOLS, b"'"), ALPHANUMERIC),
            ),
            at_stops=True,
        ),
    ),
    "cl100k": Pattern(
        Cl100k,
        CONTRACTION + r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
        r"|\s+(?![\s\S])|\s*[\r\n]|\s+(?!\S)|\s",
        Cuts(
            (
                (NOT_BLANK, b" \t"),
                (ALPHANUMERIC, SYMBOLS + LINE_ENDS),
                (LINE_ENDS, STARTS_NO_BLANK),
            ),
            at_stops=True,
        ),
    ),
    "o200k": Pattern(
        O200k,
        rf"[^\r\n\p{{L}}\p{{N}}]?{HEAD}*{TAIL}+{CONTRACTION}?"
        rf"|[^\r\n\p{{L}}\p{{N}}]?{HEAD}+{TAIL}*{CONTRACTION}?"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
        Cuts(
            (
                (NOT_BLANK, b" \t"),
                (ALPHANUMERIC, without(SYMBOLS, b"'") + LINE_ENDS),
                (LINE_ENDS, without(STARTS_NO_BLANK, b"/")),
            ),
            at_stops=True,
        ),
    ),
}


def pretoken_scheme(name: str) -> Scheme:
    pattern = PATTERNS[name]
    return Scheme(b"", pattern.splitter(), slowness=2, exact=True, cuts=pattern.cuts)
