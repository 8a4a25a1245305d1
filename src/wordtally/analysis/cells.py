"""The reducers' part of a matrix. It is apart so that they need not import NumPy."""

from collections.abc import Iterator
from functools import partial

from wordtally._native.core.columns import Text
from wordtally._native.reduce.sections import are_words, words_of
from wordtally.batches import Batch, Batches
from wordtally.engine.reducetask import DOCUMENTS
from wordtally.engine.tfidf import words_in
from wordtally.engine.vocabulary import Vocabulary
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run


def write_cells(
    vocabulary: Vocabulary, room: int, batches: Batches, store: Store
) -> list[list[Run]]:
    """[the documents' names, (holds a word, column + 1 or 0, count) for each row]"""
    names: list[Batch] = []

    def cells() -> Iterator[Batch]:
        words = partial(words_in, DOCUMENTS)
        for keys, counts, codes in vocabulary.annotate(batches, words, store, room):
            is_word = are_words(keys, DOCUMENTS)
            rows = is_word.buckets(0)[0]
            if len(rows):
                found = words_of(keys, DOCUMENTS).take(rows)
                names.append((Text.of(found[row] for row in range(len(found))),))
            yield is_word, codes, counts

    written = write_run(store, cells(), ordered=False)
    return [write_run(store, names, ordered=False), written]
