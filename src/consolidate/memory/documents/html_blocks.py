"""The text of an HTML page, as headings and blocks."""

import re
from html import unescape
from itertools import dropwhile

from consolidate.text.patterns import lazy

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "body", "caption", "dd", "details", "div", "dl", "dt"),
    *("figcaption", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre", "section", "summary"),
    *("table", "title", "tr", "ul"),
}
_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav"}
_CELL = "\0"
_LONG_NUMBER = lazy(r"&#\d{10,};?")
"""No character has such a number, and Python refuses to read one of thousands of digits."""
# `html.parser` reads on to the end of the page for each construct that is left open, which is quadratic.
# Here whatever starts also matches, so nothing is read twice.
_PIECE = lazy(
    r"""<!--.*?(?:-->|\Z) | <(?:[!?]|/(?![a-z]))[^>]*>?
      | <(?P<code>script|style)(?:\s[^>]*+)?(?<!/)>.*?(?:</(?P=code)[^>]*>?|\Z)
      | <(?P<end>/)?(?P<tag>[a-z][^\s/>]*)(?:=\s*+(?:"[^"]*+"|'[^']*+')|[^>])*+>?
      | (?P<text>.[^<]*)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


def blocks_of(page: str) -> tuple[str | None, list[tuple[int, str]]]:
    """Return the page's title, and each block's text with its heading level, or 0."""
    blocks: list[tuple[str, list[str]]] = [("", [])]
    unseen = 0
    for piece in _PIECE.finditer(_unclosed_as_text(page)):
        tag, parts = (piece["tag"] or "").lower(), blocks[-1][1]
        if tag in _UNSEEN and not piece[0].endswith("/>"):
            unseen = max(0, unseen + (-1 if piece["end"] else 1))
        elif unseen:
            continue
        elif tag in _BLOCKS:
            blocks.append(("" if piece["end"] else tag, []))
        elif tag in ("br", "td", "th") and not piece["end"]:
            parts.append("\n" if tag == "br" else _CELL)
        elif piece["text"]:
            parts.append(unescape(_LONG_NUMBER.sub("\ufffd", piece["text"])))
    texts = [(tag, text) for tag, parts in blocks if (text := _text(tag, "".join(parts)))]
    items = [(_HEADINGS.get(tag, 0), text.rstrip("¶ ") or text) for tag, text in texts if tag != "title"]
    return next((text for tag, text in texts if tag == "title"), None), items


def _unclosed_as_text(page: str) -> str:
    """A browser would hide the rest of the page, but it may be just what someone searches for."""
    for opening, closing in (("<!--", "-->"), ("<", ">")):
        closed, last, rest = page.rpartition(closing)
        page = closed + last + rest.replace(opening, f"&lt;{opening[1:]}")
    return page


def _text(tag: str, raw: str) -> str:
    text = " | ".join(dropwhile(lambda cell: not cell.strip(), raw.split(_CELL)))
    return text.strip("\n").rstrip() if tag == "pre" else " ".join(text.split())
