"""Running a job: a tokenizer, a key, and an output stage that writes Hadoop's part files."""

import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally._native.reduce.rekey import hadoop_partitions, joined, unranked
from wordtally.batches import Batch, Batches, cut
from wordtally.engine.driver import Driver
from wordtally.engine.mapstage import Corpus
from wordtally.engine.reducetask import NO_SECTIONS, Stage
from wordtally.engine.resort import sort_by_key, sort_by_rank
from wordtally.engine.sections import labelled
from wordtally.errors import OutputError, ResourceError, UsageError
from wordtally.hadoop.paths import find_files, local_path, with_short_names
from wordtally.hadoop.settings import Settings, parse_settings
from wordtally.jobs.job import Report, open_job
from wordtally.options import HADOOP_OPTIONS, make_options
from wordtally.options.formats import DOCUMENTS
from wordtally.outputs.lines import separated
from wordtally.outputs.target import open_target, unwritable
from wordtally.storage.blobs import BlobWriter, Store
from wordtally.storage.parts import Part, PartOutlet
from wordtally.storage.runs import Run
from wordtally.storage.scratch import Scratch
from wordtally.system.files import sync_folder

Counters = dict[str, dict[str, int]]


class Kind(NamedTuple):
    tokenizer: str
    part: str = "part-r-"
    per_document: bool = False


JOBS = {
    "wordcount": Kind("hadoop"),
    "wordcount-mapred": Kind("hadoop", part="part-"),
    "wordcount-boundary": Kind("hadoop-boundary"),
    "docwordcount": Kind("hadoop-boundary", per_document=True),
}


def _name_files(delimiter: bytes, room: int, batches: Batches, store: Store) -> list[Run]:
    rows = ((joined(words, delimiter, names), counts) for names, words, counts in labelled(batches))
    return sort_by_key(rows, store, room)


def _partition(reducers: int, room: int, batches: Batches, store: Store) -> list[Run]:
    """A rank counts down, so that the first reducer's keys come first."""
    rows = ((*batch, hadoop_partitions(batch[0], reducers, descending=True)) for batch in batches)
    return sort_by_rank(rows, store, room, None)


def _shares(reducers: int, batches: Batches) -> Iterator[tuple[int, Batch]]:
    """Rows that are in the order of their reducers, as (reducer, its rows)."""
    for keys, counts in batches:
        if reducers == 1:
            yield 0, (keys, counts)
            continue
        batch, start = (unranked(keys, False), counts), 0
        owners = hadoop_partitions(batch[0], reducers)
        while start < len(owners):
            stop = bisect_right(owners, owners[start], start)
            yield owners[start], cut(batch, start, stop)
            start = stop


def _format(
    settings: Settings, batches: Batches, store: Store
) -> tuple[list[Part], dict[int, int]]:
    """The lines of a range, and the offset in them at which each reducer's end."""
    layout, ends = separated(settings.separator.encode(), ["raw", "raw"]), {}
    with BlobWriter(store) as blob:
        outlet = PartOutlet(blob, layout.formatter())
        for reducer, batch in _shares(settings.reducers, batches):
            outlet.add(batch)
            ends[reducer] = blob.size
        return outlet.finish(), ends


def _by_reducer(driver: Driver, runs: list[Run], settings: Settings) -> Iterator[tuple[int, Any]]:
    """The output as (reducer, chunk), in order."""
    if settings.reducers > 1:
        runs = driver.rerun(runs, Stage(partial(_partition, settings.reducers, driver.budget.room)))
    for parts, ends in driver.reduce(runs, Stage(partial(_format, settings), census=NO_SECTIONS)):
        chunks, chunk, offset = driver.read_back(parts), memoryview(b""), 0
        for reducer, end in ends.items():
            while offset < end:
                chunk = chunk or memoryview(next(chunks))
                share, chunk = chunk[: end - offset], chunk[end - offset :]
                offset += len(share)
                yield reducer, share
        next(chunks, None)  # the checksum is compared at the end


def _write_parts(folder: str, names: list[str], chunks: Iterator[tuple[int, Any]]) -> int:
    written, (owner, chunk) = 0, next(chunks, (-1, b""))
    for reducer, name in enumerate(names):
        with open_target(f"{folder}/{name}") as target:
            while owner == reducer:
                target.write(chunk)
                written, (owner, chunk) = written + len(chunk), next(chunks, (-1, b""))
            target.commit()
    return written


def _counters(counters: Counter[str], written: int) -> Counters:
    return {
        "Job Counters": {"Launched map tasks": counters["splits"]},
        "Map-Reduce Framework": {
            "Map input records": counters["lines"],
            "Map output records": counters["tokens"],
            "Combine input records": counters["tokens"],
            "Combine output records": counters["combined_records"],
            "Reduce input groups": counters["distinct"],
            "Reduce input records": counters["combined_records"],
            "Reduce output records": counters["distinct"],
            "Spilled Records": counters["spilled_records"],
        },
        "File Input Format Counters": {"Bytes Read": counters["bytes"]},
        "File Output Format Counters": {"Bytes Written": written},
    }


def _refuse_existing(output: str) -> None:
    if os.path.lexists(output):
        raise OutputError(f"{output}: the output folder already exists; remove it or name another")


def run_job(
    name: str, inputs: str, output: str, given: Mapping[str, object], options: Mapping[str, Any]
) -> tuple[Report, Counters]:
    if name not in JOBS:
        raise UsageError(f"there is no job {name!r}; choose from {', '.join(JOBS)}")
    kind, settings, output = JOBS[name], parse_settings(given), local_path(output)
    checked = make_options(options, HADOOP_OPTIONS)
    checked = checked.replace(
        tokenizer=kind.tokenizer,
        input_format="text",
        per_document=kind.per_document,
        split_size=checked.split_size or settings.split_size,
    )
    _refuse_existing(output)
    found = find_files(inputs, settings.recursive, checked, output)
    if kind.per_document:
        found = found._replace(sources=with_short_names(found.sources))
    corpus = Corpus(found, DOCUMENTS, {}, (name, inputs, output, repr(settings)))
    # The parts are gathered beside OUTPUT, in a folder that is swept as scratch is.
    parent = os.path.dirname(os.path.abspath(output))
    with (
        open_job(checked, corpus) as job,
        closing(Scratch(parent, prefix=".wordtally-")) as staging,
    ):
        try:
            staging.prepare()
            os.mkdir(folder := f"{staging.folder()}/output")
        except (OSError, ResourceError) as error:
            raise unwritable(output, error.__context__ or error) from None
        driver, mapped = job.driver, job.map(corpus)
        runs = mapped.runs["words"]
        if kind.per_document:
            work = partial(_name_files, settings.delimiter.encode(), driver.budget.room)
            runs = driver.rerun(mapped.runs["postings"], Stage(work, by_document=True))
            driver.counters["combined_records"] = sum(run.rows for run in runs)
        names = [f"{kind.part}{reducer:05}" for reducer in range(settings.reducers)]
        written = _write_parts(folder, [*names, "_SUCCESS"], _by_reducer(driver, runs, settings))
        report = job.finish()
        _refuse_existing(output)
        try:
            os.rename(folder, output)
        except OSError as error:
            raise unwritable(output, error) from None
        sync_folder(parent)
    return report, _counters(driver.counters, written)
