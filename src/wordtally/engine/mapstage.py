"""The driver's side of the map stage: plan the splits, gather the commits, check the sums."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally._native.parse.names import Numbering
from wordtally.engine import budget
from wordtally.engine.budget import Needs
from wordtally.engine.context import Context, context_after
from wordtally.engine.driver import Driver
from wordtally.engine.maptask import PLACE_BITS, Blame, Commit, MapTask, count_records, number_at
from wordtally.errors import UsageError
from wordtally.inputs.decoding import window_size
from wordtally.inputs.finding import Found
from wordtally.inputs.formats.base import Setting
from wordtally.inputs.formats.text import Text
from wordtally.inputs.frames import MAX_RECORD, MAX_TOKEN, STEP, Frame, Piece, Reading
from wordtally.inputs.notes import Notes
from wordtally.inputs.plan import Plan, Split, SplitId, shard_pieces
from wordtally.inputs.reader import Formats
from wordtally.inputs.sources import Source, versions
from wordtally.options import Options
from wordtally.options.formats import FORMATS, RECORDS
from wordtally.storage.remote import is_url, is_web
from wordtally.storage.runs import DamagedScratch, Run
from wordtally.tokens.mappers import Mappers
from wordtally.version import VERSION

SMALL_STREAM = 2 << 20
COMMIT_SECONDS = 600  # the most work that a dead worker costs
RESUME_SECONDS = 0.25, 60  # the least and the most time between checkpoints


class Corpus(NamedTuple):
    """What a job reads."""

    found: Found
    kind: str  # DOCUMENTS or RECORDS
    formats: Mapping[str, str] = {}  # each with the path of a file in it
    named: Sequence[str] = ()  # the paths as given

    @property
    def sources(self) -> list[Source]:
        return self.found.sources

    def needs(self, options: Options) -> Needs:
        urls = (source.address for source in self.sources if is_url(source.address))
        remote = max((budget.WEB if is_web(url) else budget.REMOTE for url in urls), default=0)
        formats = {*self.formats}
        # Any format of the job's kind may turn up in a tar that is read in one pass.
        is_open = any(s.contents and not s.contents.is_surveyed for s in self.sources)
        if is_open and not options.input_format:
            formats |= {name for name, entry in FORMATS.items() if entry.kind == self.kind}
        libraries = {FORMATS[name].library or name: FORMATS[name].memory for name in formats}
        mappers = Mappers(options)
        is_cut_anywhere = options.documents == "files" and not options.separator
        is_text = self.kind != RECORDS and formats <= {"text"}
        return Needs(
            driver=self.found.memory + remote + mappers.scheme.memory,
            worker=remote + mappers.memory + sum(libraries.values()),
            window=window_size(self.sources),
            records=mappers.scheme.whole or not (is_text and is_cut_anywhere),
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
    numbering: Numbering  # completes the names of documents


def _trailing(mappers: Mappers, formats: Formats, frame: Frame) -> Context:
    format = formats.of(frame.source)
    assert isinstance(format, Text)
    with Blame(mappers, format, frame):
        return context_after(mappers, format.cutter, frame)


class _Job:
    """The map stage as a runtime sees it."""

    def __init__(self, driver: Driver, corpus: Corpus) -> None:
        self.driver, options = driver, driver.options
        # Mappers need df for tf-idf too. A client or a callback stays with the driver.
        travelling = options.replace(
            doc_freq=options.doc_freq or options.tfidf, scheduler=None, progress=False
        )
        mappers = self.mappers = Mappers(travelling, corpus.kind == RECORDS)
        scheme, share = mappers.scheme, driver.budget.share
        longest = min(MAX_RECORD if scheme.whole else MAX_TOKEN, share // scheme.copies)
        is_unchanged = mappers.is_plain and options.errors == "strict" and not scheme.whole
        mappers.longest = MAX_TOKEN if is_unchanged else longest
        self.reading = Reading(
            travelling,
            corpus.kind,
            driver.budget.spare,
            mappers.longest,
            STEP * (4 if driver.budget.room > 256 * STEP else 1),
            apart=mappers.in_order or scheme.exact or bool(options.asked_fields),
            exact=scheme.exact,
            whole=scheme.whole,
        )
        self.notes = Notes()
        setting = Setting(self.reading, self.notes, driver.meter.advance, scheme.scanner())
        self.formats = Formats(setting)
        self.pieces = shard_pieces(corpus.sources, self.formats)
        self.size = sum(piece.end - piece.start for piece in self.pieces)
        spans = self.reading.by_file and mappers.reach and not scheme.whole
        self.slowness = mappers.slowness * max(
            (FORMATS[name].slowness for name in corpus.formats), default=1
        )
        trailing = partial(_trailing, mappers, self.formats) if spans else None
        self.plan = Plan(self.pieces, self.formats, driver.budget.workers, self.slowness, trailing)
        self.new_mapper = partial(MapTask, self.reading, driver.budget.room)
        self.done: set[SplitId] = set()

    def numbering(self, counted: dict[int, int]) -> Numbering:
        """Add up the records of each file's stretches. Those of earlier shards are read again."""
        earlier = [Piece(p.source, 0, p.start) for p in self.pieces if p.start and counted]
        tasks = [partial(count_records, self.reading, piece) for piece in earlier]
        for piece, records in zip(
            earlier, self.driver.runtime.run(tasks, False) if tasks else (), strict=True
        ):
            counted[number_at(piece.source, 0)] = records
        before = {}
        for _, stretches in groupby(sorted(counted), lambda stretch: stretch >> PLACE_BITS):
            total = 0
            for stretch in stretches:
                before[stretch], total = total, total + counted[stretch]
        return Numbering(before)

    def splits(self) -> Iterator[Split]:
        return self.plan.splits(self.done)

    def again(self, lost: Collection[SplitId]) -> Iterator[Split]:
        return self.plan.again(lost)

    def is_small(self, first: Sequence[Split]) -> bool:
        streamed = sum(split.size for split in first if split.frame) * self.slowness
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
        layout = self.plan.layout()
        return digest(VERSION, unidata_version, settings, versions(corpus.sources), layout)


def map_corpus(driver: Driver, corpus: Corpus) -> Mapped:
    job, options = _Job(driver, corpus), driver.options
    commits: list[Commit] = []
    if options.resume:
        from wordtally.engine.journal import Journal

        driver.journal = Journal(driver.scratch.folder(), job.fingerprint(corpus))
        commits = [c for c in driver.journal.records.values() if isinstance(c, Commit)]
        job.done = {key for commit in commits for key in commit.keys}
        driver.counters["resumed_splits"] = len(job.done)

    streams = any(source.size is None or source.contents for source in corpus.sources)
    driver.meter.start("map", None if streams else job.size)
    for commit in driver.runtime.map(job):
        if driver.journal and commit.keys:
            driver.journal.add(f"commit {len(commits)}", commit)
        commits.append(commit)
    driver.meter.finish()

    keys = [key for commit in commits for key in commit.keys]
    if len(keys) != len(job.plan.planned) or set(keys) != job.plan.planned:
        raise DamagedScratch(
            f"{len(job.plan.planned):,} splits were planned, and not each was counted once;"
            " run the job again"
        )
    notes, runs, counters = job.notes, defaultdict[str, list[Run]](list), driver.counters
    for commit in commits:
        notes.update(commit.notes)
        for channel, written in commit.runs.items():
            runs[channel] += written
    counters.update(notes.counters)
    counters.update(files=len(job.pieces), bytes=driver.meter.done, splits=len(keys))
    counters.update({"replaced": len(notes.replaced)} if notes.replaced else {})
    counted = runs["postings" if options.per_document else "words"]
    counters["combined_records"] = rows = sum(run.rows for run in counted)
    counters["spilled_records"] += rows
    counters["shuffled_bytes"] = sum(run.size for written in runs.values() for run in written)
    if (saved := sum(run.total for run in counted)) != counters["tokens"]:
        raise DamagedScratch(f"{counters['tokens']:,} tokens were mapped, but {saved:,} were saved")
    if corpus.kind == RECORDS and corpus.formats:
        from wordtally.inputs.fields import check_fields

        check_fields(options, notes)
    return Mapped(runs, notes, job.numbering(notes.records))
