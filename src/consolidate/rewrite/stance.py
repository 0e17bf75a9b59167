"""Whether a prompt goes against a rule. The prompt wins, so a doubtful case counts as a conflict."""

from consolidate.rewrite.request import KIND_OF
from consolidate.text.negation import Reader
from consolidate.text.patterns import lazy
from consolidate.text.vocabulary import RIVALS, STOP_WORDS, Choices
from consolidate.text.words import stem, stems

# A prompt strings requests together, so a denial reaches no further than its own.
_READER = Reader(refusals="forget stop quit", ends="and then just until when before after if")
# "Never use any in TypeScript" does not refuse TypeScript.
_SETTING = lazy(r"\b(use `?(?:any|it|this|that|them)`?)(?= (?:in|for) )")
_VERSION = lazy(r"\b([a-z]+) v?(\d+(?:\.\d+)+)")
_LIGHT_VERBS = frozenset(stems("add write run create open bother worry yet time today de"))
_RIVALS = Choices(stem, RIVALS)


class Stance:
    """The stems that a text asks for, and the phrases that it refuses."""

    def __init__(self, text: str) -> None:
        self.versions = dict(_VERSION.findall(text.lower()))
        self.wanted, refused = _READER.sides(_SETTING.sub(r"\1,", text), _meaning)
        self.refused = [core for phrase in refused if (core := phrase - _LIGHT_VERBS)]

    def overrides(self, rule: "Stance") -> bool:
        """Whether this prompt asks for what a rule refuses, refuses what it asks, or picks a rival tool or version."""
        cores = filter(None, (phrase - rule.wanted for phrase in rule.refused))
        if any(3 * len(core & self.wanted) >= 2 * len(core) for core in cores):
            return True
        if any(2 * len(phrase & rule.wanted) >= len(phrase) for phrase in self.refused):
            return True
        if any(self.versions.get(tool, version) != version for tool, version in rule.versions.items()):
            return True
        return bool(_RIVALS.clashing(rule.wanted, self.wanted - rule.wanted))


def _meaning(word: str) -> str:
    """A word in another script counts as its kind of request, so that "no tests" meets a rule in Chinese."""
    if word in STOP_WORDS or len(word) < 2:
        return ""
    cut = stem(word)
    return cut if word.isascii() else stem(KIND_OF.get(cut, "")) or cut
