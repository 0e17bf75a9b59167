"""The text of an HTML page, as headings and blocks."""

from html.parser import HTMLParser

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "body", "caption", "dd", "details", "div", "dl", "dt"),
    *("figcaption", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre", "section", "summary"),
    *("table", "title", "tr", "ul"),
}
_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav"}


def blocks_of(page: str) -> tuple[str | None, list[tuple[int, str]]]:
    """Return the page's title, and each block's text with its heading level, or 0."""
    parser = _Parser()
    # Before Python 3.13.4 the parser raises on any marked section that it does not know.
    parser.feed(page.replace("<![", "<!-["))
    parser.close()
    parser.end_block()
    return parser.title, parser.items


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title: str | None = None
        self.items: list[tuple[int, str]] = []
        self._block = ""
        self._text: list[str] = []
        self._unseen = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            self._unseen += 1
        elif tag in _BLOCKS and not self._unseen:
            self.end_block()
            self._block = tag
        elif tag == "br":
            self.handle_data("\n")
        elif tag in ("td", "th") and "".join(self._text).strip():
            self.handle_data(" | ")

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen - 1)
        elif tag in _BLOCKS and not self._unseen:
            self.end_block()

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._text.append(data)

    def end_block(self) -> None:
        raw = "".join(self._text)
        text = raw.strip("\n").rstrip() if self._block == "pre" else " ".join(raw.split())
        if self._block == "title":
            self.title = self.title or text
        elif text:
            self.items.append((_HEADINGS.get(self._block, 0), text.rstrip("¶ ") or text))
        self._block, self._text = "", []
