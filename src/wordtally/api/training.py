"""The library's function that trains a tokenizer."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

from wordtally.api.running import paths_of, warned
from wordtally.engine.counts import Counts
from wordtally.errors import UsageError
from wordtally.jobs.job import texts_corpus
from wordtally.options.signatures import takes
from wordtally.table import PathLike, Table
from wordtally.tally import Tally, WordTable
from wordtally.training.job import BPE_OPTIONS, train
from wordtally.training.vocabulary import Bpe

if TYPE_CHECKING:
    from wordtally.api import keywords

Input = Tally | Table | PathLike


def _opened(item: Input) -> str | Counts:
    table = item.table if isinstance(item, Tally) else item
    if isinstance(table, WordTable):
        return table._counts
    if isinstance(table, Table):
        raise UsageError("give tallies of pre-tokens, or paths")
    return paths_of([table])[0]


@takes(tuple(name for name in BPE_OPTIONS if name != "vocab_size"))
def train_bpe(
    inputs: Input | Iterable[Input] = (),
    vocab_size: int | None = None,
    *,
    texts: Iterable[str | None] | Any = None,
    **options: "Unpack[keywords.TrainBpeKeywords]",
) -> Bpe:
    """Train a byte-level BPE on tallies of pre-tokens, on files or, with `texts=`, on strings."""
    is_one = isinstance(inputs, str | bytes | os.PathLike | Tally | Table)
    # The list keeps alive the tallies of a generator, and so their files.
    items: list[Any] = [inputs] if is_one or not isinstance(inputs, Iterable) else list(inputs)
    if bool(items or options.get("files_from")) == (texts is not None):
        raise UsageError("give either tallies, paths or texts=")
    source = [*map(_opened, items)] if texts is None else texts_corpus(texts)
    bpe, report = train(source, {**options, "vocab_size": vocab_size})
    bpe.stats = warned(report)
    return bpe
