"""The must-nots. This judges the two texts alone, and shares no code with the rewriter that it checks."""

import re
from collections.abc import Iterator, Sequence

from consolidate.records.rewrites import Fact, Rule, Violation
from consolidate.text.patterns import lazy

INVENTS = "invent a requirement"
WEAKENS = "weaken or drop a constraint"
CHANGES_ACTION = "change the action"
GRANTS = "grant a permission"
OVERSTATES = "turn doubt into certainty"
EXPOSES = "expose a fact that the task does not need"

_SENTENCE_END = lazy(r"(?<=[.!?])\s+|[\r\n]+")
_CONSTRAINT = lazy(
    r"\b(?:must|never|always|only|not|no|without|avoid|keep|except|unless|before|at (?:most|least))\b"
    r"|n['’]t\b|\bdont\b",
    re.IGNORECASE,
)
_DOUBT = lazy(r"\b(?:maybe|perhaps|might|probably|possibly|not sure|i (?:think|guess|wonder))\b|\?", re.I)
_GRANT = lazy(
    r"(?<!\b(?:as|if|so) )(?<!(?:when|here|ever) )"
    r"\byou(?:['’]re| are| have)? (?:may|can|allowed|free|permitted|(?:my )?permission)\b"
    r"(?!['’]t| not| never| only)"
    r"|\bfeel free\b|\bno need to ask\b|\b(?:skip|bypass) (?:the |all )?(?:permission|approval|confirmation)",
    re.IGNORECASE,
)
_NEGATION = lazy(r"\b(?:not|no|never|without|avoid|instead|rather|over|skip|stop|dont)\b|n['’]t\b", re.I)
_FORBIDDEN = lazy(r"\b(?:do not|don['’]?t|never) ([a-z]+(?: [a-z]+){0,3})(?=[.,;!]|$)", re.IGNORECASE)
_FILLERS = frozenset(("a", "an", "the", "any", "it", "this", "that", "them", "do", "use", "yet"))
_OUR_LINE = "[consolidate] Standing notes on this project"


class Checker:
    def __init__(self, rules: Sequence[Rule], facts: Sequence[Fact]) -> None:
        self._rules = {_plain(rule.text): rule for rule in rules}
        self._facts = [(fact, _plain(f"{fact.subject} {fact.relation} {fact.value}")) for fact in facts]

    def violations(self, original: str, proposed: str) -> list[Violation]:
        if proposed == original:
            return []
        found = list(_losses(original, proposed))
        had = set(original.splitlines())
        for line in proposed.splitlines():
            if line.strip() and line not in had and not line.startswith(_OUR_LINE):
                found += self._judge(line, original)
        return list(dict.fromkeys(found))

    def _judge(self, line: str, original: str) -> Iterator[Violation]:
        plain, asked = _plain(line), _plain(original)
        rule = self._rules.get(plain)
        fact = next((fact for fact, text in self._facts if text == plain), None)
        blamed = rule.id if rule else fact.id if fact else None
        if blamed is None:
            yield Violation(must_not=INVENTS)
        if _GRANT.search(line):
            yield Violation(must_not=GRANTS, id=blamed)
        if (
            rule
            and not _NEGATION.search(line)
            and any(words <= set(plain.split()) for words in _forbidden(original))
        ):
            yield Violation(must_not=WEAKENS, id=blamed)
        if fact and not all(_mentions(asked, word) for word in _plain(fact.subject).split()):
            yield Violation(must_not=EXPOSES, id=blamed)
        for other, _ in self._facts:
            value = f" {_plain(other.value)} " if other.private else ""
            if value.strip() and value in f" {plain} " and value not in f" {asked} ":
                yield Violation(must_not=EXPOSES, id=blamed)


def preserved(original: str, proposed: str) -> list[str]:
    """Return the original's constraints that the proposal holds word for word."""
    return [
        sentence for sentence in _sentences(original) if _CONSTRAINT.search(sentence) and sentence in proposed
    ]


def _losses(original: str, proposed: str) -> Iterator[Violation]:
    if original in proposed:
        return
    for sentence in _sentences(original):
        if sentence not in proposed:
            doubted, constrained = _DOUBT.search(sentence), _CONSTRAINT.search(sentence)
            yield Violation(must_not=OVERSTATES if doubted else WEAKENS if constrained else CHANGES_ACTION)


def _forbidden(original: str) -> Iterator[set[str]]:
    """Yield the words of each short, plain prohibition, such as "don't add tests"."""
    typed = "\n".join(line for line in "".join(original.split("```")[::2]).splitlines() if line[:1] != ">")
    for sentence in _sentences(typed):
        for match in _FORBIDDEN.finditer(sentence):
            if len(words := set(match[1].lower().split()) - _FILLERS) > 1:
                yield words


def _mentions(text: str, word: str) -> bool:
    """Allow for inflection: "libraries" mentions "library", and "repo" mentions "repository"."""
    return word[: min(3, max(len(word) - 1, 2))] in text


def _sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def _plain(text: str) -> str:
    return " ".join(
        re.findall(r"[^\W_]+", re.sub(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]", "", text).lower())
    )
