"""TF-IDF, which weighs the words of each document, or of each group taken as a document."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from wordtally._native.core.columns import Text
from wordtally._native.reduce.measures import normalized, tfidf_weights
from wordtally._native.reduce.sections import Carrier, Norms, words_of
from wordtally.batches import Batch, Batches, where_at_least
from wordtally.engine.driver import Driver
from wordtally.engine.mapstage import Mapped
from wordtally.engine.reducetask import DOCUMENTS, GROUPS, NO_SECTIONS, Stage
from wordtally.engine.sections import section_rows, with_running
from wordtally.engine.vocabulary import Vocabulary
from wordtally.engine.words import count_measure, count_sections, word_runs
from wordtally.errors import InputError
from wordtally.outputs.forms import Form
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run


def check_several_documents(documents: int) -> None:
    if documents == 1:
        raise InputError(
            "--tfidf compares documents, and the input is one; give more files,"
            " or make each line a document with --documents lines"
        )


def words_in(sections: int, keys: Text) -> list[Text]:
    return [words_of(keys, sections)]


def _shared_words(batches: Batches, store: Store) -> list[Run]:
    """Most words are in one document, and need no entry."""
    return write_run(store, (where_at_least((words, df), df, 2) for words, _, df in batches))


def _weighted(
    vocabulary: Vocabulary,
    sections: int,
    documents: int,
    scheme: str,
    room: int,
    batches: Batches,
    store: Store,
) -> Iterator[Batch]:
    """Yield rows with their weights, and a row with each section's norm. Sorting puts it first."""
    norms = Norms(sections)
    for keys, counts, found in vocabulary.annotate(
        batches, partial(words_in, sections), store, room
    ):
        weights = tfidf_weights(counts, found, documents, scheme)
        yield keys, counts, weights
        if scheme == "sklearn":
            norms.add(keys, weights)
            yield norms.rows()
    norms.close()
    yield norms.rows()


def _scaled(sections: int, has_norms: bool, has_rates: bool, batches: Batches) -> Batches:
    norms = Carrier(sections, True)
    batches = (
        (keys, counts, normalized(weights, norms.carry(keys, weights) if has_norms else None))
        for keys, counts, weights in batches
    )
    return with_running(sections, batches) if has_rates else batches


def tfidf_rows(driver: Driver, mapped: Mapped, form: Form) -> Iterator[Any]:
    """Yield (document or group, word, count, weight) and perhaps the count per million."""
    options, room, heads = driver.options, driver.budget.room, mapped.runs["heads"]
    if options.by is None:
        sections, runs = DOCUMENTS, mapped.runs["postings"]
        check_several_documents(documents := driver.counters["documents"])
        frequencies = word_runs(driver, mapped)
    else:
        sections, runs, heads = GROUPS, mapped.runs["words"], driver.rerun(heads, Stage())
        if (documents := sum(run.rows for run in heads)) == 1:
            raise InputError(f"--tfidf compares groups, and --by {options.by} gives only one")
        frequencies = driver.rerun(runs, Stage(partial(count_sections, GROUPS, room)), keep=True)
    shared = driver.rerun(frequencies, Stage(_shared_words, width=2, census=NO_SECTIONS))
    weigh = partial(_weighted, Vocabulary(shared, 1), sections, documents, options.weighting, room)
    measure = count_measure(1, None, options, sections)
    measure = measure._replace(stage=Stage(), prepare=weigh, added=1)
    scale = partial(_scaled, sections, options.weighting == "sklearn", options.per_million)
    rename = mapped.numbering if sections == DOCUMENTS else None
    yield from section_rows(driver, runs + heads, sections, measure, options, form, scale, rename)
