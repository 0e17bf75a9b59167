"""Whether a prompt goes against a rule. The prompt wins, so a doubtful case counts as a conflict."""

# ruff: noqa: SIM905  (word lists read best as text)

from __future__ import annotations

import re

from consolidate.rewrite.request import KIND_OF
from consolidate.rewrite.words import STOP_WORDS, stem, words
from consolidate.text.rivals import RIVALS

_CLAUSE_END = re.compile(r"[.:!?](?:\s|$)|[,;\n()]|\s-+\s")
_NEGATORS = frozenset(
    """not no non never dont without avoid skip stop ignore forget nor instead rather shouldnt mustnt cannot
    nunca sin lugar não sem pas jamais sans lieu nicht nie kein keine ohne statt не нет никогда без вместо
    不要 不用 禁止 无需""".split()
)
_UNNEEDED = re.compile(r"\b(?:(?:not|\w+n['’]t) (?:needed|necessary|required)|не нуж\w+)\s*$", re.IGNORECASE)
_VERSION = re.compile(r"\b([a-z]+) v?(\d+(?:\.\d+)+)")
_RESUMERS = frozenset("and but then just so because until unless when before after if".split())
_LIGHT_VERBS = frozenset(map(stem, "add write run create open bother worry yet time today de".split()))
_RIVALS = [
    frozenset(map(stem, group.split()))
    for group in (*RIVALS.strip().splitlines(), "snake camelcase kebab pascalcase", "rebase squash")
]


class Stance:
    """The stems that a text asks for, and the phrases that it refuses."""

    def __init__(self, text: str) -> None:
        self.wanted: set[str] = set()
        self.versions = dict(_VERSION.findall(text.lower()))
        refused: list[set[str]] = []
        for clause in _CLAUSE_END.split(text):
            clause_alone, unneeded = _UNNEEDED.subn("", clause)
            said = ["no"] * unneeded + [word for word, _ in words(clause_alone)]
            refusing = False
            for previous, word in zip(["", *said], said, strict=False):
                if word == "without" and refusing:
                    # "Never commit without tests" asks for tests, and has nothing against committing.
                    self.wanted |= refused.pop()
                    refusing = False
                elif word in ("in", "for") and refusing and not refused[-1] and previous not in _NEGATORS:
                    # "Never use any in TypeScript" does not refuse TypeScript.
                    refusing = False
                elif (
                    word in _NEGATORS or (word == "or" and refusing) or (word == "over" and "prefer" in said)
                ):
                    refusing = True
                    refused.append(set())
                elif word in _RESUMERS:
                    refusing = False
                elif word not in STOP_WORDS and len(word) > 1:
                    (refused[-1] if refusing else self.wanted).add(_meaning(word))
        self.refused = [core for phrase in refused if (core := phrase - _LIGHT_VERBS)]

    def overrides(self, rule: Stance) -> bool:
        """Whether this prompt asks for what a rule refuses, refuses what it asks, or picks a rival tool or version."""
        for phrase in rule.refused:
            core = phrase - rule.wanted
            if core and 3 * len(core & self.wanted) >= 2 * len(core):
                return True
        if any(2 * len(phrase & rule.wanted) >= len(phrase) for phrase in self.refused):
            return True
        if any(self.versions.get(tool, version) != version for tool, version in rule.versions.items()):
            return True
        return any(group & rule.wanted and (group & self.wanted) - rule.wanted for group in _RIVALS)


def _meaning(word: str) -> str:
    """A word in another script counts as its kind of request, so that "no tests" meets a rule in Chinese."""
    cut = stem(word)
    return cut if word.isascii() else stem(KIND_OF.get(cut, "")) or cut
