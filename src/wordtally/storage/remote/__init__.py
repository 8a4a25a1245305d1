"""Remote storage: everything that is reached by a URL.

Nothing outside this package calls fsspec or speaks HTTP. Whatever fails in here raises
`RemoteError`, an OSError that gives the real cause and holds no secret of the URL.
"""

from typing import TYPE_CHECKING

from wordtally.storage.remote.base import Listed, Missing, Remote, RemoteError
from wordtally.storage.remote.urls import is_url, is_web, local_path, public

if TYPE_CHECKING:
    from wordtally.storage.remote.systems import Stored
    from wordtally.storage.remote.uploads import Upload

__all__ = [
    "Listed",
    "Missing",
    "Remote",
    "RemoteError",
    "is_url",
    "is_web",
    "local_path",
    "public",
    "remote",
    "stored",
    "upload",
]


def remote(url: str) -> Remote:
    """Return the file at a URL, for reading. Nothing is fetched yet."""
    if not is_web(url):
        return stored(url)
    from wordtally.storage.remote.web import Download

    return Download(url)


def stored(url: str) -> "Stored":
    """Return the file or folder at a URL of a file system, which can also be listed or changed."""
    from wordtally.storage.remote.systems import Stored

    if is_web(url):
        raise RemoteError("a web address can only be read")
    return Stored(url)


def upload(url: str, is_scratch: bool = False) -> "Upload":
    """Begin to write the file at a URL. Unless it is scratch, prove first that this can be done."""
    from wordtally.storage.remote.uploads import Upload

    return Upload(stored(url), is_scratch)
