"""Removing what a reader of a rule would not see, but a model would."""

from consolidate.text.patterns import lazy

_COLOUR = lazy(r"\x1b\[[0-9;?]*[A-Za-z]")
# Joiners (U+200C, U+200D) stay: Persian, Indic scripts and emoji need them.
_INVISIBLE = lazy(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f"
    r"\u202a-\u202e\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e007f]"
)


def uncoloured(text: str) -> str:
    return _COLOUR.sub("", text)


def visible(text: str) -> str:
    return _INVISIBLE.sub("", uncoloured(text))


def one_line(text: str) -> str:
    return " ".join(visible(text).split())
