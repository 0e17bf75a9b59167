"""Splitting a turn into the clauses that might each state a rule."""

import re
from collections.abc import Iterator

from consolidate.text.gloss import gloss, gloss_word, is_english
from consolidate.text.pasted import typed_lines
from consolidate.text.patterns import lazy
from consolidate.text.spans import Span

_BULLET = lazy(r"\s*(?:(?:[-*•]|\d{1,2}[.)]|[a-z]\))\s+(?:\[[ x]\]\s+)?|・|\d{1,2}、)?")
_PROTECTED = lazy(
    r"`[^`]{1,200}`|\"[^\"]{1,400}\"|“[^”]{1,400}”|«[^»]{1,400}»|「[^」]{1,400}」"
    r"|\b(?:e\.g|i\.e|vs|etc|т\.е|т\.д|p\.ej|z\.b)\.",
    re.IGNORECASE,
)
_MAY_BE_PROTECTED = lazy(r"[`\"“«「]|\.(?<=(?i:[gescjbед])\.)")
# The opening lookahead is there for speed: it rules out most positions at once.
_SENTENCE_END = lazy(
    r"(?=[.!?;。！？；…])(?:(?<![.!?])[!?][.!?]*\)?(?=\s|$)|(?<![.!?\s])\.\)?(?=\s|$)|(?<![.\s/])\.{2,}(?![./\\])|[。！？；…]+|;(?=\s)"
    r"|(?<=[\u3040-\u9fff])[.!?;](?=[\u3040-\u9fff]))"
)
_OPENS_REQUEST = (
    r"(?:please|let['’]?s|can (?:you|we)|make sure|ensure|remember|always|never|don['’]?t|do not|just|use|keep"
    r"|run|add|update|write|create|check|ask|follow|delete|remove|make|fix|tell|give|explain|open|put|verify"
    r"|you (?:can|should|must|need)|we (?:should|need|must|want|don['’]?t)|i (?:want|don['’]?t want|prefer))\b"
).replace(" ", r"\s")
_OPENER = lazy(_OPENS_REQUEST, re.IGNORECASE)
_JOINT = lazy(
    r",?\s(?:and\sthen|and\salso|and|but|then|also|so|и|но|потом|y|pero|e|mas|und|aber|et|mais),?\s"
    r"|,\s|\s[-–—]{1,2}\s|\s?—\s?",
    re.IGNORECASE,
)
# What follows one of these belongs to it: a condition's consequence, or the rest of a prohibition.
_GOVERNS = lazy(
    r"(?:\w+[,.]?\s+){0,2}?"
    r"(?:if|when|whenever|before|after|once|unless|instead|rather|always|(?P<ban>never|don['’]?t|do not))\b",
    re.IGNORECASE,
)
# Chinese strings whole sentences together with commas, and Japanese with a verb's linking form.
_WIDE_JOINT = lazy(
    r"(?<=[\u3400-\u9fff\w])(?<![前后後时時话話里中\u3040-\u30ff])[，,]\s*(?=[\u3400-\u9fff])"
    r"(?!不要用|别用|而不|而非|不是|不用|改用|就|才|再)"
    r"|(?<=[てでいがし])[、，,]\s*"
)
_WIDE_GOVERNS = lazy(r"如果|若|当|每次|不要用|别用|不要使用")
_WIDE = lazy(r"[\u3040-\u30ff\u3400-\u9fff]")
# A terminal indents the rest of a line that it wraps, and a prompt that is copied from there keeps the break.
_WRAP = lazy(r"(?<=[\w,])[ \t]*\r?\n(?= {1,4}[a-z]{2})")
_SHORTEST_WRAPPED = 60
_SHORTEST_WIDE_PART = 4
_SHORT_SENTENCE = 9
_SHORTEST_PART = 3


def split_clauses(text: str, *, joints: bool = True) -> list[Span]:
    """Return the spans of the clauses that the person typed, in order, without pasted material.

    A clause is a sentence or, with `joints`, one of several requests that a long sentence strings together.
    """
    sentences = [span for start, end in _unwrapped_lines(text) for span in _sentences(text, start, end)]
    return [span for start, end in sentences for span in _parts(text, start, end)] if joints else sentences


def length_in_words(text: str) -> int:
    """Count words, taking two characters for a word in scripts that have no spaces."""
    return len(text.split()) + (0 if text.isascii() else len(_WIDE.findall(text)) // 2)


def _unwrapped_lines(text: str) -> list[Span]:
    lines: list[Span] = []
    for start, end in typed_lines(text):
        first, last = lines[-1] if lines else (0, 0)
        if last - first >= _SHORTEST_WRAPPED and (wrap := _WRAP.match(text, last)) and wrap.end() == start:
            lines[-1] = first, end
        else:
            lines.append((start, end))
    return lines


def _masked(text: str) -> str:
    """Blank out code and quotations, whose punctuation ends no clause."""
    if not _MAY_BE_PROTECTED.search(text):
        return text
    return _PROTECTED.sub(lambda match: "x" * len(match.group()), text)


def _sentences(text: str, start: int, end: int) -> Iterator[Span]:
    if bullet := _BULLET.match(text, start, end):
        start = bullet.end()
    line = _masked(text[start:end])
    first = 0
    for last in [*(match.end() for match in _SENTENCE_END.finditer(line)), len(line)]:
        piece = line[first:last]
        if any(map(str.isalpha, piece)):
            yield start + last - len(piece.lstrip()), start + first + len(piece.rstrip())
        first = last


def _parts(text: str, start: int, end: int) -> Iterator[Span]:
    sentence = _masked(text[start:end])
    first = 0
    is_wide = not sentence.isascii() and _WIDE.search(sentence)
    for joint in _wide_joints(sentence) if is_wide else _joints(sentence):
        yield start + first, start + joint.start()
        first = joint.end()
    yield start + first, end


def _joints(sentence: str) -> Iterator[re.Match[str]]:
    if length_in_words(sentence) <= _SHORT_SENTENCE:
        return
    english, first, has_alternative = is_english(sentence), 0, False
    for joint in _JOINT.finditer(sentence):
        after = sentence[joint.end() : joint.end() + 80]
        opening = after.partition(" ")[0]
        if not _OPENER.match(after if english else "don't" if opening == "no" else gloss_word(opening) or ""):
            continue
        before = sentence[first : joint.start()]
        if governor := _GOVERNS.match(before[:80] if english else gloss(before[:80])[0]):
            if not governor["ban"]:
                return
            # "Don't X, do Y" is one request. After that alternative, a conjunction starts the next.
            is_conjunction = any(map(str.isalpha, joint[0]))
            if not (has_alternative and is_conjunction):
                has_alternative |= not is_conjunction
                continue
        if min(length_in_words(before), length_in_words(after)) >= _SHORTEST_PART:
            yield joint
            first, has_alternative = joint.end(), False


def _wide_joints(sentence: str) -> Iterator[re.Match[str]]:
    first = 0
    for joint in _WIDE_JOINT.finditer(sentence):
        long_enough = min(joint.start() - first, len(sentence) - joint.end()) >= _SHORTEST_WIDE_PART
        if long_enough and not _WIDE_GOVERNS.match(sentence, first):
            yield joint
            first = joint.end()
