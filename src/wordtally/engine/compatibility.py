"""Which tallies may be added up or compared."""

from collections.abc import Sequence

from wordtally.engine.counts import Counts, Facts
from wordtally.errors import InputError
from wordtally.options import flag


def _name(counts: Counts) -> str:
    return str(counts.runs[0].name)


def check_alike(tallies: Sequence[Counts], verb: str, ignored: Sequence[str] = ()) -> None:
    first = tallies[0]
    for tally in tallies:
        if tally.facts.cut:
            raise InputError(
                f"cannot {verb} {_name(tally)}: it was cut by {flag(tally.facts.cut[0])},"
                " so the result would be wrong; count it again in full"
            )
        for name in sorted((first.facts.settings | tally.facts.settings).keys() - {*ignored}):
            ours, theirs = first.facts.settings.get(name), tally.facts.settings.get(name)
            if ours != theirs and not (name == "documents" and None in (ours, theirs)):
                raise InputError(
                    f"cannot {verb} {_name(first)} and {_name(tally)}:"
                    f" {flag(name.removesuffix('_flags'))} differs ({ours} and {theirs})"
                )


def _check_shards(tallies: Sequence[Counts]) -> None:
    jobs: dict[tuple[str, int], dict[int, str]] = {}
    for tally in tallies:
        if shard := tally.facts.shard:
            present = jobs.setdefault((shard["input"], shard["count"]), {})
            if shard["index"] in present:
                raise InputError(
                    f"shard {shard['index']}/{shard['count']} is repeated:"
                    f" {present[shard['index']]} and {_name(tally)}"
                )
            present[shard["index"]] = _name(tally)
    for (_, count), present in jobs.items():
        if len(present) < count:
            missing = next(index for index in range(count) if index not in present)
            more = f", with {count - len(present) - 1} more" if count - len(present) > 1 else ""
            other = "; the others divide another input, or by another N" if len(jobs) > 1 else ""
            raise InputError(
                f"shard {missing}/{count} of the job that made {next(iter(present.values()))}"
                f" is missing{more}{other}"
            )


def combined(tallies: Sequence[Counts]) -> Counts:
    check_alike(tallies, "merge")
    _check_shards(tallies)
    facts = Facts(
        tallies[0].facts.settings,
        sum(tally.facts.tokens for tally in tallies),
        sum(tally.facts.documents for tally in tallies),
        sorted({version for tally in tallies for version in tally.facts.unicode}),
        [],
    )
    return Counts([run for tally in tallies for run in tally.runs], facts)
