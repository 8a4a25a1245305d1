"""What a shard records of its job, and the check that shards make up whole jobs.

Shards may be counted from copies of the input, under other paths. So the input is known by its
files' base names, sizes and content. A large input is not read whole for that: it is known by the
starts of a few files, and by the times at which all of them last changed.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from os.path import basename
from typing import Any

from wordtally.errors import InputError
from wordtally.inputs.sources import Source, raw_chunks
from wordtally.options import Options, flag
from wordtally.options.reading import ReadingOptions
from wordtally.options.values import digest_of

MOST_BYTES_READ = 32 << 20
MOST_FILES_READ = 256
SAMPLED_FILES, SAMPLE_BYTES = 16, 64 << 10

Shard = dict[str, Any]  # docs/tally-format.md lists the fields


def _contents(sources: Sequence[Source], whole: bool) -> Iterator[bytes]:
    for source in sources if whole else sources[:: -(-len(sources) // SAMPLED_FILES)]:
        chunks = raw_chunks(source, SAMPLE_BYTES)
        yield from chunks if whole else (chunk[:SAMPLE_BYTES] for chunk in islice(chunks, 1))


def _version(source: Source) -> object:
    """Return when a file last changed, without its inode, or the version of a URL."""
    return source.stamp % 2**64 if isinstance(source.stamp, int) else source.stamp


def shard_of(options: Options, sources: Sequence[Source]) -> Shard | None:
    """Return what a tally records of its shard, or None if it is the count of a whole input."""
    if not options.shard or options.shard[1] == 1:
        return None
    from hashlib import sha256

    # An archive stands for its members, since reaching one can take a pass through all of it.
    stored = (source.member.archive if source.member else source for source in sources)
    files = list({file.location: file for file in stored}.values())
    size = sum(file.size or 0 for file in files)
    whole = size <= MOST_BYTES_READ and len(files) <= MOST_FILES_READ
    content = sha256()
    for chunk in _contents(files, whole):
        content.update(chunk)
    names = digest_of(f"{basename(source.name)} {source.size}" for source in sources)
    given = {name: getattr(options, name) for name in ReadingOptions.names}
    return {
        "index": options.shard[0],
        "count": options.shard[1],
        "input": digest_of([names, content.hexdigest()]),
        "versions": None if whole else digest_of(str(_version(file)) for file in files),
        "reading": {name: str(it) for name, it in given.items() if it != getattr(Options, name)},
    }


def _difference(ours: Shard, theirs: Shard) -> str:
    """Say why two shards are not of one job."""
    if ours["count"] != theirs["count"]:
        return f"is one of {theirs['count']} shards"
    if ("reading" in ours) != ("reading" in theirs):
        return "was counted by another version of wordtally"
    if ours["input"] != theirs["input"]:
        return "is a shard of another input"
    if changed := ours["reading"].items() ^ theirs["reading"].items():
        return f"was counted with another {flag(min(changed)[0])}"
    return (
        "read files that were last changed at other times;"
        " if they are copies of the same input, add --assume-same"
    )


def check_shards(shards: Sequence[tuple[str, Shard]], assume_same: bool) -> None:
    """Refuse a set of named shards in which one is missing or repeated."""
    ignored = {"index", "versions"} if assume_same else {"index"}
    jobs: dict[str, dict[int, tuple[str, Shard]]] = {}
    for name, shard in shards:
        job = jobs.setdefault(str([shard[key] for key in sorted(shard.keys() - ignored)]), {})
        if (index := shard["index"]) in job:
            raise InputError(
                f"shard {index}/{shard['count']} is repeated: {job[index][0]} and {name}"
            )
        job[index] = name, shard
    members = [(job, *next(iter(job.values()))) for job in jobs.values()]
    partial = [(job, name, shard) for job, name, shard in members if len(job) < shard["count"]]
    if not partial:
        return
    (job, name, shard), *others = partial
    missing = next(index for index in range(shard["count"]) if index not in job)
    message = f"shard {missing}/{shard['count']} of the job that made {name} is missing"
    if more := shard["count"] - len(job) - 1:
        message += f", with {more} more"
    if others:
        message += f"; {others[0][1]} {_difference(shard, others[0][2])}"
    raise InputError(message)
