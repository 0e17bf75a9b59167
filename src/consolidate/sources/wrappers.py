"""Finding the blocks in tags that a front end puts before and after a prompt, whatever it calls them."""

import re
from collections.abc import Iterator

from consolidate.text.spans import Span, complement

_OPENING = re.compile(r"<([A-Za-z][\w.:-]{0,60})(\s[^<>]{0,2000})?>")
_ANY_TAG = re.compile(r"</?([A-Za-z][\w.:-]{0,60})[^<>]{0,2000}>")
_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"[^\W\d_]{2,12}")
_HTML = re.compile(
    r"""a|article|aside|b|blockquote|body|button|code|dialog|details|div|em|fieldset|figure|footer|form|h\d|head
    |header|html|i|iframe|img|input|label|li|link|main|nav|ol|option|p|path|pre|script|section|select|span|strong
    |style|svg|table|tbody|td|template|textarea|th|thead|title|tr|ul|video""",
    re.VERBOSE,
)
_CODE_ATTRIBUTE = re.compile(r"\s(?:class|className|style|xmlns|href|android:\w+|[:@*v(\[][\w:.)\]-]+)=|=\{")
# A tag of this kind holds the prompt itself.
_PERSON = r"(?:user|human)[-_]?(?:query|message|request|prompt|input|text|task)"
_PROMPT_TAG = re.compile(f"{_PERSON}|query|prompt|request|task|feedback", re.IGNORECASE)
_INNER_PROMPT = re.compile(f"<({_PERSON})>", re.IGNORECASE)
_SENTENCE_WORDS = 6
_MOST_BLOCKS = 50


def unwrapped(text: str) -> list[Span]:
    """Return the parts of a message that are left without its wrappers."""
    if "</" not in text:
        return complement([], text)
    removed = list(_wrappers(text))
    kept = complement(removed, text)
    if not kept and len(inner := list(_INNER_PROMPT.finditer(text))) == 1:
        end = text.find(f"</{inner[0][1]}>", inner[0].end())
        return complement([(0, inner[0].end()), (end, len(text))], text) if end >= 0 else []
    return kept


def _wrappers(text: str) -> Iterator[Span]:
    start, end = 0, len(text.rstrip())
    for _ in range(_MOST_BLOCKS):
        if not (block := _first_block(text, start, end)):
            break
        yield from _machine_part(*block)
        start = block[1][1]
    for _ in range(_MOST_BLOCKS):
        if not (block := _last_block(text, start, end)):
            break
        yield from _machine_part(*block)
        end = len(text[: block[0].start()].rstrip())


def _machine_part(opening: re.Match[str], closing: Span) -> list[Span]:
    return [opening.span(), closing] if _PROMPT_TAG.fullmatch(opening[1]) else [(opening.start(), closing[1])]


def _first_block(text: str, start: int, end: int) -> tuple[re.Match[str], Span] | None:
    space = _SPACE.match(text, start, end)
    if not (space and (opening := _OPENING.match(text, space.end(), end))):
        return None
    if opening[0].endswith("/>"):
        closing = (opening.end(), opening.end())
    elif (at := text.find(tag := f"</{opening[1]}>", opening.end(), end)) >= 0:
        closing = (at, at + len(tag))
    else:
        return None
    return (opening, closing) if _is_wrapper(opening, closing, text[closing[1] : end]) else None


def _last_block(text: str, start: int, end: int) -> tuple[re.Match[str], Span] | None:
    at = text.rfind("</", start, end)
    if at < 0 or not (tag := _ANY_TAG.fullmatch(text, at, end)):
        return None
    opening = _OPENING.match(text, text.rfind(f"\n<{tag[1]}", start, at) + 1)
    if not opening or opening[1] != tag[1] or opening.start() <= start:
        return None
    rest = text[start : opening.start()].rstrip()
    # People paste after their question far more often than before it, so this end takes more proof.
    is_plain = _is_compound(tag[1]) or _reads_as_prose(text[opening.end() : at])
    introduced = rest.endswith((":", "：")) and "_" not in tag[1]
    return (
        (opening, (at, end))
        if is_plain and not introduced and _is_wrapper(opening, (at, end), rest)
        else None
    )


def _is_wrapper(opening: re.Match[str], closing: Span, rest: str) -> bool:
    """Tell a front end's block from markup that the person talks about in the `rest` of the message."""
    name, text = opening[1], opening.string
    body = text[opening.end() : closing[0]]
    if _HTML.fullmatch(name) or _CODE_ATTRIBUTE.search(opening[2] or ""):
        return False
    if f"<{name}>" in rest and f"</{name}>" not in rest:
        return False
    if "_" in name or _PROMPT_TAG.fullmatch(name):
        return True
    inside = _ANY_TAG.findall(body)
    if _reads_as_prose(body):
        return 2 * sum(bool(_HTML.fullmatch(each)) for each in inside) <= len(inside)
    in_a_sentence = text.startswith((" ", ","), closing[1])
    is_component = name[0].isupper() and not name.isupper()
    is_data = bool(inside) and (not _is_compound(name) or any(map(_HTML.fullmatch, inside)))
    return not (in_a_sentence or is_component or is_data)


def _is_compound(name: str) -> bool:
    return "_" in name or "-" in name


def _reads_as_prose(body: str) -> bool:
    return any(len(_WORD.findall(piece)) >= _SENTENCE_WORDS for piece in _ANY_TAG.split(body[:4000])[::2])
