"""Finding the blocks in tags that a front end puts before and after a prompt, whatever it calls them."""

import re
from collections.abc import Iterator
from itertools import islice

from consolidate.text.patterns import lazy
from consolidate.text.spans import Span, complement

_OPENING = lazy(r"<([A-Za-z][\w.:-]{0,60})(\s[^<>]{0,2000})?>")
_ANY_TAG = lazy(r"</?([A-Za-z][\w.:-]{0,60})[^<>]{0,2000}>")
_SPACE = lazy(r"\s*")
_WORD = lazy(r"[^\W\d_]{2,12}")
_HTML = lazy(
    r"""a|article|aside|b|blockquote|body|button|code|dialog|details|div|em|fieldset|figure|footer|form|h\d|head
    |header|html|i|iframe|img|input|label|li|link|main|nav|ol|option|p|path|pre|script|section|select|span|strong
    |style|svg|table|tbody|td|template|textarea|th|thead|title|tr|ul|video""",
    re.VERBOSE,
)
_CODE_ATTRIBUTE = lazy(r"\s(?:class|className|style|xmlns|href|android:\w+|[:@*v(\[][\w:.)\]-]+)=|=\{")
# A tag that is named like this holds the prompt itself, unless its name says that a program speaks.
_PROMPT_WORD = lazy(
    r"(?i)query|prompt|request|message|feedback|input|typed|\Atask\Z|(?:user|human)[-_]?(?:text|task)"
)
_MACHINE_WORD = lazy(
    r"(?i)system|agent|assistant|team|hook|bot|tool|context|info|meta|history|previous|pull|error|commit"
)
_BY_THE_PERSON = lazy(r"(?i)user|human|\A(?:query|prompt|request|task|feedback)\Z")
_OWN_LINE = lazy(r"^<(\w+_[\w-]+)(?:\s[^<>]{0,2000})?>$", re.MULTILINE)
_BRACKETS = str.maketrans("[]", "<>")
_BRACKET_END = lazy(r"^\[/[A-Za-z]", re.MULTILINE)
_SENTENCE = lazy(r"\w+ \w+ \w+[.!。]")
_SENTENCE_WORDS = 6
_MOST_BLOCKS = 50
_MOST_DEPTH = 3


def unwrapped(text: str) -> list[Span]:
    """Return the parts of a message that are left without its wrappers."""
    if _BRACKET_END.search(text):
        text = text.translate(_BRACKETS)
    if "</" not in text and "/>" not in text:
        return complement([], text)
    return _typed_within(text, 0, len(text), _MOST_DEPTH)


def _typed_within(text: str, start: int, end: int, depth: int) -> list[Span]:
    blocks = list(_blocks(text, start, start + len(text[start:end].rstrip())))
    outside = [(0, start), (end, len(text)), *((opening.start(), closing[1]) for opening, closing in blocks)]
    typed = complement(outside, text)
    # Beside other text, only a tag that names the person is sure to hold their words.
    holders = [
        each for each in blocks if _holds_prompt(each[0]) and (not typed or _BY_THE_PERSON.search(each[0][1]))
    ]
    for opening, closing in holders if depth else ():
        typed += _typed_within(text, opening.end(), closing[0], depth - 1)
    if not typed and depth and len(blocks) == 1:
        # An envelope around everything, with the prompt in a tag of its own.
        inner = (
            each
            for each in _OPENING.finditer(text, blocks[0][0].end(), end)
            if _BY_THE_PERSON.search(each[1])
        )
        for opening in islice(filter(_holds_prompt, inner), 1):
            return _typed_within(
                text, opening.start(), text.find(">", text.find(f"</{opening[1]}", opening.end())) + 1, 1
            )
    return sorted(typed)


def _holds_prompt(opening: re.Match[str]) -> bool:
    return bool(_PROMPT_WORD.search(opening[1])) and not _MACHINE_WORD.search(opening[1])


def _blocks(text: str, start: int, end: int) -> Iterator[tuple[re.Match[str], Span]]:
    """Yield the opening and the closing tag of each wrapper: those that come first, last, and on lines between."""
    for _ in range(_MOST_BLOCKS):
        if not (block := _first_block(text, start, end)):
            break
        yield block
        start = block[1][1]
    for _ in range(_MOST_BLOCKS):
        if not (block := _last_block(text, start, end)):
            break
        yield block
        end = start + len(text[start : block[0].start()].rstrip())
    for line in islice(_OWN_LINE.finditer(text, start, end), _MOST_BLOCKS):
        before = text[start : line.start()].rstrip()
        is_shown = before.endswith((":", "：")) or before.count("```") % 2
        if line.start() >= start and not is_shown and (block := _first_block(text, line.start(), end)):
            yield block
            start = block[1][1]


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
    if "_" in name or _BY_THE_PERSON.fullmatch(name):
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
    pieces = _ANY_TAG.split(body[:4000])[::2]
    return any(_SENTENCE.search(piece) or len(_WORD.findall(piece)) >= _SENTENCE_WORDS for piece in pieces)
