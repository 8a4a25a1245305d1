"""The document-term matrix."""

from collections.abc import Iterator
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from wordtally._native.core.columns import Numbers, Text, numbers_from_bytes
from wordtally._native.reduce.measures import tfidf_weights
from wordtally.analysis.cells import write_cells
from wordtally.analysis.selection import Selection
from wordtally.batches import Batch, Batches, join, take
from wordtally.engine.driver import Driver
from wordtally.engine.mapstage import Mapped
from wordtally.engine.reducetask import NO_SECTIONS, Stage
from wordtally.engine.results import warn_of_phrases
from wordtally.engine.vocabulary import Vocabulary
from wordtally.engine.words import word_runs
from wordtally.errors import UsageError, import_extra
from wordtally.storage.background import Background
from wordtally.storage.runs import read_run, write_run


def _numbers(array: Any) -> Numbers:
    return numbers_from_bytes(np.asarray(array, np.int64).tobytes(), False)


def _within(least: float, most: float, batches: Batches) -> Iterator[Batch]:
    for batch in batches:
        df = np.asarray(batch[2])
        yield take(batch, _numbers(np.flatnonzero((least <= df) & (df <= most))))


def _choose_words(driver: Driver, mapped: Mapped, selection: Selection) -> Text:
    if selection.vocabulary is not None:
        return Text.of(word.encode(errors="replace") for word in selection.vocabulary)
    documents = driver.counters["documents"]
    least, most = (n if isinstance(n, Integral) else n * documents for n in selection[:2])
    if documents and most < least:
        raise UsageError(
            f"min_df asks for {least:g} of the {documents:,} documents, but at most {most:g} can"
            " hold a word that is kept; lower it, or raise max_df"
        )
    limit, held, rows = selection.max_features, [(Text.of([]), Numbers(0))], 0
    stage = Stage(width=2, census=NO_SECTIONS)
    batches = driver.deliver(word_runs(driver, mapped), stage, iter, None)
    for words, counts, _ in _within(least, most, batches):
        held.append((words, counts))
        rows += len(words)
        if limit and rows > max(2 * limit, 1 << 17):
            held, rows = [_most_frequent(held, limit)], limit
    chosen: Text = (_most_frequent(held, limit) if limit else join(held))[0]
    return chosen


def _most_frequent(batches: list[Batch], limit: int) -> Batch:
    """Ties go to the earlier word. The text is copied, which frees the blocks that held it."""
    batch = join(batches)
    best = np.sort(np.argsort(-np.asarray(batch[1]), kind="stable")[:limit])
    words, counts = take(batch, _numbers(best))
    return Text.of(words[row] for row in range(len(words))), counts


def build_matrix(
    driver: Driver, mapped: Mapped, selection: Selection
) -> tuple[Any, list[str], list[str]]:
    """(counts as SciPy CSR, words, documents)"""
    warn_of_phrases(driver)
    words = _choose_words(driver, mapped, selection)
    entries = words, _numbers(np.arange(1, len(words) + 1))
    runs = write_run(driver.scratch, [entries], ordered=False)
    work = partial(write_cells, Vocabulary(runs, 0), driver.budget.room)
    stage = Stage(work, by_document=True, ranges=driver.budget.workers)
    importer = Background()  # SciPy loads while this thread only waits for the reducers
    importer.start(partial(import_extra, "scipy.sparse", "sklearn"))
    documents: list[str] = []
    starts, columns, values, cells = [], [np.empty(0, np.int32)], [np.empty(0, np.int64)], 0
    for names, parts in driver.reduce(mapped.runs["postings"], stage):
        for (text,) in (batch for run in names for batch in read_run(run)):
            documents += mapped.numbering(text).tolist()
        for batch in (batch for run in parts for batch in read_run(run)):
            is_word, codes, counts = map(np.asarray, batch)
            kept = np.flatnonzero((codes > 0) & (is_word == 1))
            starts.append(cells + np.searchsorted(kept, np.flatnonzero(is_word == 0)))
            columns.append((codes[kept] - 1).astype(np.int32))
            values.append(counts[kept])
            cells += len(kept)
    arrays = np.concatenate(values), np.concatenate(columns), np.concatenate([*starts, [cells]])
    importer.wait()
    sparse = import_extra("scipy.sparse", "sklearn")
    matrix = sparse.csr_matrix(arrays, shape=(len(documents), len(words)))
    matrix.sort_indices()  # a fixed vocabulary may be in any order
    return matrix, words.tolist(), documents


def document_frequencies(matrix: Any) -> Any:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def weighted(matrix: Any, frequencies: Any, documents: int, scheme: str) -> Any:
    """TF-IDF of a matrix of counts, for words found in `frequencies` of so many documents."""
    counts, found = _numbers(matrix.data), _numbers(frequencies[matrix.indices])
    weights = np.array(tfidf_weights(counts, found, documents, scheme))
    if scheme == "sklearn":
        rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        weights /= np.sqrt(np.bincount(rows, weights * weights, matrix.shape[0]))[rows]
    return type(matrix)((weights, matrix.indices, matrix.indptr), shape=matrix.shape)
