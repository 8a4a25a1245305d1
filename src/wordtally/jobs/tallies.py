"""Opening the saved counts that a job reads."""

from collections.abc import Iterator, Sequence

from wordtally.engine.counts import Counts, open_counts
from wordtally.errors import UsageError
from wordtally.inputs.finding import Finder, Guard
from wordtally.inputs.finding.guard import identity
from wordtally.inputs.finding.rules import Rules
from wordtally.options import Options
from wordtally.storage.blobs import Blob


class _TallyRules(Rules):
    opens_archives = False


def open_tallies(paths: Sequence[str], options: Options, may_replace: bool) -> Iterator[Counts]:
    """Yield the tallies in files, folders, globs or URLs. None of them is kept open.

    One counts as often as it is named, and otherwise once. With `may_replace`, the output may be
    one that is named. One that a folder turns up may be an old sum, or all that is left of a job.
    """
    guard = Guard(options.replace(output=options.output or "-"))
    seen = {identity(path) for path in paths}
    for path in paths:
        finder = Finder(Options(include=("*.tally",), memory=options.memory), dialect=_TallyRules)
        finder.add(path)
        named = identity(path)
        for source in finder.found().sources:
            if source.size is None:
                raise UsageError(f"{source.label}: a tally must be a file, not a stream")
            key = identity(source.location)
            if output := guard.written.get(key):
                may_add = may_replace and output.path == options.output and not output.is_redirected
                if not (may_add and key == named):
                    hint = "; to add to it, name it" if may_add else ""
                    raise UsageError(f"{output.refusal(source.name)}{hint}")
            if key == named or key not in seen:
                seen.add(key)
                yield open_counts(Blob(source.location, source.size), source.name)
