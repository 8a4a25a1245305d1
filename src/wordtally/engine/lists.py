"""Counts that a user lists, in a mapping or a file. How they were counted is not known."""

from collections.abc import Callable, Iterable
from operator import index
from typing import Any

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.reduce.merge import Merge
from wordtally._native.reduce.sort import ascending
from wordtally.batches import take
from wordtally.engine.counts import Facts, facts_of
from wordtally.errors import UsageError
from wordtally.options import Options
from wordtally.options.values import MAX_COUNT
from wordtally.storage.blobs import Blob
from wordtally.storage.runs import RunWriter

# Their tokenizer. As for a function, the colon says that they may hold any word and any count.
LISTED = "list:given"


def is_listed(settings: dict[str, Any]) -> bool:
    return bool(settings["tokenizer"] == LISTED)


def listed_facts(tokens: int) -> Facts:
    """Return the facts of listed counts that add up to `tokens`."""
    facts = facts_of(Options(), [], tokens, 0, running=tokens)
    return facts._replace(settings=facts.settings | {"tokenizer": LISTED})


def write_listed(write: Callable[[Any], object], pairs: Iterable[tuple[Any, Any]]) -> None:
    """Write (word, count) pairs, in any order, as a tally."""
    words, counts = [], []
    for word, count in pairs:
        try:
            words.append(str.encode(word))
            counts.append(index(count))
        except (TypeError, UnicodeError):
            raise UsageError(
                f"a tally maps text to whole numbers, so it cannot hold {word!r}: {count!r}"
            ) from None
    if sum(map(abs, counts)) > MAX_COUNT:
        raise UsageError("the counts add up to more than 64 bits hold")
    writer = RunWriter(write, listed_facts(sum(counts)).header())
    if words:
        keys = Text.of(words)
        for batch in Merge([[take((keys, Numbers.of(counts)), ascending(keys))]], 1, unique=False):
            writer.add(batch)
    writer.finish(lambda: Blob("", 0))
