"""Adding to each row a number that belongs to one of its words, within the budget."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from wordtally._native.combine.lexicon import Lexicon
from wordtally._native.core.columns import Numbers, Text
from wordtally._native.core.tuples import NamedTuple
from wordtally.batches import Batch, Batches
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, read_run, write_run

WordsIn = Callable[[Text], Sequence[Text]]  # from keys to the columns of words to look up


class Vocabulary(NamedTuple):
    """Runs that give words a number. Words that they lack have `default`."""

    runs: list[Run]
    default: int

    def annotate(self, batches: Batches, words_in: WordsIn, store: Store, room: int) -> Batches:
        """Add a column for each column of words: in several passes, if the runs do not fit."""
        entries = chain.from_iterable(read_run(run) for run in self.runs)
        default: int | None = self.default
        previous: list[Run] = []
        while True:
            lexicon = Lexicon(room // 2)
            for words, numbers in entries:
                lexicon.add(words, numbers)
                if lexicon.is_full():
                    break
            batches = map(partial(_look_up, lexicon, words_in, default), batches)
            if not lexicon.is_full():
                return batches
            runs = write_run(store, batches, ordered=False)
            for run in previous:
                store.remove(run.blob)
            batches, previous, default = chain.from_iterable(map(read_run, runs)), runs, None
            del lexicon


def _look_up(lexicon: Lexicon, words_in: WordsIn, default: int | None, batch: Batch) -> Batch:
    """With no default, the last columns hold what earlier passes found."""
    words = words_in(batch[0])
    if default is not None:
        batch += (Numbers.repeat(default, len(batch[0])),) * len(words)
    return (*batch[: -len(words)], *map(lexicon.look_up, words, batch[-len(words) :]))
