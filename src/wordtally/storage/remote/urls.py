"""How URLs are spelled: which strings are URLs, and which parts of them are secret.

    simplecache::https://user:password@host/folder/file.txt?signature=token
    └─ a link ─┘         └── login ──┘                      └─── query ───┘

fsspec joins links into a chain with `::`. The last link says where the bytes are.
"""

import os
import re

# One letter is a drive of Windows, and not a scheme.
_URL = r"(?:\w+::)*[A-Za-z][\w+.-]+://"
_WEB = ("http://", "https://")
# A password may hold a slash, but `host:8080/a@b` has none.
_LOGIN = r"(?<=://)(?:[^/:@\[]*:(?!\d*/)[^@]*@(?:[^/?]*@)?|[^/?]*:[^/?]*@)"
_WEB_LOGIN = r"(?<=://)[^/?#]*@"  # here a user's name alone is often a token
_QUERY = r"\?[\w.-]+=.*"  # any other question mark is a wildcard
_WEB_QUERY = r"[?#].*"


def is_url(location: str) -> bool:
    return "://" in location and re.match(_URL, location) is not None


def is_web(location: str) -> bool:
    return location[:8].lower().startswith(_WEB)


def links(url: str) -> list[str]:
    """Split a chain into its links. The `::` of an IPv6 address joins nothing."""
    return [url] if is_web(url) else re.split(r"::(?![0-9a-fA-F:.]*\])", url)


def _secret_patterns(link: str) -> tuple[str, ...]:
    if is_web(link):
        return _WEB_LOGIN, _LOGIN, _WEB_QUERY
    return (_LOGIN, _QUERY) if is_url(link) else ()


def public(location: str) -> str:
    """Return a URL without its login and its query, fit to show and to store. A path is kept."""
    if not is_url(location):
        return location
    cleaned = []
    for link in links(location):
        for pattern in _secret_patterns(link):
            link = re.sub(pattern, "", link, count=1)
        cleaned.append(link)
    return "::".join(cleaned)


def without_secrets(message: str, url: str) -> str:
    """Clear a library's message of this URL's secrets, and of those of any URL that it quotes."""
    from urllib.parse import unquote

    message = re.sub(rf"{_URL}[^\s'\"]+", lambda match: public(match[0]), message)
    for link in links(url):
        for pattern in _secret_patterns(link):
            if found := re.search(pattern, link):
                parts = [found[0], *re.findall(r"[:=]([^&]{4,})", found[0].removesuffix("@"))]
                for secret in (*parts, *map(unquote, parts)):
                    message = message.replace(secret, "…")
    return message


def local_path(location: str) -> str:
    """Return the path that a `file://` URL names. Anything else is kept."""
    if not location[:8].lower().startswith(("file://", "local://")):
        return location
    path = re.sub(r"^localhost(?=/)", "", location.partition("://")[2])
    if os.path.splitdrive(path[1:])[0].endswith(":"):  # file:///C:/x
        path = path[1:]
    path = os.path.expanduser(path)
    if "%" in path and not os.path.lexists(path):
        from urllib.parse import unquote

        return unquote(path, errors="surrogateescape")
    return path
