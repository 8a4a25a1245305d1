"""Whole jobs, from inputs to a finished output. The library and the commands both call these."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

from wordtally.display import counted
from wordtally.engine import budget
from wordtally.engine.budget import Needs
from wordtally.engine.counts import Counts, facts_of, open_counts, settings_of, word_field
from wordtally.engine.driver import Driver, open_driver
from wordtally.engine.mapstage import Corpus, Mapped, map_corpus
from wordtally.engine.words import count_measure, word_rows, word_runs
from wordtally.errors import UsageError, require_extra
from wordtally.inputs.find import find_sources, identity
from wordtally.inputs.kinds import input_kind
from wordtally.options import Options
from wordtally.outputs.target import Target, open_target
from wordtally.outputs.writer import Result, output_format, write_result
from wordtally.storage.blobs import Blob
from wordtally.storage.files import is_url

STATISTICS = ("files", "bytes", "documents", "tokens", "distinct", "splits", "spills")


class Report(NamedTuple):
    stats: dict[str, Any]
    left_out: list[str]  # said even when all else is quiet
    remarks: list[str]


class Job:
    """A driver, and the files that it will write. None of them appears until all are complete."""

    def __init__(self, driver: Driver, targets: dict[str, Target]) -> None:
        self.driver, self.options, self.targets = driver, driver.options, targets
        self.left_out: list[str] = []
        self.spectrum: Any = None

    def map(self, corpus: Corpus) -> Mapped:
        mapped = map_corpus(self.driver, corpus)
        counters = self.driver.counters
        skipped = [(counters["binary"], "binary file"), (counters["malformed"], "malformed record")]
        if what := " and ".join(counted(*item) for item in skipped if item[0]):
            self.left_out.append(f"left out {what}: {', '.join(sorted({*mapped.notes.left_out}))}")
        if corpus.passed_over:
            examples = ", ".join(corpus.passed_over[:3])
            self.left_out.append(f"left out {counted(len(corpus.passed_over), 'name')}: {examples}")
        return mapped

    def count(self, corpus: Corpus) -> Counts | Result:
        """Word counts, which can be put in any order; or rows for each document."""
        mapped, driver, options = self.map(corpus), self.driver, self.options
        if options.per_document:
            from wordtally.engine.documents import document_fields, document_rows

            fields = document_fields(word_field(settings_of(options)), options)
            return Result(fields, partial(document_rows, driver, mapped))
        totals = driver.counters["tokens"], driver.counters["documents"]
        return Counts(word_runs(driver, mapped), facts_of(options, corpus.sources, *totals))

    def rows(self, counts: Counts | Result, **changes: Any) -> Result:
        """The rows that the options ask for, with any changes to those options."""
        if isinstance(counts, Result):
            return counts
        options, facts = self.options._replace(**changes), counts.facts
        self.driver.counters["tokens"] = facts.tokens
        if options.plot:
            from wordtally.analysis.spectrum import spectrum

            self.spectrum = spectrum(self.driver, counts)
        cut = set(facts.cut)
        harmless = -1 if ":" in facts.settings["tokenizer"] else 1  # map_reduce can give any count
        if options.min_count is not None and options.min_count > harmless:
            cut.add("min_count")
        if options.top is not None:
            cut.add("top")
        measure = count_measure(counts.width, facts.tokens, options)
        rows = partial(word_rows, self.driver, counts.runs, measure, options)
        return Result(counts.fields(options), rows, facts._replace(cut=sorted(cut)).header)

    def write(self, counts: Counts | Result) -> None:
        as_tally = output_format(self.options)[0] == "tally"
        result = self.rows(counts, sort="word") if as_tally else self.rows(counts)
        threads = min(self.driver.budget.workers, 1 if self.options.memory else 16)
        write_result(self.targets["output"].write, result, self.options, threads)

    def finish(self) -> Report:
        driver, remarks = self.driver, []
        driver.release()
        if lacking := driver.counters["lacking"]:
            field = self.options.field or "text"
            remarks.append(f"{counted(lacking, 'record')} had no field {field!r}, and so no words")
        if self.spectrum is not None:
            from wordtally.analysis.plot import render

            picture, complaints = render(self.spectrum, str(self.options.plot).lower()[-3:])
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
    needs = budget.ARROW_WRITER * (format == "parquet") + budget.COMPRESSOR * bool(codec)
    return needs + budget.REMOTE * is_url(options.output or "")


@contextmanager
def open_job(
    options: Options, corpus: Corpus | None = None, in_process: bool = False
) -> Iterator[Job]:
    """Everything that can be refused before the work is refused here."""
    needs = corpus.needs(options) if corpus else Needs()
    needs = needs._replace(driver=needs.driver + _output_needs(options))
    resume_key = corpus.resume_key(options) if corpus else ""
    paths = {name: path for name in ("output", "plot", "stats") if (path := getattr(options, name))}
    if len({os.path.realpath(path) for path in paths.values()}) < len(paths):
        raise UsageError("the rows, --plot and --stats must go to different files")
    if options.plot:
        require_extra("matplotlib", "plot")
    with open_driver(options, needs, resume_key, in_process) as driver, ExitStack() as stack:
        yield Job(driver, {name: stack.enter_context(open_target(paths[name])) for name in paths})


def find_corpus(paths: Sequence[str], options: Options) -> Corpus:
    sources, passed_over = find_sources(paths, options)
    kind = input_kind(sources, options)
    if kind == "parquet":
        require_extra("pyarrow", "arrow")
    return Corpus(sources, kind, passed_over, paths)


def open_tallies(paths: Sequence[str], options: Options, may_replace: bool) -> Iterator[Counts]:
    """The tallies in files, folders, globs or URLs. None of them is kept open.

    One counts as often as it is named, and otherwise once.
    """
    search = Options(include=("*.tally",), stats=options.stats, plot=options.plot)
    output = options.output and (identity(options.output) or options.output)
    seen = {identity(path) or path for path in paths}
    for path in paths:
        for source in find_sources([path], search)[0]:
            if source.size is None:
                raise UsageError(f"{source.label}: a tally must be a file, not a stream")
            key, named = identity(source.location) or source.location, source.name == path
            # One that a folder or a glob turns up may be an old sum, or may be all that is left.
            if key == output and not (may_replace and named):
                hint = "; to add to it, name it" if may_replace else ""
                raise UsageError(f"{source.name} is an input, so it cannot be the output{hint}")
            if named or key not in seen:
                seen.add(key)
                yield open_counts(Blob(source.location, source.size), source.name)
