"""From what the mappers wrote to the rows that the options ask for."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from wordtally.batches import Field
from wordtally.engine.counts import GROUP_FIELD, Counts, facts_of, word_field
from wordtally.engine.driver import Driver
from wordtally.engine.mapstage import Corpus, Mapped
from wordtally.engine.reducetask import DOCUMENTS, GROUPS, NO_SECTIONS
from wordtally.engine.sections import Rename, section_rows, with_running
from wordtally.engine.words import count_measure, count_range, word_rows, word_runs
from wordtally.options import Options, settings_of
from wordtally.options.measures import needs_only_repeats
from wordtally.outputs.writer import Result, output_format
from wordtally.storage.runs import Run
from wordtally.tokens.mappers import Mappers
from wordtally.tokens.words import has_roots

NAME_FIELDS = {
    NO_SECTIONS: (),
    DOCUMENTS: (Field("document", str, has_blanks=True),),
    GROUPS: (GROUP_FIELD,),
}


def counted_rows(driver: Driver, corpus: Corpus, mapped: Mapped) -> Counts | Result:
    """Return word counts, which can be put in any order; or the rows of another measure."""
    options = driver.options
    warn_of_phrases(driver)
    sections = GROUPS if options.by is not None else DOCUMENTS * options.per_document
    names, word = NAME_FIELDS[sections], word_field(settings_of(options))
    rate = (Field("per_million", float),) * options.per_million
    if options.window is not None:
        from wordtally.engine.pairs import pair_fields, pair_rows

        return Result(names + pair_fields(word), partial(pair_rows, driver, mapped))
    if options.tfidf:
        from wordtally.engine.tfidf import tfidf_rows

        fields = (*names, word, Field("count", int), Field("tfidf", float), *rate)
        return Result(fields, partial(tfidf_rows, driver, mapped))
    if options.per_document:
        runs = mapped.runs["postings"] + mapped.runs["heads"]
        if options.totals:
            return _totals(driver, runs, sections, options, mapped.numbering)
        fields = (*names, word, Field("count", int), *rate)
        return Result(fields, _in_sections(driver, runs, sections, 1, options, mapped.numbering))
    _finish_words(driver, mapped)
    sums = (driver.counters[name] for name in ("tokens", "documents", "running_words"))
    facts = facts_of(options, corpus.sources, *sums)
    facts = facts._replace(cut=["min_count"] * needs_only_repeats(options))
    counts = Counts(word_runs(driver, mapped), facts, mapped.runs["heads"])
    return result_of(driver, counts, options) if options.totals else counts


def _finish_words(driver: Driver, mapped: Mapped) -> None:
    """Do the slow steps that the mappers left until after the merge."""
    options = driver.options
    if mapped.runs["tokens"]:
        from wordtally.engine.repeats import repeated_ngrams

        mapped.runs["words"] = repeated_ngrams(driver, mapped.runs["tokens"])
    if options.model and Mappers(options).keeps_chunks:
        from wordtally.engine.encoding import encoded

        mapped.runs["words"] = encoded(driver, mapped.runs["words"])
    if mapped.runs["chunks"] or (has_roots(options) and not Mappers(options).in_order):
        from wordtally.engine.refining import refined

        mapped.runs["words"] = refined(driver, mapped.runs["words"], mapped.runs["chunks"])


def warn_of_phrases(driver: Driver) -> None:
    if driver.options.only is not None:
        from wordtally.tokens.phrases import phrase_warnings

        driver.warnings += phrase_warnings(driver.options)


def _totals(
    driver: Driver, runs: list[Run], sections: int, options: Options, rename: Rename = None
) -> Result:
    from wordtally.engine.totals import TOTAL_FIELDS, total_rows

    rows = partial(total_rows, driver, runs, sections, count_range(options, sections), rename)
    return Result(NAME_FIELDS[sections] + TOTAL_FIELDS, rows)


def _in_sections(
    driver: Driver,
    runs: list[Run],
    sections: int,
    width: int,
    options: Options,
    rename: Rename = None,
) -> Callable[[Any], Iterator[Any]]:
    return partial(
        section_rows,
        driver,
        runs,
        sections,
        count_measure(width, None, options, sections),
        options,
        hand_down=partial(with_running, sections) if options.per_million else None,
        rename=rename,
        as_stored=sections == GROUPS and output_format(options)[0] == "tally",
    )


def _cut_by(counts: Counts, options: Options) -> list[str]:
    """Return the options that have dropped words, or now will."""
    cut = {name for name in ("top", "max_count") if getattr(options, name) is not None}
    harmless = -1 if ":" in counts.facts.settings["tokenizer"] else 1  # map_reduce gives any count
    if options.min_count is not None and options.min_count > harmless:
        cut.add("min_count")
    return sorted({*cut, *counts.facts.cut})


def result_of(driver: Driver, counts: Counts, options: Options) -> Result:
    """Return the rows of these counts, chosen and ordered as the options ask."""
    driver.counters["tokens"] = counts.facts.tokens
    sections, runs = GROUPS if counts.is_grouped else NO_SECTIONS, counts.runs
    if options.totals or options.per_million or output_format(options)[0] == "tally":
        runs = [*runs, *counts.heads]
    if options.totals:
        return _totals(driver, runs, sections, options)
    if counts.is_grouped:
        rows = _in_sections(driver, runs, sections, counts.width, options)
    else:
        running = counts.running_words() if options.per_million else None
        measure = count_measure(counts.width, running, options)
        rows = partial(word_rows, driver, runs, measure, options)
    header = counts.facts._replace(cut=_cut_by(counts, options)).header
    return Result(counts.fields(options), rows, header)
