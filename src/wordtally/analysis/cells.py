"""The reducers' part of a matrix. It is apart so that they need not import NumPy."""

from collections.abc import Iterator

from wordtally._native.core.columns import Text
from wordtally._native.reduce.documents import name_rows, words_of
from wordtally.batches import Batch, Batches
from wordtally.engine.documents import Vocabulary
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run


def write_cells(
    vocabulary: Vocabulary, room: int, batches: Batches, store: Store
) -> list[list[Run]]:
    """[the documents' names, (starts a document, column + 1 or 0, count) for each row]"""
    names: list[Batch] = []

    def cells() -> Iterator[Batch]:
        for keys, counts, codes in vocabulary.annotate(batches, store, room):
            starts = name_rows(keys)
            rows = starts.at_least(1)
            if len(rows):
                found = words_of(keys).take(rows)
                names.append((Text.of(found[row] for row in range(len(found))),))
            yield starts, codes, counts

    written = write_run(store, cells(), ordered=False)
    return [write_run(store, names, ordered=False), written]
