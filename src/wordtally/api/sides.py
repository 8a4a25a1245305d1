"""The sides of a comparison. Each is a tally, a list of counts or a corpus, and ends as counts."""

import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.analysis.asking import nearest_options
from wordtally.analysis.keyness import NOT_FOR_COMPARING, comparison
from wordtally.compression import split_extensions
from wordtally.engine.compatibility import difference, name_of
from wordtally.engine.counts import Counts, open_counts, word_field
from wordtally.engine.lists import is_listed, listed_facts
from wordtally.engine.mapstage import Corpus
from wordtally.errors import InputError, UsageError
from wordtally.inputs.decoding import utf8_chunks, window_size
from wordtally.inputs.wordlists import ListParser, parser_for
from wordtally.jobs.job import Job, Report, find_corpus, open_job
from wordtally.jobs.tallies import open_tallies
from wordtally.options import RESOURCE_OPTIONS, Options, flag, settings_of
from wordtally.options.commands import INPUT_OPTIONS, KEY_OPTIONS, RESULT_OPTIONS
from wordtally.options.tokenizers import TokenizerOptions
from wordtally.options.words import WordOptions
from wordtally.outputs.writer import Result
from wordtally.storage.held import Held
from wordtally.storage.lookup import Lookup
from wordtally.storage.remote import is_url, public
from wordtally.storage.runs import MAGIC
from wordtally.table import hold_result

SUMMED = (  # the statistics of the counts that the comparison reports
    *("files", "bytes", "documents", "splits", "spills"),
    *("skipped", "replaced", "lacking", "malformed", "binary", "textless"),
)
SAMPLED_BYTES = 64 << 10
TOTAL_ROWS = ("total", "totals", "sum", "grand total")


class _Uncounted(NamedTuple):
    """A side that is still to be read."""

    name: str
    paths: list[str]


def _on_this_machine(options: Options) -> Options:
    """Return the options without a cluster, which only the count of a corpus can use."""
    scratch = None if is_url(options.scratch or "") else options.scratch
    return options.replace(scheduler=None, scratch=scratch)


def _is_tally(path: str) -> bool:
    if split_extensions(public(path))[0] == ".tally":
        return True
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(len(MAGIC)) == MAGIC
    except OSError:
        pass  # reading it as a corpus will say what is wrong
    return False


def _opened(side: Counts | list[str], options: Options) -> Counts | _Uncounted:
    if isinstance(side, Counts):
        return side
    name = ", ".join(map(public, side))
    if not any(map(_is_tally, side)):
        return _Uncounted("standard input" if name == "-" else name, side)
    counts, *others = open_tallies(side, options, may_replace=False)
    if others:
        raise UsageError(f"{name} names several tallies; wordtally merge adds them up")
    return counts


def _as_tally_did(tally: Counts, options: Options) -> Options:
    """Return the options with the token options of a tally, as far as they are known."""
    settings = tally.facts.settings
    if not (theirs := nearest_options(settings)):
        return options
    if settings["stop_words"] and not theirs.stop_words:
        raise UsageError(
            f"{name_of(tally)} does not hold its stop list; give the token options of that count"
        )
    adopted = {n: getattr(theirs, n) for n in (*TokenizerOptions.declared, *WordOptions.declared)}
    breaks = tuple(settings["break_at"])
    return options.replace(**adopted, ngram=tuple(settings["ngram"]), break_at=breaks)


def _list_job(side: _Uncounted, options: Options) -> tuple[Corpus, Options] | None:
    """Return the job that reads a side as a list of counts, if it is one."""
    if any(split_extensions(public(path))[0] != ".tsv" for path in side.paths):
        return None
    # Its words are shaped and dropped as a corpus's are, but are not cut again.
    shaping = [name for name in WordOptions.declared if not name.startswith("pattern")]
    kept = (*shaping, *RESULT_OPTIONS, *RESOURCE_OPTIONS, "encoding", "errors", "paths_read")
    reading = Options(**{name: getattr(options, name) for name in kept}, input_format="text")
    reading = _on_this_machine(reading)
    if options.ngram[1] > 1:
        reading = reading.replace(stem=False, lemma=False, keep=None)
    corpus = find_corpus(side.paths, reading)
    if not corpus.sources or corpus.sources[0].size is None:
        return None
    chunks = utf8_chunks(corpus.sources[0], reading, window_size(corpus.sources), lambda _: None)
    start = bytes(next(filter(None, chunks), b""))[:SAMPLED_BYTES].decode(errors="replace")
    settings = settings_of(options)
    plain = ListParser(side.name, settings, word_field(settings).has_blanks)
    parser = parser_for(plain, start, options.field or ("text",))
    return (corpus, reading.replace(tokenizer=parser, pairs=True)) if parser else None


def _refuse_a_total(listed: Counts) -> None:
    """Refuse a list with a row that is the sum of the others, as spreadsheets often have."""
    run, sums = listed.runs[0], (listed.facts.tokens, listed.facts.running)
    lookup = Lookup(run, 1)
    for word in (form for it in TOTAL_ROWS for form in (it, it.title(), it.upper())):
        if run.rows > 3 and (found := lookup.find(word.encode())) and 2 * found[0] in sums:
            raise InputError(f"{run.name}: the row {word} is the sum of the others; remove it")


class Comparison:
    """Counts the sides that need it, each in a job of its own, and then gives their rows."""

    def __init__(
        self, sides: Sequence[Counts | list[str]], options: Options, given: Mapping[str, Any]
    ) -> None:
        self.started = time.monotonic()
        self.options = _on_this_machine(options)  # for the job that compares
        self.reports: list[Report] = []
        self.held: list[Held] = []  # the counts last as long as these do
        opened = [_opened(side, options) for side in sides]
        tallies = [side for side in opened if isinstance(side, Counts)]
        named = [name for name, value in given.items() if value is not None]
        self._check_shape(opened, options, named)
        model = next((it for it in tallies if not is_listed(it.facts.settings)), None)
        has_options = any(name in KEY_OPTIONS for name in named)
        if model and not has_options and len(tallies) < len(opened):
            options = _as_tally_did(model, options)
        # Every input is found, and every refusal made, before anything is counted.
        jobs = {}
        for index, side in enumerate(opened):
            if isinstance(side, _Uncounted):
                listing = _list_job(side, options)
                if model and (has_options or not listing):
                    self._check_alike(model, side.name, options)
                jobs[index] = side.name, *(listing or (find_corpus(side.paths, options), options))
        self.tallies = [
            side if isinstance(side, Counts) else self._count(*jobs[index])
            for index, side in enumerate(opened)
        ]

    @staticmethod
    def _check_shape(sides: list[Counts | _Uncounted], options: Options, named: list[str]) -> None:
        groups = [side.is_grouped if isinstance(side, Counts) else options.by for side in sides]
        if len(sides) > 2 or (len(sides) == 1 and not groups[0]):
            raise UsageError("give two sides to compare, or one tally or corpus with --by groups")
        if len(sides) == 2 and any(groups):
            raise UsageError("groups are compared with each other, so give no second side")
        if all(isinstance(side, Counts) for side in sides):
            for name in (name for name in named if name in (*KEY_OPTIONS, *INPUT_OPTIONS)):
                raise UsageError(f"{flag(name)} is for a corpus, and a tally is counted already")

    @staticmethod
    def _check_alike(tally: Counts, name: str, options: Options) -> None:
        settings = tally.facts.settings, settings_of(options)
        if reason := difference(*settings, NOT_FOR_COMPARING, options.assume_same):
            raise InputError(f"cannot compare {name_of(tally)} and {name}: {reason}")

    def _count(self, name: str, corpus: Corpus, options: Options) -> Counts:
        whole = options.replace(**{name: getattr(Options, name) for name in RESULT_OPTIONS})
        self.held.append(held := Held(self.options.scratch))
        with open_job(whole, corpus) as job:
            rows = job.rows(job.count(corpus), sort="word", format="tally")
            hold_result(held, rows, as_tally=True)
            self.reports.append(job.finish())
        counts = open_counts(held.blob(), name)
        if isinstance(options.tokenizer, ListParser):
            _refuse_a_total(counts)
            return counts._replace(facts=listed_facts(counts.facts.tokens))
        return counts

    def rows(self, job: Job) -> Result:
        """Return the rows of the comparison. The job's report takes in those of the counts."""
        driver = job.driver
        driver.started = self.started
        driver.counters["files"] += len(self.tallies) - len(self.reports)
        for report in self.reports:
            driver.counters.update({n: report.stats[n] for n in SUMMED if n in report.stats})
            job.left_out += report.left_out
        result = comparison(self.tallies, driver)
        if job.options.plot:
            from wordtally.analysis.pictures import watched

            names = [*map(name_of, self.tallies)]
            if len({*names}) == 1:
                names = ["the group", "the rest"] if len(names) == 1 else ["A", "B"]
            drawn, job.render = watched(driver, result, names)
            assert isinstance(drawn, Result)
            return drawn
        return result
