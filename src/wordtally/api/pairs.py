"""The library's function for collocations."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

from wordtally.api.counting import TEXT_OPTIONS
from wordtally.api.running import Inputs, collect, corpus_of, paths_of
from wordtally.errors import UsageError
from wordtally.jobs.job import texts_corpus
from wordtally.options import COUNT_OPTIONS, make_options
from wordtally.options.measures import pair_options, with_window
from wordtally.options.signatures import takes
from wordtally.table import Table

if TYPE_CHECKING:
    from wordtally.api import keywords


@takes(pair_options(COUNT_OPTIONS))
def collocations(
    inputs: Inputs = (),
    *,
    texts: Iterable[str | None] | Any = None,
    **options: "Unpack[keywords.CollocationsKeywords]",
) -> Table:
    """Find the pairs of words that occur together more often than chance would have them.

    The rows are `word_a, word_b, count, pmi, log_dice, t_score, log_likelihood`, by falling
    log-likelihood. `word_b` comes up to `window` tokens after `word_a`, within a document.
    The corpus is files, folders, globs or URLs or, with `texts=`, strings.
    """
    if texts is not None and paths_of(inputs):
        raise UsageError("give either paths or texts=, not both")
    allowed = pair_options(COUNT_OPTIONS if texts is None else TEXT_OPTIONS)
    checked = make_options(with_window(options), allowed)
    corpus = corpus_of(inputs, checked) if texts is None else texts_corpus(texts)
    table: Table = collect(checked, corpus, lambda job: job.count(corpus))
    return table
