"""The library's functions. Keyword arguments are the command line's options: see docs/usage.md."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import Any

from wordtally.engine.counts import Counts
from wordtally.engine.documents import check_several_documents
from wordtally.engine.mapstage import Corpus
from wordtally.engine.merging import combined
from wordtally.errors import LeftOutWarning, UsageError, require_extra
from wordtally.inputs.texts import texts_source
from wordtally.jobs import Job, Report, find_corpus, open_job, open_tallies
from wordtally.options import (
    COUNT_OPTIONS,
    FILE_OPTIONS,
    OUTPUT_OPTIONS,
    RESOURCE_OPTIONS,
    Options,
    make_options,
)
from wordtally.outputs.target import check_writable
from wordtally.outputs.writer import Result, output_format
from wordtally.storage.files import is_url
from wordtally.storage.held import SHAREABLE, Held
from wordtally.table import PathLike, Rows, Table, hold_result
from wordtally.tally import Tally, WordTable

Inputs = PathLike | Iterable[PathLike]
TEXT_OPTIONS = tuple(name for name in COUNT_OPTIONS if name not in FILE_OPTIONS)
MATRIX_OPTIONS = tuple(
    name for name in COUNT_OPTIONS if name not in (*OUTPUT_OPTIONS, "doc_freq", "per_document")
)


def _paths(inputs: Inputs) -> list[str]:
    if hasattr(inputs, "readline"):
        raise UsageError("give a path, not an open file; count_texts takes the lines of one")
    try:
        many = [inputs] if isinstance(inputs, str | bytes | os.PathLike) else inputs
        paths = [os.fsdecode(path) for path in many]
    except TypeError:
        raise UsageError("give a path or a list of paths; count_texts takes strings") from None
    if any("\0" in path for path in paths):
        raise UsageError("a path cannot hold a NUL")
    return paths


def _corpus(inputs: Inputs, options: Options) -> Corpus:
    if not (paths := _paths(inputs)) and not options.files_from:
        raise UsageError("give at least one input")
    return find_corpus(paths, options)


def _stats(report: Report) -> dict[str, Any]:
    """Warn of what was left out."""
    for message in report.left_out:
        warnings.warn(message, LeftOutWarning, stacklevel=4)
    return report.stats


def _kind_of(table: WordTable) -> Any:
    return Tally(table) if len(table.columns) == 2 else table


def _collect(
    options: Options, corpus: Corpus | None, produce: Callable[[Job], Counts | Result]
) -> Any:
    """Run a job, and keep its result in an object."""
    output_format(options)
    if options.output:
        check_writable(options.output)
    scratch = None if is_url(options.scratch or "") else options.scratch
    table: Table
    running = options._replace(output=None, format=None)
    with open_job(running, corpus, in_process=not (corpus or SHAREABLE)) as job:
        produced = produce(job)
        if isinstance(produced, Result):
            table = result = Table(Rows(produced, scratch), _stats(job.finish()))
        else:
            held = Held(scratch)
            rows = job.rows(produced, sort="word", per_million=False)
            hold_result(held, rows, as_tally=True)
            kept = {
                name: getattr(options, name) for name in ("sort", "per_million", "jobs", "memory")
            }
            table = WordTable(held, "the tally", {**kept, "scratch": scratch}, _stats(job.finish()))
            result = _kind_of(table)
    if options.output:
        table.save(options.output, format=options.format)
    return result


def _count(corpus: Corpus, options: Options) -> Any:
    return _collect(options, corpus, lambda job: job.count(corpus))


def count(inputs: Inputs = (), **options: Any) -> Any:
    """Count files, folders, globs or URLs. Gives a Tally or, with a measure, a Table."""
    checked = make_options(options)
    return _count(_corpus(inputs, checked), checked)


def count_texts(texts: Iterable[str | None] | Any, **options: Any) -> Any:
    """Count strings, or an Arrow, Polars or pandas column. Each string is one document."""
    return _count(Corpus([texts_source(texts)], "texts"), make_options(options, TEXT_OPTIONS))


def map_reduce(
    mapper: Callable[[str], Iterable[tuple[str, int]] | None], inputs: Inputs = (), **options: Any
) -> Any:
    """Call `mapper` on each line, and sum the (key, count) pairs that it gives."""
    if not callable(mapper):
        raise UsageError("the mapper must be a function from a line to (key, count) pairs")
    allowed = [name for name in COUNT_OPTIONS if name not in ("tokenizer", "pattern", "ngram")]
    make_options(dict.fromkeys(options), allowed)
    checked = make_options({**options, "tokenizer": mapper})._replace(pairs=True)
    return _count(_corpus(inputs, checked), checked)


def load(path: PathLike) -> Any:
    """Open a .tally file. Gives a Tally or, if it holds document frequencies, a Table."""
    name = os.fsdecode(path)
    return _kind_of(WordTable(Held.of_file(name), name, {}, {}))


def _tallies(given: Iterable[Tally | Table | PathLike], options: Options) -> list[Counts]:
    found: list[Counts] = []
    tables = (item.table if isinstance(item, Tally) else item for item in given)
    for are_paths, items in groupby(tables, lambda item: isinstance(item, str | os.PathLike)):
        group: list[Any] = list(items)
        if are_paths:
            found += open_tallies(_paths(group), options, may_replace=True)
        elif all(isinstance(table, WordTable) for table in group):
            found += (table._counts for table in group)
        else:
            raise UsageError("give tallies, or the paths of .tally files")
    return found


def merge(tallies: Iterable[Tally | Table | PathLike] | PathLike, **options: Any) -> Any:
    """The exact sum of tallies, or of .tally files."""
    checked = make_options(options, OUTPUT_OPTIONS + RESOURCE_OPTIONS)
    # The list keeps alive the tallies of a generator, and so their files.
    items = [tallies] if isinstance(tallies, str | os.PathLike | Tally) else list(tallies)
    if not items:
        raise UsageError("give at least one tally")
    counts = combined(_tallies(items, checked))
    return _collect(checked, None, lambda _: counts)


def compare(a: Tally | Table | PathLike, b: Tally | Table | PathLike, **options: Any) -> Table:
    """The words that set two corpora apart, by log-likelihood and log ratio."""
    from wordtally.analysis.keyness import COMPARE_OPTIONS, comparison

    checked = make_options(options, COMPARE_OPTIONS)
    tallies = _tallies([a, b], checked)
    table: Table = _collect(checked, None, lambda job: comparison(tallies, job.driver))
    return table


def document_term_matrix(
    inputs: Inputs = (),
    *,
    texts: Iterable[str | None] | Any = None,
    min_df: float = 1,
    max_df: float = 1.0,
    max_features: int | None = None,
    vocabulary: Iterable[str] | None = None,
    **options: Any,
) -> tuple[Any, list[str], list[str]]:
    """(SciPy CSR matrix, words, documents) for files or, with `texts=`, for strings."""
    from wordtally.analysis.selection import make_selection

    checked = make_options(options, MATRIX_OPTIONS)
    selection = make_selection(min_df, max_df, max_features, vocabulary)
    if texts is not None and _paths(inputs):
        raise UsageError("give either paths or texts=, not both")
    corpus = _corpus(inputs, checked) if texts is None else Corpus([texts_source(texts)], "texts")
    require_extra("scipy", "sklearn")
    counting = checked._replace(per_document=True, doc_freq=vocabulary is None, tfidf=False)
    with open_job(counting, corpus) as job:
        mapped = job.map(corpus)
        # Only now: NumPy starts threads, and a process with threads cannot fork its workers.
        from wordtally.analysis import matrix as matrices

        matrix, words, documents = matrices.build_matrix(job.driver, mapped, selection)
        _stats(job.finish())
    if checked.tfidf:
        check_several_documents(len(documents))
        frequencies = matrices.document_frequencies(matrix)
        matrix = matrices.weighted(matrix, frequencies, len(documents), checked.weighting)
    return matrix, words, documents


def hadoop_job(
    job: str,
    inputs: Inputs,
    output: PathLike,
    settings: Mapping[str, object] | None = None,
    **options: Any,
) -> dict[str, int]:
    """Run one of Hadoop's word-count jobs, and return its counters. `settings` are its -D's."""
    from wordtally.hadoop.job import run_job

    lists = inputs if isinstance(inputs, str) else ",".join(_paths(inputs))
    report, groups = run_job(job, lists, os.fsdecode(output), settings or {}, options)
    _stats(report)
    return {name: value for group in groups.values() for name, value in group.items()}
