"""The library's function for collocations."""

from typing import Any

from wordtally.api.running import Inputs, collect, corpus_of
from wordtally.options import COUNT_OPTIONS, make_options
from wordtally.options.measures import pair_options, with_window
from wordtally.options.signatures import takes
from wordtally.table import Table


@takes(pair_options(COUNT_OPTIONS))
def collocations(inputs: Inputs = (), **options: Any) -> Table:
    """Find the pairs of words that occur together more often than chance would have them.

    The rows are `word_a, word_b, count, pmi, log_dice, t_score, log_likelihood`, by falling
    log-likelihood. `word_b` comes up to `window` tokens after `word_a`, within a document.
    """
    checked = make_options(with_window(options), pair_options(COUNT_OPTIONS))
    corpus = corpus_of(inputs, checked)
    table: Table = collect(checked, corpus, lambda job: job.count(corpus))
    return table
