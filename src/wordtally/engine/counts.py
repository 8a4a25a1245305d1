"""Word counts as runs, with the facts that a .tally file records about them."""

from collections.abc import Sequence
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.batches import Field
from wordtally.errors import InputError
from wordtally.inputs.sources import Source
from wordtally.options import Options, settings_of
from wordtally.storage.blobs import Blob
from wordtally.storage.runs import GroupedHeader, Run, open_run

GROUP_FIELD = Field("group", str, has_blanks=True)


class Facts(NamedTuple):
    """The header of a tally."""

    settings: dict[str, Any]  # tallies can be merged only if these are equal
    tokens: int  # the sum of the words' counts, before any cut
    documents: int
    unicode: list[str]  # the versions that normalized and lower-cased the text
    cut: list[str]  # the options that dropped words
    shard: dict[str, Any] | None = None  # index, count, and what tells its job from others
    running: int | None = None  # words, before any were dropped; an old tally may not know

    def header(self) -> bytes:
        import json

        text = json.dumps(self._asdict(), sort_keys=True).encode()
        return text if self.settings.get("by") is None else GroupedHeader(text)


class Counts(NamedTuple):
    """Runs of words. A group also has a head row, whose count is its running words."""

    runs: list[Run]
    facts: Facts
    heads: Sequence[Run] = ()  # head rows that are not among `runs`, as a tally's are

    @property
    def is_grouped(self) -> bool:
        """Whether each key starts with a group, and each group has a head row."""
        return self.facts.settings.get("by") is not None

    @property
    def width(self) -> int:
        return 2 if self.facts.settings["doc_freq"] else 1

    def running_words(self) -> int:
        """Return the base of --per-million."""
        if self.facts.running is None:
            raise InputError(
                "--per-million needs the number of running words, and version 0.1.0 did not save"
                " it with n-grams or stop words; count the corpus again"
            )
        return self.facts.running

    def fields(self, options: Options) -> tuple[Field, ...]:
        fields = [GROUP_FIELD] * self.is_grouped
        fields += [word_field(self.facts.settings), Field("count", int)]
        fields += [Field("documents", int)] * (self.width - 1)
        return (*fields, Field("per_million", float)) if options.per_million else tuple(fields)


def word_field(settings: dict[str, Any]) -> Field:
    plain = settings["tokenizer"] in ("whitespace", "words") and settings["pattern"] is None
    return Field("word", str, has_blanks=not plain)


def facts_of(
    options: Options,
    sources: Sequence[Source],
    tokens: int,
    documents: int,
    running: int | None = None,
) -> Facts:
    """Return the facts of a count. Unless `running` is given, every running word is a token."""
    from unicodedata import unidata_version

    shard, running = None, tokens if running is None else running
    if options.shard:
        from wordtally.engine.shards import shard_of

        shard = shard_of(options, sources)
    return Facts(settings_of(options), tokens, documents, [unidata_version], [], shard, running)


def summed(tallies: Sequence[Counts]) -> Counts:
    """Return the sum of counts that have the same settings."""
    running = [tally.facts.running for tally in tallies]
    facts = Facts(
        tallies[0].facts.settings,
        sum(tally.facts.tokens for tally in tallies),
        sum(tally.facts.documents for tally in tallies),
        sorted({version for tally in tallies for version in tally.facts.unicode}),
        [],
        running=None if None in running else sum(filter(None, running)),
    )
    heads = [run for tally in tallies for run in tally.heads]
    return Counts([run for tally in tallies for run in tally.runs], facts, heads)


def open_counts(blob: Blob, name: str) -> Counts:
    """Open a tally. A setting that it lacks has its default, and unknown fields are ignored."""
    import json

    run, header = open_run(blob, name)
    try:
        fields = json.loads(header)
        facts = Facts(**{key: fields[key] for key in Facts._fields if key in fields})
        settings = settings_of(Options()) | facts.settings
        if "running" not in fields and not settings["stop_words"] and settings["ngram"] == [1, 1]:
            facts = facts._replace(running=facts.tokens)
        facts = facts._replace(settings=settings)
        in_heads = 0 if settings["by"] is None else fields["running"]
        if not facts.cut and facts.tokens + in_heads != run.total:
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{name}: the header of this tally is damaged") from None
    return Counts([run], facts)
