"""Which tallies may be added up or compared."""

from collections.abc import Collection, Sequence
from typing import Any

from wordtally.engine.counts import Counts, summed
from wordtally.engine.lists import is_listed
from wordtally.engine.shards import check_shards
from wordtally.errors import InputError
from wordtally.options import flag
from wordtally.options.words import NOT_COMPARED, merged_settings, revision_conflict

Settings = dict[str, Any]
SHAPE = ("by", "doc_freq", "only")  # the settings that listed counts must match too
FUNCTION = ("tokenizer", "function")
MODEL = "tokenizer.json "  # and a digest


def name_of(counts: Counts) -> str:
    return str(counts.runs[0].name) if counts.runs else "the count"


def _function_difference(ours: Settings, theirs: Settings) -> str | None:
    """Say why two functions may give other tokens. Version 0.1.0 recorded only their names."""
    names = ours["tokenizer"], theirs["tokenizer"]
    digests = ours.get("function"), theirs.get("function")
    if names[0] != names[1]:
        reason = f"--tokenizer differs ({names[0]} and {names[1]})"
    elif None not in digests and digests[0] != digests[1]:
        reason = f"the code of --tokenizer {names[0]}, or a value that it uses, differs"
    elif None in digests and "<" in names[0]:
        reason = f"what the --tokenizer {names[0]} did was not recorded"
    else:
        return None
    return f"{reason}; if the two give the same tokens, add --assume-same"


def _shown(value: Any) -> str:
    """Return a setting as a user would give it."""
    if isinstance(value, list) and value:
        return ("," if isinstance(value[0], str) else "-").join(map(str, dict.fromkeys(value)))
    return "given" if value is True else str(value or "not given")


def difference(
    ours: Settings, theirs: Settings, ignored: Collection[str] = (), assume_same: bool = False
) -> str | None:
    """Say why counts with these two settings do not go together, if they do not."""
    names = (ours | theirs).keys() - {*ignored, *NOT_COMPARED, "words_revision"}
    if is_listed(ours) or is_listed(theirs):
        names &= {*SHAPE}
    elif ":" in ours["tokenizer"] and ":" in theirs["tokenizer"]:
        if not assume_same and (reason := _function_difference(ours, theirs)):
            return reason
        names -= {*FUNCTION}
    elif ours["tokenizer"].startswith(MODEL) and theirs["tokenizer"].startswith(MODEL):
        if not assume_same and ours["tokenizer"] != theirs["tokenizer"]:
            return (
                "--tokenizer differs, or was read by another version of tokenizers;"
                " if the two give the same tokens, add --assume-same"
            )
        names -= {"tokenizer"}
    elif reason := revision_conflict(ours, theirs):
        return reason
    for name in sorted(names, key=lambda name: (name != "tokenizer", name)):
        a, b = ours.get(name), theirs.get(name)
        if a == b or (name == "documents" and None in (a, b)):
            continue
        return f"{flag(name.removesuffix('_flags'))} differs ({_shown(a)} and {_shown(b)})"
    return None


def check_alike(
    tallies: Sequence[Counts], verb: str, ignored: Collection[str] = (), assume_same: bool = False
) -> None:
    """Refuse tallies that are not whole, or whose words were not counted in the same way."""
    # The one that records most is the measure of the others.
    first = min(
        tallies,
        key=lambda it: (is_listed(it.facts.settings), not it.facts.settings.get("function")),
    )
    for tally in tallies:
        if tally.facts.cut:
            raise InputError(
                f"cannot {verb} {name_of(tally)}: it was cut by {flag(tally.facts.cut[0])},"
                " so the result would be wrong; count it again in full"
            )
        if tally is first:
            continue
        if reason := difference(first.facts.settings, tally.facts.settings, ignored, assume_same):
            raise InputError(f"cannot {verb} {name_of(first)} and {name_of(tally)}: {reason}")


def combined(tallies: Sequence[Counts], verb: str = "merge", assume_same: bool = False) -> Counts:
    """Return the sum of the tallies, after checking that it would be right."""
    check_alike(tallies, verb, assume_same=assume_same)
    shards = [(name_of(tally), tally.facts.shard) for tally in tallies if tally.facts.shard]
    check_shards(shards, assume_same)

    def precedence(tally: Counts) -> int:
        """Rank the tally whose settings the sum takes first. Listed words may be any words."""
        return 1 if not is_listed(tally.facts.settings) else 0 if tally.runs[0].rows else 2

    total = summed(tallies)
    settings = merged_settings([tally.facts.settings for tally in sorted(tallies, key=precedence)])
    return total._replace(facts=total.facts._replace(settings=settings))
