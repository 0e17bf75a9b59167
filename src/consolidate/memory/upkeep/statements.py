"""Reading a note for what must not differ between two that are merged: words, names, numbers and negation."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from consolidate.memory.upkeep import vocabulary
from consolidate.memory.upkeep.merging import SHORT_FLAG
from consolidate.text import terms
from consolidate.text.negation import UNSPACED_NEGATOR_PATTERN, Reader
from consolidate.text.patterns import lazy

_TOKEN = lazy(r"[-<>]?\d(?:[.,:/-]?\d)*|!=|[^\s,;!?()\[\]{}\"`“”:。、]+|[,;!?():。、]")
_DIGITS = lazy(r"[-<>]?\d(?:[.,:/-]?\d)*")
_READER = Reader(facts=True)
_UNSPACED_NEGATOR = lazy(UNSPACED_NEGATOR_PATTERN)
_VERSION = lazy(r"\bv(?=\d)|(?<=\d),(?=\d{3}\b)")
_BREAKS = frozenset(",;!?():。、.")
_COMPOUND = lazy(r"\w[_./@=]\w|[a-z][A-Z]|[+#]$|^--?\w|^[./~$]\w|[A-Za-z]-?\d")
_SUFFIX = lazy(r"(?<=\w{3})(?:ations?|ments?|ing|ed|ly|(?<!s)s)$")
_ENDING = lazy(r"(?<=\w\w)(?:ie|e|y|i)$|(?<=(\w))\1$")


@dataclass(frozen=True)
class Statement:
    sequence: tuple[str, ...]
    """Its stems in order, with # for a number and = for a word such as "is" that introduces a value."""
    stems: frozenset[str]
    names: frozenset[str]
    numbers: tuple[str, ...]
    affirmed: frozenset[str]
    denied: frozenset[str]
    words: tuple[str, ...]
    """All of them, in lower case."""

    @property
    def subject(self) -> tuple[str, ...]:
        """Its first words, which mostly name what it is about."""
        return tuple(islice((word for word in self.sequence if word in self.stems), 2))


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """The stored postings are made of these stems, so a change would hide old notes from new ones."""
    word = vocabulary.SYNONYMS.get(word, word)
    return _ENDING.sub("", _SUFFIX.sub("", word)) if word.isascii() and word.isalpha() else word


def read(text: str) -> Statement:
    sequence: list[str] = []
    names: set[str] = set()
    numbers: list[str] = []
    sides: tuple[list[str], list[str]] = ([], [])
    tokens = _tokens(text)
    words = tuple(token.casefold().replace("'", "") for token in tokens)
    is_denied = {at: phrase.denied for phrase in _READER.phrases(words) for at in phrase.places}
    has_case = not text.isupper()
    for at in is_denied:
        token, word, previous = tokens[at], words[at], words[at - 1].strip(",") if at else ""
        # A name can be spelt like a word that says nothing: US, IT, Go, Make, plan A.
        is_name = word != "i" and has_case and ((token.istitle() and bool(previous)) or token[1:].isupper())
        if number := vocabulary.NUMBERS.get(word) or (word if _DIGITS.fullmatch(word) else None):
            numbers.append(number)
            sequence.append("#")
        elif word == "k" and previous[-1:].isdigit() and numbers:
            numbers[-1] += "000"
        elif word in vocabulary.COPULAS and not (is_name and token.isupper()):
            sequence.append("=")
        else:
            stems = _stems(token, after_number=previous[-1:].isdigit()) or ((word,) if is_name else ())
            if is_name or _COMPOUND.search(token) or (token[0].isupper() and (previous or token.isupper())):
                names.update(stems)
            numbers += _DIGITS.findall(word.replace("-", " "))
            sequence += stems
            sides[is_denied[at]].extend(stems)
    affirmed, denied = map(frozenset, sides)
    return Statement(
        tuple(sequence), affirmed | denied, frozenset(names), tuple(numbers), affirmed, denied, words
    )


def _tokens(text: str) -> list[str]:
    """Split a note into words as they were written, with "," for every pause."""
    found: list[str] = []
    plain = _VERSION.sub("", unicodedata.normalize("NFKC", text).replace("’", "'").replace("\n", ";"))
    for token in _TOKEN.findall(plain):
        word, negators = _UNSPACED_NEGATOR.subn("", token.rstrip(".").strip("'*"))
        if negators:
            found.append("never")
        if word and word not in _BREAKS:
            found.append(word)
        if token in _BREAKS or token.endswith("."):
            found.append(",")
    return found[:-1] if found[-1:] == [","] else found


@lru_cache(maxsize=2**16)
def _stems(token: str, *, after_number: bool) -> tuple[str, ...]:
    word = token.casefold().removesuffix("'s")
    if after_number and word in vocabulary.UNITS:
        return (stem(vocabulary.UNITS[word]),)
    if SHORT_FLAG.fullmatch(token):
        return (token,)
    if token.isascii() and _COMPOUND.search(token):
        return (word.strip("/"),)
    # Each part of a word such as "US-based" may be a name.
    names = {part.casefold() for part in token.split("-") if "-" in token and part.isupper()}
    return tuple(
        stem(part) for part in terms.words(word) if part in names or part not in vocabulary.LIGHT_WORDS
    )
