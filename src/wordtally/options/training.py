"""Options for training a tokenizer."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from wordtally.options.declaration import Group, option, refuse_any
from wordtally.options.values import whole_number

if TYPE_CHECKING:
    from wordtally.options import Options

ALPHABET = 256
MAX_VOCABULARY = 1 << 24
WEIGHT_UNITS = 10**6  # a weight is rounded to this many parts


def parse_special(value: Any) -> tuple[str, ...]:
    tokens = tuple(dict.fromkeys([value] if isinstance(value, str) else value))
    for token in tokens:
        if not isinstance(token, str) or not token.encode():
            raise ValueError("give each token as text")
        # A byte-level decoder reads these characters as bytes, if a token holds no others.
        if not token.isascii() and all("!" <= c <= "~" or "¡" <= c <= "Ń" for c in token):
            raise ValueError("a byte-level tokenizer could not decode its accented letters")
    return tokens


def parse_weights(value: Any) -> tuple[int, ...]:
    """Return the weights, each in WEIGHT_UNITS."""
    try:
        parts = value.split(",") if isinstance(value, str) else value
        weights = tuple(round(float(part) * WEIGHT_UNITS) for part in parts)
    except (ValueError, TypeError, OverflowError):
        weights = ()
    if not weights or not all(0 < weight <= WEIGHT_UNITS * 10**9 for weight in weights):
        raise ValueError("give a number from 0.000001 to 1e9 for each input, as in 3,1")
    return weights


class TrainingOptions(Group, title="training"):
    """For bpe only."""

    vocab_size: int | None = option(
        None, "N", "tokens in all, with the 256 bytes and the special ones", whole_number, "int"
    )
    special: tuple[str, ...] = option(
        (), "TOKEN", "reserve a special token", parse_special, "str | Iterable[str]", adds=True
    )
    weights: tuple[int, ...] = option(
        (), "W,W", "scale each input's tallies, as in 3,1", parse_weights, "str | Iterable[float]"
    )

    @property
    def weight_unit(self) -> int:
        """The largest part of a count that makes every weight a whole number of such parts."""
        from math import gcd

        return gcd(WEIGHT_UNITS, *self.weights)


def settled(options: "Options", given: Collection[str]) -> "Options":
    if options.vocab_size is not None:
        least = ALPHABET + len(options.special)
        specials = f" and {len(options.special)} special" if options.special else ""
        refuse_any(
            (
                options.vocab_size < least,
                f"--vocab-size must be at least {least}, for the alphabet of 256 bytes{specials}",
            ),
            (options.vocab_size > MAX_VOCABULARY, f"--vocab-size may be at most {MAX_VOCABULARY}"),
        )
    return options
