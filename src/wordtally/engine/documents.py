"""The reduce stages for results with a row for each word of each document."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from wordtally._native.combine.lexicon import Lexicon
from wordtally._native.core.columns import Numbers
from wordtally._native.reduce.documents import Labeller, Norms, Selector, words_of
from wordtally._native.reduce.measures import per_million, tfidf_weights
from wordtally._native.reduce.rekey import ranked, unranked
from wordtally.batches import Batch, Batches, Field, take, where_at_least
from wordtally.engine.driver import Driver
from wordtally.engine.mapstage import Mapped
from wordtally.engine.reducetask import Stage
from wordtally.engine.resort import sort_by_key
from wordtally.engine.words import word_runs
from wordtally.errors import InputError
from wordtally.options import Options
from wordtally.options.values import MAX_COUNT
from wordtally.outputs.forms import Form
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, read_run, write_run


class Vocabulary(NamedTuple):
    """Runs that give words a number. Words that they lack have `default`."""

    runs: list[Run]
    default: int

    def annotate(self, batches: Batches, store: Store, room: int) -> Batches:
        """Add each word's number as a column: in several passes, if the runs do not fit."""
        entries = chain.from_iterable(read_run(run) for run in self.runs)
        batches = (
            (keys, counts, Numbers.repeat(self.default, len(keys))) for keys, counts in batches
        )
        previous: list[Run] = []
        while True:
            lexicon = Lexicon(room // 2)
            for words, numbers in entries:
                lexicon.add(words, numbers)
                if lexicon.is_full():
                    break
            batches = map(partial(_look_up, lexicon), batches)
            if not lexicon.is_full():
                return batches
            runs = write_run(store, batches)
            for run in previous:
                store.remove(run.blob)
            batches, previous = chain.from_iterable(map(read_run, runs)), runs
            del lexicon


def _look_up(lexicon: Lexicon, batch: Batch) -> Batch:
    keys, counts, known = batch
    return keys, counts, lexicon.look_up(words_of(keys), known)


def _shared_words(batches: Batches, store: Store) -> list[Run]:
    """Most words are in one document, and need no entry."""
    return write_run(store, (where_at_least((words, df), df, 2) for words, _, df in batches))


def _weighted(
    vocabulary: Vocabulary, documents: int, scheme: str, room: int, batches: Batches, store: Store
) -> Iterator[Batch]:
    """Rows with their weights, and a row with each document's norm. Sorting puts that first."""
    norms = Norms()
    for keys, counts, frequencies in vocabulary.annotate(batches, store, room):
        weights = tfidf_weights(counts, frequencies, documents, scheme)
        yield keys, counts, weights
        if scheme == "sklearn":
            norms.add(keys, weights)
            yield norms.rows()
    norms.close()
    yield norms.rows()


def _sort_within(
    weigh: Callable[[Batches, Store], Batches] | None,
    by_count: bool,
    room: int,
    batches: Batches,
    store: Store,
) -> list[Run]:
    rows = weigh(batches, store) if weigh else batches
    if by_count:
        rows = ((ranked(batch[0], batch[1], True), *batch[1:]) for batch in rows)
    return sort_by_key(rows, store, room // 2 if weigh else room)


class _Choice(NamedTuple):
    is_ranked: bool
    least: int | None
    top: int | None

    def __call__(self, batches: Batches) -> Iterator[Batch]:
        selector = Selector(
            -MAX_COUNT if self.least is None else self.least,
            MAX_COUNT if self.top is None else self.top,
        )
        for batch in batches:
            if self.least is not None or self.top is not None:
                batch = take(batch, selector.select(batch[0], batch[1]))
            yield (unranked(batch[0], True), *batch[1:]) if self.is_ranked else batch


def _back_to_words(choice: _Choice, room: int, batches: Batches, store: Store) -> list[Run]:
    return sort_by_key(choice(batches), store, room)


def labelled(batches: Batches) -> Iterator[Batch]:
    """(document, word, count) and, if the rows have weights, those normalized."""
    labeller = Labeller()
    for keys, counts, *weights in batches:
        rows, names = labeller.label(keys)
        scaled = [labeller.normalize(keys, column) for column in weights]
        yield (names, *take((words_of(keys), counts, *scaled), rows))


def _present(choice: _Choice, tokens: int | None, batches: Batches) -> Iterator[Batch]:
    for batch in labelled(choice(batches)):
        yield batch if tokens is None else (*batch, per_million(batch[2], tokens))


def check_several_documents(documents: int) -> None:
    if documents == 1:
        raise InputError(
            "--tfidf compares documents, and the input is one; give more files,"
            " or make each line a document with --documents lines"
        )


def document_fields(word: Field, options: Options) -> tuple[Field, ...]:
    fields = [Field("document", str, has_blanks=True), word, Field("count", int)]
    fields += [Field("tfidf", float)] * options.tfidf
    return (*fields, Field("per_million", float)) if options.per_million else tuple(fields)


def document_rows(driver: Driver, mapped: Mapped, form: Form) -> Iterator[Any]:
    options, room, counters = driver.options, driver.budget.room, driver.counters
    runs, stage, weigh = mapped.runs["postings"], Stage(by_document=True), None
    if options.tfidf:
        check_several_documents(counters["documents"])
        shared = driver.rerun(word_runs(driver, mapped), Stage(_shared_words, width=2))
        counters["distinct"] = driver.merged_rows
        vocabulary = Vocabulary(shared, 1)
        weigh = partial(_weighted, vocabulary, counters["documents"], options.weighting, room)
    by_count = options.sort == "count" or options.top is not None
    choice, pairs = _Choice(by_count, options.min_count, options.top), None
    if weigh or by_count:
        # Each range loads the vocabulary, so there are no more of them than of workers.
        work, ranges = partial(_sort_within, weigh, by_count, room), weigh and driver.budget.workers
        runs = driver.rerun(runs, stage._replace(work=work, ranges=ranges or None))
        stage, pairs = stage._replace(width=2 if weigh else 1), driver.merged_rows
    if by_count and options.sort == "word":
        runs = driver.rerun(runs, stage._replace(work=partial(_back_to_words, choice, room)))
        choice = _Choice(False, None, None)
    tokens = counters["tokens"] if options.per_million else None
    yield from driver.deliver(runs, stage, partial(_present, choice, tokens), form)
    if not options.tfidf:
        counters["distinct"] = (pairs or driver.merged_rows) - counters["documents"]
