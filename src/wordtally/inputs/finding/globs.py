"""Where the folder of an input ends, and its glob or its path within an archive begins."""

import os
import re

from wordtally.inputs.finding.rules import has_wildcard
from wordtally.inputs.finding.walk import is_archive
from wordtally.storage.remote import is_url, is_web, local_path


def divide(path: str) -> tuple[str, list[str]] | None:
    """Split a path that names nothing into one that may, and the parts of a glob below that."""
    if is_web(path):
        return None
    first, chain = (path, "") if not is_url(path) else _first_link(path)
    start = first.find("://") + 3 if is_url(first) else 0
    head, names = first[:start], first[start:].split("/")
    for at in range(len(names) - 1, 0, -1):
        if is_archive(names[at - 1]):
            return head + "/".join(names[:at]) + chain, _parts(names[at:])
    for at in range(len(names) - 1, -1, -1):
        if has_wildcard(names[at]) and (at or not head or not is_url(local_path(path))):
            folder = "".join(name + "/" for name in names[:at])
            if has_wildcard(folder) and not os.path.isdir(folder):
                continue
            return head + folder + chain, _parts(names[at:])
    return None


def _first_link(url: str) -> tuple[str, str]:
    """Split off what follows the path of a URL: its query, and the rest of its chain."""
    found = re.search(r"\?[\w.-]+=|::(?![0-9a-fA-F:.]*\])", url[url.index("://") :])
    at = url.index("://") + found.start() if found else len(url)
    return url[:at], url[at:]


def _parts(names: list[str]) -> list[str]:
    return [name for name in names[:-1] if name not in ("", ".")] + names[-1:]
