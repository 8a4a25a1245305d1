"""From what the mappers wrote to the rows that the options ask for."""

from functools import partial

from wordtally.engine.counts import Counts, facts_of, word_field
from wordtally.engine.driver import Driver
from wordtally.engine.mapstage import Corpus, Mapped
from wordtally.engine.words import count_measure, word_rows, word_runs
from wordtally.options import Options, settings_of
from wordtally.outputs.writer import Result


def counted_rows(driver: Driver, corpus: Corpus, mapped: Mapped) -> Counts | Result:
    """Word counts, which can be put in any order; or rows for each document."""
    options = driver.options
    if options.per_document:
        from wordtally.engine.documents import document_fields, document_rows

        fields = document_fields(word_field(settings_of(options)), options)
        return Result(fields, partial(document_rows, driver, mapped))
    totals = driver.counters["tokens"], driver.counters["documents"]
    return Counts(word_runs(driver, mapped), facts_of(options, corpus.sources, *totals))


def result_of(driver: Driver, counts: Counts, options: Options) -> Result:
    """The rows of these counts, chosen and ordered as the options ask."""
    facts = counts.facts
    driver.counters["tokens"] = facts.tokens
    cut = set(facts.cut)
    harmless = -1 if ":" in facts.settings["tokenizer"] else 1  # map_reduce can give any count
    if options.min_count is not None and options.min_count > harmless:
        cut.add("min_count")
    if options.top is not None:
        cut.add("top")
    measure = count_measure(counts.width, facts.tokens, options)
    rows = partial(word_rows, driver, counts.runs, measure, options)
    return Result(counts.fields(options), rows, facts._replace(cut=sorted(cut)).header)
