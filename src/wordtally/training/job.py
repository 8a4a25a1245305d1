"""The job of `wordtally bpe`: count a corpus or add up tallies, and train on the sum."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from wordtally._native.train.bpe import scaled
from wordtally.batches import Batches, where_at_least
from wordtally.engine.budget import LEAST_PROMISED
from wordtally.engine.compatibility import combined, name_of
from wordtally.engine.counts import Counts
from wordtally.engine.driver import Driver
from wordtally.engine.lists import is_listed
from wordtally.engine.mapstage import Corpus
from wordtally.engine.reducetask import NO_SECTIONS, Stage
from wordtally.errors import Error, InputError, UsageError
from wordtally.inputs.finding import Finder
from wordtally.inputs.finding.rules import Rules
from wordtally.jobs.job import Job, Report, find_corpus, open_job
from wordtally.jobs.tallies import open_tallies
from wordtally.options import FILE_OPTIONS, RESOURCE_OPTIONS, Options, flag, make_options
from wordtally.options.declaration import refuse_any
from wordtally.options.tokenizers import PRE_TOKENIZERS
from wordtally.options.training import WEIGHT_UNITS, TrainingOptions
from wordtally.storage.blobs import Store
from wordtally.storage.runs import Run, write_run
from wordtally.system import machine
from wordtally.training.learning import learn
from wordtally.training.vocabulary import Bpe, file_format

NOT_FOR_CORPUS = ("shard", "resume", "by", "id_field")
CORPUS_OPTIONS = (*(name for name in FILE_OPTIONS if name not in NOT_FOR_CORPUS), "errors")
BPE_OPTIONS = (
    *TrainingOptions.names,
    *CORPUS_OPTIONS,
    *RESOURCE_OPTIONS,
    *("tokenizer", "min_count", "output", "split_size", "scheduler", "resume"),
)
CHOICES = f"{', '.join(PRE_TOKENIZERS[:-1])} or {PRE_TOKENIZERS[-1]}"


class _OutsideArchives(Rules):
    opens_archives = False


def names_tallies(path: str, options: Options) -> bool:
    """Whether a path is a .tally file, or a folder or a glob that holds nothing else."""
    if path.endswith(".tally") or path == "-" or os.path.isfile(path):
        return path.endswith(".tally")
    finder = Finder(Options(memory=options.memory), dialect=_OutsideArchives)
    try:
        finder.add(path)
        names = [source.name for source in finder.found().sources]
    except Error:
        return False  # reading it as a corpus will say what is wrong
    return bool(names) and all(name.endswith(".tally") for name in names)


def _scale(factor: int, batches: Batches, store: Store) -> list[Run]:
    return write_run(store, ((batch[0], scaled(batch[1], factor)) for batch in batches))


def _select(least: int, batches: Batches, store: Store) -> list[Run]:
    return write_run(store, (where_at_least(batch[:2], batch[1], least) for batch in batches))


def _pre_tokenizer(tallies: Sequence[Counts], asked: str | None) -> str:
    """Return the name of the pre-tokens that the tallies hold, or refuse tallies of others."""
    for tally in tallies:
        settings, name = tally.facts.settings, name_of(tally)
        if is_listed(settings):
            continue
        if settings["tokenizer"] not in PRE_TOKENIZERS:
            counted = "--pattern" if settings["pattern"] else f"--tokenizer {settings['tokenizer']}"
            raise InputError(
                f"{name} holds the tokens of {counted}, not pre-tokens; count with"
                f" --tokenizer {CHOICES}"
            )
        if asked not in (None, settings["tokenizer"]):
            raise InputError(
                f"{name} holds the pre-tokens of --tokenizer {settings['tokenizer']}, not {asked}"
            )
        asked = settings["tokenizer"]
        unfit = [option for option in ("by", "only") if settings.get(option)]
        if unfit := unfit + ["ngram"] * (settings["ngram"] != [1, 1]):
            raise InputError(f"cannot train on {name}: it was counted with {flag(unfit[0])}")
    # Nothing is added to a lone tally, so it may have lost its rare words already.
    if len(tallies) > 1 or tallies[0].facts.cut != ["min_count"] or tallies[0].facts.shard:
        combined(tallies, "train on")
    return asked or PRE_TOKENIZERS[0]


def _words(driver: Driver, inputs: Sequence[Sequence[Counts]]) -> list[Run]:
    """Return the weighted sum of the inputs, less its rare words, as runs that share no word."""
    options = driver.options
    width, runs = inputs[0][0].width, []
    for number, tallies in enumerate(inputs):
        own = [run for tally in tallies for run in tally.runs]
        if options.weights:
            factor = options.weights[number] // options.weight_unit
            own = driver.rerun(own, Stage(partial(_scale, factor), width))
        runs += own
    least = max((options.min_count or 0) * (WEIGHT_UNITS // options.weight_unit), 1)
    stage = Stage(partial(_select, least), 1 if options.weights else width, census=NO_SECTIONS)
    return driver.rerun(runs, stage)


def _train(job: Job, inputs: Sequence[Sequence[Counts]], pre_tokenizer: str) -> Bpe:
    driver, options = job.driver, job.options
    assert options.vocab_size is not None
    runs = _words(driver, inputs)
    driver.counters["tokens"] = sum(tally.facts.tokens for group in inputs for tally in group)
    driver.runtime.close()  # the trainer takes the workers' memory
    memory = max(options.memory or machine.available_memory() // 2, LEAST_PROMISED)
    bpe, unit = Bpe(pre_tokenizer, options.special), WEIGHT_UNITS // options.weight_unit
    learn(bpe, runs, options.vocab_size, memory, unit)
    if len(bpe) < options.vocab_size:
        job.left_out.append(
            f"the vocabulary has only {len(bpe):,} tokens: the input has no more pairs to merge"
        )
    driver.counters["merges"] = len(bpe.merges)
    if options.output:
        job.targets["output"].write(bpe.file_for(options.output))
    return bpe


def train(inputs: Sequence[str | Counts] | Corpus, given: Mapping[str, Any]) -> tuple[Bpe, Report]:
    """Train on tallies, open or named; on the files that paths name; or on a corpus."""
    asked = given.get("tokenizer")
    refuse_any(
        (asked not in (None, *PRE_TOKENIZERS), f"for bpe, --tokenizer must be {CHOICES}"),
        (given.get("vocab_size") is None, "give --vocab-size, such as 32000"),
    )
    options = make_options({**given, "tokenizer": asked or PRE_TOKENIZERS[0]}, BPE_OPTIONS)
    if options.output:
        file_format(options.output)
    if not isinstance(inputs, Corpus):
        are_tallies = {not isinstance(item, str) or names_tallies(item, options) for item in inputs}
        refuse_any((len(are_tallies) > 1, "give either tallies or a corpus, not both"))
        if True in are_tallies:
            return _train_on_tallies(inputs, options, given)
    refuse_any(
        (options.weights, "--weights scales tallies; count each corpus to a .tally file first")
    )
    corpus = inputs if isinstance(inputs, Corpus) else find_corpus([*map(str, inputs)], options)
    with open_job(options, corpus) as job:
        counts = job.count(corpus)
        assert isinstance(counts, Counts)
        return _train(job, [[counts]], str(options.tokenizer)), job.finish()


def _train_on_tallies(
    inputs: Sequence[str | Counts], options: Options, given: Mapping[str, Any]
) -> tuple[Bpe, Report]:
    for name in (*CORPUS_OPTIONS, "resume"):
        refuse_any((given.get(name), f"{flag(name)} is for a corpus, and these are tallies"))
    if options.weights and len(options.weights) != len(inputs):
        raise UsageError(
            f"--weights needs one number for each of the {len(inputs)} inputs; the tallies of one"
            " folder, or of one quoted glob, share a weight"
        )
    groups = [
        list(open_tallies([item], options, may_replace=False)) if isinstance(item, str) else [item]
        for item in inputs
    ]
    pre_tokenizer = _pre_tokenizer([it for group in groups for it in group], given.get("tokenizer"))
    with open_job(options) as job:
        return _train(job, groups, pre_tokenizer), job.finish()
