"""Options that choose the files."""

from typing import Any

from wordtally.options.declaration import PATH, Group, option
from wordtally.options.values import parse_texts

GLOBS: dict[str, Any] = {"parse": parse_texts, "takes": "str | Iterable[str]", "adds": True}


class FindingOptions(Group, title="files"):
    files_from: str | None = option(
        None, "FILE", "read more inputs from FILE, one on each line", takes=PATH, role="reads"
    )
    include: tuple[str, ...] = option((), "GLOB", "within folders, read only these files", **GLOBS)
    exclude: tuple[str, ...] = option((), "GLOB", "within folders, leave these out", **GLOBS)
