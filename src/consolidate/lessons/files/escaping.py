"""Writing a rule in Markdown so that it stays text, and reading it back.

Models read the source, not the rendering, so only what would be structure is escaped: emphasis, links
and code spans stay as they were typed.
"""

import re
from collections.abc import Collection
from itertools import count

from consolidate.text.patterns import lazy

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_SPAN = r"(?<!`)(?P<ticks>``?)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
_MENTION = r"""(?<![^\s("'])@[\w./~:@-]*[\w/](?![\w@]|[\w./~:@-]*`)"""
_SPECIAL = "|".join(
    [
        rf"\\(?={_PUNCTUATION})",
        "`",
        r"(?<![^\W_])@(?=\S)",
        r"<(?=[A-Za-z/?])",
        # Escaped in the middle, so that not even a plain search finds a comment's opening or closing.
        r"(?<=<)!",
        r"(?<=--)>",
        r"(?<=!)\[",
        r"&(?=#?\w+;)",
        r"^(?:[>\[]|#(?=#*(?: |$))|[-+*](?= |$)|~(?=~~))",
    ]
)
_TO_ESCAPE = lazy(rf"{_SPAN}|(?P<mention>{_MENTION})|{_SPECIAL}")
_TO_UNESCAPE = lazy(rf"\\(?P<escaped>{_PUNCTUATION})|{_SPAN}")
_LIST_NUMBER = lazy(r"^(\d+)(?=[.)](?: |$))")
_OUR_COMMENT = lazy(r"<!--\s*(?:consolidate|id):", re.IGNORECASE)


def escape(text: str) -> tuple[str, list[int]]:
    """Return one line of text as Markdown, and the numbers of the code spans that were added.

    Claude Code and Gemini CLI import the file that a bare `@word` names, so each one gets backticks.
    """
    added: list[int] = []
    spans = count(1)

    def replace(match: re.Match[str]) -> str:
        if match["mention"]:
            added.append(next(spans))
            return f"`{match[0]}`"
        if not match["code"]:
            return "\\" + match[0]
        if _OUR_COMMENT.search(match[0]):
            return re.sub(r"([\\`!>@])", r"\\\1", match[0])
        next(spans)
        return match[0]

    return _LIST_NUMBER.sub(r"\1\\", _TO_ESCAPE.sub(replace, text)), added


def unescape(markdown: str, added: Collection[int]) -> str:
    """Undo `escape`, and the backslashes that a formatter puts in."""
    spans = count(1)

    def replace(match: re.Match[str]) -> str:
        if match["escaped"]:
            return match["escaped"]
        return match["code"] if next(spans) in added and match["code"].startswith("@") else match[0]

    return _TO_UNESCAPE.sub(replace, markdown)
