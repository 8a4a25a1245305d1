"""The one check that nothing which a job writes is something that it reads."""

import os
import stat
import sys
from collections.abc import Hashable, Iterable, Sequence

from wordtally._native.core.tuples import NamedTuple
from wordtally.compression import split_extensions
from wordtally.errors import UsageError
from wordtally.inputs.choice import holds_records
from wordtally.inputs.finding.trees import file_key
from wordtally.inputs.sources import STDIN, Source
from wordtally.options import DECLARED, Options, flag
from wordtally.storage.remote import is_url, is_web, local_path, public
from wordtally.system.paths import STANDARD_OUTPUT

NEVER_COUNTED = (".tally", ".png")


def resolved(location: str) -> str:
    """Return a path or a URL in the one spelling that all its others share, even if it is new."""
    location = local_path(location)
    if is_url(location) and not is_web(location):
        from wordtally.storage.remote.systems import canonical

        location = canonical(location)
    return location if is_url(location) else os.path.normcase(os.path.realpath(location))


def identity(location: str | int) -> Hashable | None:
    """Return what is equal for all the names of a file, or None unless it is a regular file."""
    if isinstance(location, str) and is_url(location) and is_url(location := resolved(location)):
        return location
    try:
        status = os.stat(location)
    except (OSError, ValueError):
        return None
    return file_key(status) if stat.S_ISREG(status.st_mode) else None


class Written(NamedTuple):
    """A file that the job writes."""

    role: str  # the option that names it
    path: str

    @property
    def is_redirected(self) -> bool:
        return self.path in STANDARD_OUTPUT

    def refusal(self, name: str) -> UsageError:
        what = "standard output" if self.is_redirected else self.role
        return UsageError(f"{public(name)} is an input, so it cannot also be {what}")


class Guard:
    """Knows the files that a job writes. `also` adds one that no option names."""

    def __init__(self, options: Options, also: Iterable[str] = ()) -> None:
        self.options = options
        self.outputs = [
            Written("the output" if name == "output" else f"the file of {flag(name)}", path)
            for name, declared in DECLARED.items()
            if declared.role == "writes" and (path := getattr(options, name))
        ]
        self.outputs += (Written("the output", path) for path in also)
        self.written = {
            key: output
            for output in self.outputs
            if (key := identity(1 if output.is_redirected else output.path)) is not None
        }

    def check_named(self, path: str) -> None:
        """Refuse a file that the user named to be read, if it is written."""
        if self.written and (output := self.written.get(identity(0 if path == STDIN else path))):
            raise output.refusal("standard input" if path == STDIN else path)

    def check_options(self) -> None:
        """Refuse outputs that are one file, or are a file that an option reads."""
        spellings = {"-" if out.is_redirected else resolved(out.path) for out in self.outputs}
        files = [identity(1 if out.is_redirected else out.path) for out in self.outputs]
        if len(spellings) < len(self.outputs) or len(self.written) < len(files) - files.count(None):
            roles = " and ".join(output.role for output in self.outputs)
            raise UsageError(f"{roles} must be different files")
        for path in self.options.paths_read:
            self.check_named(path)
        if self.written and callable(self.options.tokenizer):
            from wordtally.functions import name_of

            module = sys.modules.get(name_of(self.options.tokenizer).partition(":")[0])
            self.check_named(getattr(module, "__file__", None) or "")

    def check_found(self, source: Source, key: Hashable, corpus: Sequence[Source]) -> None:
        """Refuse an output that a folder or a glob turned up, if it could be part of the corpus."""
        output, options = self.written[key], self.options
        if split_extensions(source.path)[0] in NEVER_COUNTED:
            return
        if output.is_redirected and source.size == 0:  # the shell has just made it
            return
        is_by_extension = not options.input_format and not options.field
        is_table = is_by_extension and holds_records(source.path)
        if is_table and corpus and not any(holds_records(other.path) for other in corpus):
            return
        what = "standard output" if output.is_redirected else output.role
        raise UsageError(
            f"{source.name} is among the inputs, so it cannot also be {what};"
            " to replace it, remove it first or leave it out with --exclude"
        )


def check_paths(options: Options, also: Iterable[str] = ()) -> None:
    """Refuse a job whose outputs collide, with each other or with the files of its options."""
    Guard(options, also).check_options()
