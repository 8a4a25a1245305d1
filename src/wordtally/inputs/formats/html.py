"""Web pages, as a reader sees them. Lexbor builds the tree, by the rules that browsers follow."""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from wordtally._native.parse.pages import Role, laid_out, survey
from wordtally.compression import split_extensions
from wordtally.inputs.diagnosis import type_of
from wordtally.inputs.formats.charsets import HEAD, declared_codec, marked_codec
from wordtally.inputs.formats.library import DocumentFormat
from wordtally.inputs.formats.limits import Damaged, Limits

MOST_DEPTH = 50_000  # the time that each tag takes to parse grows with the tags that are open
COPIES = 8  # of a page, in memory while it is decoded; and of its text, until that is counted
NODE_BYTES = 190  # in memory, for each element, attribute and run of text

_TAGS = {
    Role.TEXT: "-text",
    Role.UNSEEN: "-comment script style template noscript title datalist iframe noembed noframes"
    " audio video canvas rp rt desc metadata annotation annotation-xml",
    Role.APART: "button embed img input object select svg text math",
    Role.BLOCK: "address article aside blockquote br caption center dd details dialog dir div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main"
    " marquee menu nav ol optgroup option p search section summary table td th tr ul",
    Role.PREFORMATTED: "listing plaintext pre textarea xmp",
}
ROLES = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}
MAYBE_HIDDEN = "[hidden], [style*=none i], [style*=hidden i], dialog"
HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)

XML_ONLY = re.compile(
    rb"""<(?:!\[CDATA\[(.*?)(?:\]\]>|\Z)|!DOCTYPE[^\[<>]*\[[^\]]*(?:\]\s*>)?
    |(?!br\b)([A-Za-z][\w:-]*+)[^<>]*+(?<=/)>)""",
    re.S | re.X,
)


def _as_html(match: re.Match[bytes]) -> bytes:
    """Respell XML that HTML reads in another way: there, `<title/>` would take in all the page."""
    if match[2]:
        return b"%s</%s>" % (match[0], match[2])
    return (match[1] or b"").replace(b"&", b"&amp;").replace(b"<", b"&lt;")


def _is_hidden(element: Any) -> bool:
    attributes = element.attrs
    if "hidden" in attributes and attributes["hidden"] != "until-found":
        return True
    if element.tag == "dialog" and "open" not in attributes:
        return True
    return bool(HIDING_STYLE.search(attributes.get("style") or ""))


def parse_page(page: bytes, limits: Limits, is_xml: bool = False) -> Any:
    """Return the tree of a page in UTF-8, or refuse it if it would pass the limits."""
    from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

    if is_xml or page.startswith(b"<?xml"):
        page = XML_ONLY.sub(_as_html, page)
    nodes, text, depth = survey(page)
    if depth > MOST_DEPTH:
        raise Damaged(f"more than {MOST_DEPTH:,} of its tags are open at once")
    limits.hold(2 * len(page) + COPIES * text + NODE_BYTES * nodes, "a page")
    return LexborHTMLParser(page, options=LexborDocumentOptions.WO_EVENTS, scripting=True)


def visible_text(tree: Any) -> str:
    """Return the text of a page's body. A body that hides itself waits for a script to show it."""
    if (body := tree.body) is None:  # it has frames
        return ""
    for element in body.css(MAYBE_HIDDEN):
        if _is_hidden(element) and element.tag != "body":
            element.decompose(recursive=False)
    return laid_out(body, ROLES)


def page_text(page: bytes, limits: Limits, is_xml: bool) -> str:
    """Return the text of a page that is stored as a file, in any encoding."""
    if what := type_of(page[:HEAD]):
        raise Damaged(f"it is {what}")
    page = limits.as_utf8(page, marked_codec(page) or declared_codec(page))
    if b"\0" in page[:4]:
        raise Damaged("it begins with a NUL, so it is binary or UTF-16; use --encoding")
    return visible_text(parse_page(page, limits, is_xml))


class Html(DocumentFormat):
    title = "HTML"

    def text(self, file: BinaryIO, limits: Limits) -> Iterator[str]:
        is_xml = split_extensions(limits.source.path)[0] == ".xhtml"
        yield page_text(limits.read(file, COPIES), limits, is_xml)


FORMAT = Html
