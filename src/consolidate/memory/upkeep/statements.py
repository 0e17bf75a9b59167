"""Reading a note for what must not differ between two that are merged: words, names, numbers and negation."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from consolidate.memory.upkeep import vocabulary
from consolidate.memory.upkeep.merging import SHORT_FLAG
from consolidate.text import terms

_TOKEN = re.compile(r"[-<>]?\d(?:[.,:/-]?\d)*|!=|[^\s,;!?()\[\]{}\"`“”:。、]+|[,;!?():。、]")
_DIGITS = re.compile(r"[-<>]?\d(?:[.,:/-]?\d)*")
_PARTICLES = frozenset(word for group in vocabulary.PARTICLES for word in group)
_VERSION = re.compile(r"\bv(?=\d)|(?<=\d),(?=\d{3}\b)")
_BREAKS = frozenset([*",;!?():。、.", "but", "because", "so"])
_COMPOUND = re.compile(r"\w[_./@=]\w|[a-z][A-Z]|[+#]$|^--?\w|^[./~$]\w|[A-Za-z]-?\d")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ments?|ing|ed|ly|(?<!s)s)$")
_ENDING = re.compile(r"(?<=\w\w)(?:ie|e|y|i)$|(?<=(\w))\1$")


@dataclass(frozen=True)
class Statement:
    sequence: tuple[str, ...]
    """Its stems in order, with # for a number and = for a word such as "is" that introduces a value."""
    stems: frozenset[str]
    names: frozenset[str]
    numbers: tuple[str, ...]
    affirmed: frozenset[str]
    denied: frozenset[str]
    particles: frozenset[str]

    @property
    def subject(self) -> tuple[str, ...]:
        """Its first words, which mostly name what it is about."""
        return tuple(islice((word for word in self.sequence if word in self.stems), 2))


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    word = vocabulary.SYNONYMS.get(word, word)
    return _ENDING.sub("", _SUFFIX.sub("", word)) if word.isascii() and word.isalpha() else word


def read(text: str) -> Statement:
    sequence: list[str] = []
    names: set[str] = set()
    numbers: list[str] = []
    sides: tuple[set[str], set[str]] = (set(), set())
    clauses = _clauses(text)
    for clause in clauses:
        # "Never" or "is not" denies its whole clause. "Without" and a bare "not" deny what follows them.
        whole, onward, previous = False, False, ""
        preferring = any(token.casefold().startswith(("prefer", "favo")) for token in clause)
        found: list[tuple[str, bool]] = []
        for token in clause:
            word = token.casefold()
            if (
                word in vocabulary.DENIALS
                or word.endswith("n't")
                or (word == "not" and previous in vocabulary.AUXILIARIES)
            ):
                whole = not whole
            elif word in vocabulary.EXCLUSIONS or (word == "over" and preferring):
                onward = True
            elif number := vocabulary.NUMBERS.get(word) or (word if _DIGITS.fullmatch(word) else None):
                numbers.append(number)
                sequence.append("#")
            elif word == "k" and previous[-1:].isdigit() and numbers:
                numbers[-1] += "000"
            elif word in vocabulary.COPULAS:
                sequence.append("=")
            else:
                plain = token if token.isascii() else vocabulary.UNSPACED_DENIAL.sub("", token)
                whole ^= plain != token
                stems = _stems(plain, after_number=previous[-1:].isdigit())
                if previous and token.istitle() and word in vocabulary.LIGHT_WORDS and word != "i":
                    stems = (word,)  # A name such as Go, Make or plan A.
                if _COMPOUND.search(token) or (token[0].isupper() and (previous or token.isupper())):
                    names.update(stems)
                numbers += _DIGITS.findall(word.replace("-", " "))
                sequence += stems
                found += [(each, onward) for each in stems]
            previous = word
        for each, excluded in found:
            sides[whole != excluded].add(each)
    affirmed, denied = sides
    return Statement(
        tuple(sequence),
        frozenset(affirmed | denied),
        frozenset(names),
        tuple(numbers),
        frozenset(affirmed),
        frozenset(denied),
        _PARTICLES.intersection(token.casefold() for clause in clauses for token in clause),
    )


def _clauses(text: str) -> list[list[str]]:
    clauses: list[list[str]] = [[]]
    plain = _VERSION.sub("", unicodedata.normalize("NFKC", text).replace("’", "'").replace("\n", ";"))
    for token in _TOKEN.findall(plain):
        if (word := token.rstrip(".").strip("'*")) and word not in _BREAKS:
            clauses[-1].append(word)
        if token in _BREAKS or token.endswith("."):
            clauses.append([])
    return clauses


@lru_cache(maxsize=2**16)
def _stems(token: str, *, after_number: bool) -> tuple[str, ...]:
    word = token.casefold().removesuffix("'s")
    if after_number and word in vocabulary.UNITS:
        return (stem(vocabulary.UNITS[word]),)
    if SHORT_FLAG.fullmatch(token):
        return (token,)
    if token.isascii() and _COMPOUND.search(token):
        return (word.strip("/"),)
    return tuple(stem(part) for part in terms.words(word) if part not in vocabulary.LIGHT_WORDS)
