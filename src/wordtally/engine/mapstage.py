"""The driver's side of the map stage: plan the splits, gather the commits, check the sums."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from wordtally.engine import budget
from wordtally.engine.budget import Needs
from wordtally.engine.context import context_after
from wordtally.engine.driver import Driver
from wordtally.engine.maptask import Blame, Commit, MapTask, tokenizer_for
from wordtally.errors import InputError, UsageError
from wordtally.inputs.blocks import LINE_ENDS, MAX_TOKEN, STEP, TOKEN_COPIES, Block, Notes, Reading
from wordtally.inputs.cutter import Cutter
from wordtally.inputs.decoding import window_size
from wordtally.inputs.plan import Key, Plan, Split, shard_pieces
from wordtally.inputs.reader import Piece, PieceReader, count_records
from wordtally.inputs.sources import Source
from wordtally.options import Options
from wordtally.storage.files import is_url
from wordtally.storage.runs import DamagedScratch, Run
from wordtally.tokens.mappers import Mappers
from wordtally.version import VERSION

SMALL_STREAM = 2 << 20
COMMIT_SECONDS = 600  # the most work that a dead worker costs
RESUME_SECONDS = 0.25, 60  # the least and the most time between checkpoints


class Corpus(NamedTuple):
    sources: list[Source]
    kind: str
    passed_over: Sequence[str] = ()
    named: Sequence[str] = ()  # the paths as given

    def needs(self, options: Options) -> Needs:
        remote = budget.REMOTE * any(is_url(source.location) for source in self.sources)
        return Needs(
            driver=len(self.sources) * budget.PER_FILE + remote,
            worker=remote + budget.ARROW_READER * (self.kind == "parquet"),
            window=window_size(self.sources),
            records=self.kind != "text" or options.documents == "lines",
        )

    def resume_key(self, options: Options) -> str:
        """Names the command, so that it finds its old folder even if that has gone stale."""
        if not options.resume:
            return ""
        if any(source.size is None for source in self.sources):
            raise UsageError("--resume needs files, which can be read again; not a stream")
        from wordtally.engine.journal import digest

        return digest(os.getcwd(), self.named, options.files_from, options.output, options.shard)


class Mapped(NamedTuple):
    runs: dict[str, list[Run]]
    notes: Notes


def _trailing(tokenizer: Mappers, cutter: Cutter, block: Block) -> tuple[bytes, ...]:
    with Blame(tokenizer, block):
        return context_after(tokenizer, cutter, block)


class _Job:
    """The map stage as a runtime sees it."""

    def __init__(self, driver: Driver, corpus: Corpus) -> None:
        self.driver, options = driver, driver.options
        # Mappers need df for tf-idf too. A client or a callback stays with the driver.
        travelling = options.replace(
            doc_freq=options.doc_freq or options.tfidf, scheduler=None, progress=False
        )
        step = STEP * (4 if driver.budget.room > 256 * STEP else 1)
        self.reading = Reading(travelling, corpus.kind, LINE_ENDS, driver.budget.spare, step=step)
        tokenizer = tokenizer_for(self.reading)
        if corpus.kind == "text" and (self.reading.whole_files or not tokenizer.in_order):
            self.reading = self.reading._replace(blanks=tokenizer.scheme.blanks)
        if not tokenizer.is_plain:
            longest = min(MAX_TOKEN, driver.budget.share // TOKEN_COPIES)
            self.reading = self.reading._replace(longest=longest)
        self.pieces = shard_pieces(corpus.sources, self.reading)
        self.size = sum(piece.end - piece.start for piece in self.pieces)
        self.reader = PieceReader(self.reading, driver.meter.advance, mapped=False)
        spans = self.reading.whole_files and tokenizer.reach
        trailing = partial(_trailing, tokenizer, self.reader.cutter) if spans else None
        self.slowness = tokenizer.slowness
        self.plan = Plan(self.pieces, self.reader, driver.budget.workers, self.slowness, trailing)
        self.new_mapper = partial(MapTask, self.reading, driver.budget.room)
        self.done: set[Key] = set()

    def count_records(self, pieces: list[Piece]) -> list[int]:
        plain = self.reading.options.replace(tokenizer="line", stop_words=())
        tasks = [partial(count_records, self.reading._replace(options=plain), p) for p in pieces]
        return list(self.driver.runtime.run(tasks, small=len(tasks) < 2))

    def splits(self) -> Iterator[Split]:
        return self.plan.splits(self.done)

    def again(self, lost: Collection[Key]) -> Iterator[Split]:
        return self.plan.again(lost)

    def is_small(self, first: Sequence[Split]) -> bool:
        streamed = sum(split.size for split in first if split.block) * self.slowness
        most = 1 if self.driver.options.split_size else 2
        return len(first) <= most and self.plan.is_small and streamed < SMALL_STREAM

    def advance(self, size: int) -> None:
        self.driver.meter.advance(size)

    def commit_interval(self) -> float:
        """A commit empties a table, so checkpoints grow rarer as there is more to lose anyway."""
        if self.driver.journal is None:
            return COMMIT_SECONDS
        elapsed = time.monotonic() - self.driver.started
        return min(max(elapsed / 8, RESUME_SECONDS[0]), RESUME_SECONDS[1])

    def fingerprint(self, corpus: Corpus) -> str:
        """Changes with anything that could make saved work wrong."""
        from unicodedata import unidata_version

        from wordtally.engine.journal import digest
        from wordtally.functions import fingerprint

        settings: dict[str, Any] = self.reading.options.as_dict()
        if callable(settings["tokenizer"]):
            settings["tokenizer"] = fingerprint(settings["tokenizer"])
        for name in ("jobs", "memory", "quiet", "stats"):
            del settings[name]
        local = (s.location for s in corpus.sources if not is_url(s.location))
        changed = [os.stat(path).st_ctime_ns for path in local]
        layout = self.plan.layout()
        return digest(VERSION, unidata_version, settings, corpus.sources, changed, layout)


def map_corpus(driver: Driver, corpus: Corpus) -> Mapped:
    job, options = _Job(driver, corpus), driver.options
    commits: list[Commit] = []
    if options.resume:
        from wordtally.engine.journal import Journal

        driver.journal = Journal(driver.scratch.folder(), job.fingerprint(corpus))
        commits = [c for c in driver.journal.records.values() if isinstance(c, Commit)]
        job.done = {key for commit in commits for key in commit.keys}
        driver.counters["resumed_splits"] = len(job.done)
    if options.per_document and corpus.kind in ("text", "jsonl") and not job.reading.whole_files:
        job.plan.number_records(job.count_records)

    streams = any(source.size is None for source in corpus.sources)
    driver.meter.start("map", None if streams else job.size)
    for commit in driver.runtime.map(job):
        if driver.journal and commit.keys:
            driver.journal.add(f"commit {len(commits)}", commit)
        commits.append(commit)
    driver.meter.finish()

    mapped = Mapped(defaultdict(list), job.reader.notes)
    keys = [key for commit in commits for key in commit.keys]
    for commit in commits:
        mapped.notes.update(commit.notes)
        for channel, runs in commit.runs.items():
            mapped.runs[channel] += runs
    counters = driver.counters
    counters.update(mapped.notes.counters)
    counters.update(files=len(job.pieces), bytes=driver.meter.done, splits=len(keys))
    counted = mapped.runs["postings" if options.per_document else "words"]
    counters["combined_records"] = rows = sum(run.rows for run in counted)
    counters["spilled_records"] += rows
    counters["shuffled_bytes"] = sum(run.size for runs in mapped.runs.values() for run in runs)
    saved = sum(run.total for run in counted)
    if saved != counters["tokens"] or len(set(keys)) < len(keys):
        raise DamagedScratch(f"{counters['tokens']:,} tokens were mapped, but {saved:,} were saved")
    _check_fields(options, mapped.notes)
    return mapped


def _check_fields(options: Options, notes: Notes) -> None:
    documents = notes.counters["documents"]
    for counter, field, flag in [
        ("lacking", options.field or "text", "--field"),
        ("unnamed", options.id_field, "--id-field"),
    ]:
        # A small shard may, by chance, hold only records that lack the field.
        if (100 if options.shard else 0) < documents == notes.counters[counter]:
            found = ", ".join(sorted(notes.fields)[:30]) or "none"
            raise InputError(
                f"no record has the field {field!r}; the fields found are {found}."
                f" Choose one with {flag}"
            )
