"""Word counts as runs, with the facts that a .tally file records about them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wordtally.batches import Field
from wordtally.engine.shards import shard_of
from wordtally.errors import InputError
from wordtally.inputs.sources import Source
from wordtally.options import Options, settings_of
from wordtally.storage.blobs import Blob
from wordtally.storage.runs import Run, open_run


class Facts(NamedTuple):
    settings: dict[str, Any]  # tallies can be merged only if these are equal
    tokens: int
    documents: int
    unicode: list[str]  # the versions that normalized and lower-cased the text
    cut: list[str]  # the options that dropped words
    shard: dict[str, Any] | None = None  # index, count, and a digest of the input

    def header(self) -> bytes:
        import json

        return json.dumps(self._asdict(), sort_keys=True).encode()


class Counts(NamedTuple):
    runs: list[Run]
    facts: Facts

    @property
    def is_grouped(self) -> bool:
        """Whether each key starts with a group, and each group has a head row."""
        return self.facts.settings.get("by") is not None

    @property
    def width(self) -> int:
        return 2 if self.facts.settings["doc_freq"] else 1

    def fields(self, options: Options) -> tuple[Field, ...]:
        fields = [word_field(self.facts.settings), Field("count", int)]
        fields += [Field("documents", int)] * (self.width - 1)
        return (*fields, Field("per_million", float)) if options.per_million else tuple(fields)


def word_field(settings: dict[str, Any]) -> Field:
    plain = settings["tokenizer"] in ("whitespace", "words") and settings["pattern"] is None
    return Field("word", str, has_blanks=not plain)


def facts_of(options: Options, sources: Sequence[Source], tokens: int, documents: int) -> Facts:
    from unicodedata import unidata_version

    shard = shard_of(options, sources)
    return Facts(settings_of(options), tokens, documents, [unidata_version], [], shard)


def summed(tallies: Sequence[Counts]) -> Counts:
    """Return the sum of counts that have the same settings."""
    facts = Facts(
        tallies[0].facts.settings,
        sum(tally.facts.tokens for tally in tallies),
        sum(tally.facts.documents for tally in tallies),
        sorted({version for tally in tallies for version in tally.facts.unicode}),
        [],
    )
    return Counts([run for tally in tallies for run in tally.runs], facts)


def open_counts(blob: Blob, name: str) -> Counts:
    """Open a tally. A setting that it lacks has its default, and unknown fields are ignored."""
    import json

    run, header = open_run(blob, name)
    try:
        fields = json.loads(header)
        facts = Facts(**{key: fields[key] for key in Facts._fields})
        facts = facts._replace(settings=settings_of(Options()) | facts.settings)
        if not facts.cut and facts.tokens != run.total:
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{name}: the header of this tally is damaged") from None
    return Counts([run], facts)
