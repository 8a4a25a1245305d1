"""The library's functions that count a corpus."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

from wordtally.api.running import Inputs, collect, corpus_of, paths_of, warned
from wordtally.engine.mapstage import Corpus
from wordtally.engine.tfidf import check_several_documents
from wordtally.errors import UsageError, require_extra
from wordtally.jobs.job import open_job, texts_corpus
from wordtally.options import (
    COUNT_OPTIONS,
    FILE_OPTIONS,
    HADOOP_OPTIONS,
    OUTPUT_OPTIONS,
    Options,
    make_options,
)
from wordtally.options.signatures import takes
from wordtally.table import PathLike

if TYPE_CHECKING:
    from wordtally.api import keywords

TEXT_OPTIONS = tuple(name for name in COUNT_OPTIONS if name not in FILE_OPTIONS)
MAPPER_OPTIONS = tuple(n for n in COUNT_OPTIONS if n not in ("tokenizer", "pattern", "ngram"))
NOT_FOR_MATRICES = (*OUTPUT_OPTIONS, "doc_freq", "per_document", "by", "totals")
MATRIX_OPTIONS = tuple(name for name in COUNT_OPTIONS if name not in NOT_FOR_MATRICES)


def _count(corpus: Corpus, options: Options) -> Any:
    return collect(options, corpus, lambda job: job.count(corpus))


@takes(COUNT_OPTIONS)
def count(inputs: Inputs = (), **options: "Unpack[keywords.CountKeywords]") -> Any:
    """Count files, folders, globs or URLs. Gives a Tally or, with a measure, a Table."""
    checked = make_options(options)
    return _count(corpus_of(inputs, checked), checked)


@takes(TEXT_OPTIONS)
def count_texts(
    texts: Iterable[str | None] | Any, **options: "Unpack[keywords.CountTextsKeywords]"
) -> Any:
    """Count strings, or an Arrow, Polars or pandas column. Each string is one document."""
    return _count(texts_corpus(texts), make_options(options, TEXT_OPTIONS))


@takes(MAPPER_OPTIONS)
def map_reduce(
    mapper: Callable[[str], Iterable[tuple[str, int]] | None],
    inputs: Inputs = (),
    **options: "Unpack[keywords.MapReduceKeywords]",
) -> Any:
    """Call `mapper` on each line, and sum the (key, count) pairs that it gives."""
    if not callable(mapper):
        raise UsageError("the mapper must be a function from a line to (key, count) pairs")
    make_options(dict.fromkeys(options), MAPPER_OPTIONS)
    checked = make_options({**options, "tokenizer": mapper}).replace(pairs=True)
    return _count(corpus_of(inputs, checked), checked)


@takes(MATRIX_OPTIONS)
def document_term_matrix(
    inputs: Inputs = (),
    *,
    texts: Iterable[str | None] | Any = None,
    min_df: float = 1,
    max_df: float = 1.0,
    max_features: int | None = None,
    vocabulary: Iterable[str] | None = None,
    **options: "Unpack[keywords.DocumentTermMatrixKeywords]",
) -> tuple[Any, list[str], list[str]]:
    """(SciPy CSR matrix, words, documents) for files or, with `texts=`, for strings."""
    from wordtally.analysis.selection import make_selection

    checked = make_options(options, MATRIX_OPTIONS)
    selection = make_selection(min_df, max_df, max_features, vocabulary)
    if texts is not None and paths_of(inputs):
        raise UsageError("give either paths or texts=, not both")
    corpus = corpus_of(inputs, checked) if texts is None else texts_corpus(texts)
    require_extra("scipy", "sklearn")
    counting = checked.replace(per_document=True, doc_freq=vocabulary is None, tfidf=False)
    with open_job(counting, corpus) as job:
        mapped = job.map(corpus)
        # Only now: NumPy starts threads, and a process with threads cannot fork its workers.
        from wordtally.analysis import matrix as matrices

        matrix, words, documents = matrices.build_matrix(job.driver, mapped, selection)
        warned(job.finish())
    if checked.tfidf:
        check_several_documents(len(documents))
        frequencies = matrices.document_frequencies(matrix)
        matrix = matrices.weighted(matrix, frequencies, len(documents), checked.weighting)
    return matrix, words, documents


@takes(HADOOP_OPTIONS)
def hadoop_job(
    job: str,
    inputs: Inputs,
    output: PathLike,
    settings: Mapping[str, object] | None = None,
    **options: "Unpack[keywords.HadoopJobKeywords]",
) -> dict[str, int]:
    """Run one of Hadoop's word-count jobs, and return its counters. `settings` are its -D's."""
    from wordtally.hadoop.job import run_job

    lists = inputs if isinstance(inputs, str) else ",".join(paths_of(inputs))
    report, groups = run_job(job, lists, os.fsdecode(output), settings or {}, options)
    warned(report)
    return {name: value for group in groups.values() for name, value in group.items()}
