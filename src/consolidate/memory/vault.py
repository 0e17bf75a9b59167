"""Notes in an Obsidian vault."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from consolidate.text.patterns import lazy

MAX_NAME_BYTES = 150

# What Windows, macOS or a wiki link cannot have in a name.
_UNSAFE = lazy(r'[\\/:*?"<>|#^\[\]`%]')
_DEVICE = lazy(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")


def safe_name(text: str) -> str:
    visible = "".join(
        " " if unicodedata.category(c)[0] == "C" else c for c in unicodedata.normalize("NFC", text)
    )
    name = " ".join(_UNSAFE.sub(" ", visible).split())
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if _DEVICE.match(name) else name


def title_of(text: str, entities: Sequence[str] = ()) -> str:
    line = " ".join(text.split())
    start = line if len(line) <= 50 else line[:51].rsplit(" ", 1)[0][:50]
    return f"{entities[0]} - {start}" if entities and not start.startswith(entities[0]) else start


def tag_of(text: str) -> str:
    """Obsidian's tags hold no spaces or punctuation, and are not all digits."""
    tag = re.sub(r"[\s#,.:;!?'\"()\[\]{}]+", "-", text).strip("-")
    return f"_{tag}" if tag.isdigit() else tag


def front_matter(fields: Mapping[str, Any]) -> str:
    import yaml

    return f"---\n{yaml.safe_dump(dict(fields), allow_unicode=True, sort_keys=False, width=10_000)}---"


def render(fields: Mapping[str, Any], content: str, links: Mapping[str, Sequence[str]]) -> bytes:
    """Format a note: front matter, its content, and a section of wiki links under each heading."""
    parts = [front_matter(fields), "## Content", content]
    for heading, targets in links.items():
        if names := list(dict.fromkeys(filter(None, map(safe_name, targets)))):
            parts += [f"## {heading}", "\n".join(f"- [[{name}]]" for name in names)]
    return ("\n\n".join(parts) + "\n").encode()


def is_about(content: bytes, id_field: str, wanted: str) -> bool:
    pattern = rf"^{id_field}: ['\"]?{re.escape(wanted)}['\"]?\r?$"
    return re.search(pattern.encode(), content, re.MULTILINE) is not None
