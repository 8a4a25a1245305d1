"""One job: its driver, the files that it writes, and its report."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.display import counted
from wordtally.engine import budget
from wordtally.engine.budget import Needs
from wordtally.engine.counts import Counts
from wordtally.engine.driver import Driver, open_driver
from wordtally.engine.mapstage import Corpus, Mapped, map_corpus
from wordtally.engine.results import counted_rows, result_of
from wordtally.errors import require_extra
from wordtally.inputs.choice import check_formats, check_options, formats_of
from wordtally.inputs.finding import Found, check_paths, find_sources
from wordtally.options import Options
from wordtally.options.formats import RECORDS
from wordtally.outputs.target import Target, open_target
from wordtally.outputs.writer import Result, output_format, write_result
from wordtally.storage.blobs import BlobWriter
from wordtally.storage.remote import is_url
from wordtally.storage.runs import Run

STATISTICS = ("files", "bytes", "documents", "tokens", "distinct", "splits", "spills")
LEFT_OUT = [
    ("binary", "binary file"),
    ("textless", "textless file"),
    ("malformed", "malformed record"),
    ("damaged", "damaged file"),
    ("sheets", "sheet"),
    ("unread", "name"),
]


class Report(NamedTuple):
    stats: dict[str, Any]
    left_out: list[str]  # said even when all else is quiet
    remarks: list[str]


class Job:
    """A driver, and the files that it will write. None of them appears until all are complete."""

    def __init__(self, driver: Driver, targets: dict[str, Target]) -> None:
        self.driver, self.options, self.targets = driver, driver.options, targets
        self.left_out = driver.warnings
        self.render: Callable[[str], tuple[bytes, list[str]]] | None = None

    def map(self, corpus: Corpus) -> Mapped:
        mapped = map_corpus(self.driver, corpus)
        counters = self.driver.counters
        counters.update({"skipped": corpus.found.skipped} if corpus.found.skipped else {})
        if what := " and ".join(counted(counters[n], noun) for n, noun in LEFT_OUT if counters[n]):
            self.left_out.append(f"left out {what}: {', '.join(sorted({*mapped.notes.left_out}))}")
        if self.options.where and not counters["documents"] and not self.options.shard:
            tests = " and ".join(map(str, self.options.where))
            self.left_out.append(
                f"--where {tests} keeps nothing; --by NAME --totals lists the values"
            )
        if passed_over := corpus.found.left_out:
            examples = ", ".join(passed_over[:3])
            self.left_out.append(f"left out {counted(len(passed_over), 'name')}: {examples}")
        return mapped

    def count(self, corpus: Corpus) -> Counts | Result:
        """Word counts, which can be put in any order; or rows for each document."""
        return counted_rows(self.driver, corpus, self.map(corpus))

    def rows(self, counts: Counts | Result, **changes: Any) -> Result:
        """The rows that the options ask for, with any changes to those options."""
        if self.options.plot and not self.render:
            from wordtally.analysis.pictures import watched

            counts, self.render = watched(self.driver, counts)
        if isinstance(counts, Result):
            return counts
        return result_of(self.driver, counts, self.options.replace(**changes))

    def write(self, counts: Counts | Result) -> None:
        as_tally = output_format(self.options)[0] == "tally"
        result = self.rows(counts, sort="word") if as_tally else self.rows(counts)
        threads = min(self.driver.budget.workers, 1 if self.options.memory else 16)
        write_result(self.targets["output"].write, result, self.options, threads)

    def write_kept(self, kept: Counts | Result) -> None:
        """Write the output, if there is one, from the result that the caller is keeping."""
        if "output" not in self.targets:
            return
        if isinstance(kept, Counts) and self.options.scheduler is not None:
            kept = kept._replace(runs=[self._shared(run) for run in kept.runs])
        counters = self.driver.counters.copy()  # the statistics are those of the count
        self.write(kept)
        self.driver.counters = counters

    def _shared(self, run: Run) -> Run:
        """A copy in scratch, which a cluster's workers can reach."""
        with run.blob.open() as reader, BlobWriter(self.driver.scratch) as copy:
            for chunk in reader.chunks(0, run.blob.size, 4 << 20):
                copy.write(chunk)
            return run._replace(blob=copy.finish())

    def finish(self) -> Report:
        driver, remarks = self.driver, []
        driver.release()
        if lacking := driver.counters["lacking"]:
            from wordtally.inputs.fields import text_fields

            field = " or ".join(map(repr, text_fields(self.options)))
            remarks.append(f"{counted(lacking, 'record')} had no field {field}, and so no words")
        if self.render:
            picture, complaints = self.render(str(self.options.plot).lower()[-3:])
            self.targets["plot"].write(picture)
            self.left_out += complaints
        stats: dict[str, Any] = dict.fromkeys(STATISTICS, 0)
        stats |= sorted(driver.counters.items())
        stats |= {
            "workers": driver.budget.workers,
            "kernel": driver.kernel,
            "seconds": round(time.monotonic() - driver.started, 4),
            "driver_cpu_seconds": round(time.thread_time(), 4),
        }
        if "stats" in self.targets:
            import json

            self.targets["stats"].write(json.dumps(stats, indent=2).encode() + b"\n")
        for target in self.targets.values():
            target.commit()
        return Report(stats, self.left_out, remarks)


def _output_needs(options: Options) -> int:
    format, codec = output_format(options)
    is_compressed = bool(codec) or format == "xlsx"
    needs = budget.ARROW_WRITER * (format == "parquet") + budget.COMPRESSOR * is_compressed
    return needs + budget.REMOTE * is_url(options.output or "")


@contextmanager
def open_job(options: Options, corpus: Corpus | None = None) -> Iterator[Job]:
    """Everything that can be refused before the work is refused here."""
    check_paths(options)
    needs = corpus.needs(options) if corpus else Needs()
    needs = needs._replace(driver=needs.driver + _output_needs(options))
    resume_key = corpus.resume_key(options) if corpus else ""
    paths = {name: path for name in ("output", "plot", "stats") if (path := getattr(options, name))}
    if options.plot:
        require_extra("matplotlib", "plot")
    with open_driver(options, needs, resume_key) as driver, ExitStack() as stack:
        yield Job(driver, {name: stack.enter_context(open_target(paths[name])) for name in paths})


def find_corpus(paths: Sequence[str], options: Options) -> Corpus:
    found = find_sources(paths, options)
    formats = formats_of(found.sources, options)
    kind = check_formats(formats, options)
    check_options(formats, kind, options)
    return Corpus(found, kind, formats, paths)


def texts_corpus(texts: Any) -> Corpus:
    """The caller's own strings as a corpus."""
    from wordtally.inputs.formats.strings import texts_source

    return Corpus(Found([texts_source(texts)], [], 0, 0), RECORDS)
