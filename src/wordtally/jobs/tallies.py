"""Opening the saved counts that a job reads."""

from collections.abc import Iterator, Sequence

from wordtally.engine.counts import Counts, open_counts
from wordtally.errors import UsageError
from wordtally.inputs.find import find_sources, identity
from wordtally.options import Options
from wordtally.storage.blobs import Blob


def open_tallies(paths: Sequence[str], options: Options, may_replace: bool) -> Iterator[Counts]:
    """The tallies in files, folders, globs or URLs. None of them is kept open.

    One counts as often as it is named, and otherwise once.
    """
    search = Options(include=("*.tally",), stats=options.stats, plot=options.plot)
    output = options.output and (identity(options.output) or options.output)
    seen = {identity(path) or path for path in paths}
    for path in paths:
        for source in find_sources([path], search)[0]:
            if source.size is None:
                raise UsageError(f"{source.label}: a tally must be a file, not a stream")
            key, named = identity(source.location) or source.location, source.name == path
            # One that a folder or a glob turns up may be an old sum, or may be all that is left.
            if key == output and not (may_replace and named):
                hint = "; to add to it, name it" if may_replace else ""
                raise UsageError(f"{source.name} is an input, so it cannot be the output{hint}")
            if named or key not in seen:
                seen.add(key)
                yield open_counts(Blob(source.location, source.size), source.name)
