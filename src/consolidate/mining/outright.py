"""Rules that the person asks outright to have written down or remembered. One such request is enough to ask."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from consolidate.text.clauses import length_in_words, split_clauses
from consolidate.text.gloss import gloss, is_english
from consolidate.text.headline import headline_of
from consolidate.text.patterns import lazy

_FILE = (
    r"[`@]?[\w~./-]{0,40}?"
    r"(?:(?:agents?|claude|gemini|conventions|copilot-instructions)(?:\.local)?\.md|\.cursorrules|\.cursor/rules/?)`?"
)
_PLACE = (
    rf"(?:(?:(?:the|your|our|my) )?(?:(?:project|repo|global|root)(?:['’]s)? )?{_FILE}"
    r"|(?:the|your|our|my) (?:(?:project|repo|global|cursor)(?:['’]s)? )?rules"
    r"|(?:your )?memory|your instructions)(?: file)?"
)
_WRITE = r"(?:add|put|write|save|record|note|make a note(?: of)?|include|append|document|mention)"
_IT = r"(?:this|that|it|the following|(?:a|an|this|that)(?: new)? (?:rule|note|line|reminder|instruction))"
_FILE_IT = rf"{_WRITE}(?: {_IT})?(?: down)? (?:to|in|into) {_PLACE}"
_THAT = r"(?:\s*(?::|[-–—]\s)\s*|,? (?:(?:that says|saying|to say|stating)(?: that)?|that)\b:?\s*)"
_FROM_NOW = (
    r"from (?:now|here) on(?:wards?)?|going forward|moving forward|henceforth|a partir de (?:ahora|agora)"
    r"|de (?:ahora|agora) e[nm] (?:adelante|diante)|ab (?:jetzt|sofort)|von nun an|désormais|dorénavant"
    r"|à partir de maintenant|впредь|отныне"
)
_FUTURE = r"in (?:the )?future|for (?:the )?future(?: reference)?|next time|in zukunft|на будущее"

_CERTAIN = lazy(
    rf"(?:{_FILE_IT}|(?:update|extend) {_PLACE}(?: with {_IT})?"
    rf"|make (?:this|it) a rule|{_WRITE} (?:this|it) down){_THAT}"
    rf"|{_WRITE} a rule (?:to|in) {_PLACE} to |{_FILE_IT},? (?:to )?(?=always|never|don|do not)"
    rf"|(?:(?:new|project|standing) rule|remember(?: this| that)?(?: (?:{_FROM_NOW}|{_FUTURE}))?"
    rf"|запомни|recuerda|lembre-se|merke dir|retiens|[记記]住|覚えておいて|기억해)\s*[:：]\s*"
    rf"|(?:{_FROM_NOW})\b[,:]?\s*|[从從][现現]在[开開]始[，,]?|앞으로는\s*",
    re.IGNORECASE,
)
_LIKELY = lazy(
    rf"(?:remember(?: that\b|,)|add a(?: new)? rule(?:{_THAT}| to )|(?:note )?(?:{_FUTURE}|запомни)\b[,:]?"
    r"|以[后後]|今[后後]は?|これからは|앞으로|[记記]住)[\s，、,]*",
    re.IGNORECASE,
)
_QUOTED = lazy(rf"{_WRITE} [\"“'](.+)[\"”'] (?:to|in|into) {_PLACE}$", re.IGNORECASE)
_AFTERWARDS = lazy(
    rf"(?:^|,? and |[,;] | [-–—] )(?:please )?"
    rf"(?:{_FILE_IT}|remember (?:this|that) (?:{_FROM_NOW}|{_FUTURE})|(?<!and )remember (?:this|that))(?: for me)?$",
    re.IGNORECASE,
)
_ENDS_FROM_NOW = lazy(r".{0,120}\bfrom now on$", re.IGNORECASE)
_REFERS_BACK = lazy(r"(?:it|that|this|these|those|they)\b(?! repo| project| codebase)", re.IGNORECASE)
_NAMED_FILE = lazy(rf"[^:：]{{0,30}}?{_FILE}[^:：]{{0,20}}[:：]\s*", re.IGNORECASE)
# Every request in a Latin script holds one of these. Looking for each is many times faster than one pattern.
_CUES = (
    *(".md", "rule", "memory", "down", "remember", "instructions", "now on", "here on", "forward"),
    *("henceforth", "future", "next time", "ahora", "agora", "recuerda", "lembre", "ab jetzt", "ab sofort"),
    *("nun an", "zukunft", "merke", "désormais", "dorénavant", "maintenant", "retiens"),
)
_OTHER_SCRIPT = lazy(r"[^\x00-\u03ff]")
_LONGEST = 400
_MOST_ITEMS = 10


class Request(NamedTuple):
    start: int
    end: int
    rule: str
    """Without its lead-in. Empty where the rule stands elsewhere, as after "add that to AGENTS.md"."""
    certain: bool = True
    """False after words that also lead into plans and reminders: "in the future", "remember that"."""


def requests_in(text: str) -> Iterator[Request]:
    if not _may_ask(text):
        return
    sentences = [span for span in split_clauses(text, joints=False) if span[1] - span[0] <= _LONGEST]
    for index, (start, end) in enumerate(sentences):
        typed = text[start:end]
        if not _may_ask(typed):
            continue
        said = _without_opener(typed)
        if lead := _CERTAIN.match(said) or _foreign_lead(said):
            if rule := said[lead.end() :]:
                yield Request(start, end, _rule(rule))
            else:
                yield from _listed(text, sentences[index : index + 1 + _MOST_ITEMS])
            continue
        said = headline_of(typed)
        if quoted := _QUOTED.match(said):
            yield Request(start, end, _rule(quoted[1]))
        elif tail := _AFTERWARDS.search(said):
            if not tail.start() and index:
                start, end = sentences[index - 1]
            rule = _rule(said[: tail.start()] or text[start:end]) if tail.start() or index else ""
            yield Request(start, end, "")
            yield Request(start, end, rule, certain=False)
        elif lead := _LIKELY.match(_without_opener(typed)):
            yield Request(start, end, _rule(lead.string[lead.end() :]), certain=False)
        elif _ENDS_FROM_NOW.match(said):
            yield Request(start, end, _rule(said), certain=False)


def _may_ask(text: str) -> bool:
    return any(map(text.lower().__contains__, _CUES)) or (
        not text.isascii() and bool(_OTHER_SCRIPT.search(text))
    )


def _without_opener(sentence: str) -> str:
    """Drop "ok, can you", but not the "remember:" that `headline_of` takes for such an opener too."""
    first = sentence.find(headline_of(sentence).partition(" ")[0])
    lead = re.search(r"(?i)\bremember\b", sentence[:first])
    return sentence[lead.start() if lead else max(first, 0) :]


def _foreign_lead(said: str) -> re.Match[str] | None:
    """Match a few words that name an instruction file and say "add" or "write", up to a colon."""
    lead = _NAMED_FILE.match(said)
    if (
        lead
        and not is_english(said)
        and {"add", "write", "record"} & {*gloss(said)[0].replace(",", " ").split()}
    ):
        return lead
    return None


def _listed(text: str, sentences: list[tuple[int, int]]) -> Iterator[Request]:
    """Yield the lines that follow a lead-in which ends its own line, up to the next empty one."""
    yield Request(*sentences[0], "")
    for place, (start, end) in enumerate(sentences[1:]):
        if place and re.search(r"\n\s*\n", text[sentences[place][1] : start]):
            return
        yield Request(start, end, _rule(text[start:end]))


def _rule(words: str) -> str:
    rule = headline_of(words.strip())
    if quoted := re.fullmatch(r"[\"“]([^\"“”]+)[\"”]", rule):
        rule = headline_of(quoted[1])
    return "" if length_in_words(rule) < 2 or rule.endswith("?") or _REFERS_BACK.match(rule) else rule
