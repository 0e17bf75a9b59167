"""The words that carry a clause's meaning, reduced so that their forms compare equal."""

from functools import lru_cache

from consolidate.text.patterns import lazy
from consolidate.text.vocabulary import STOP_WORDS, word_set
from consolidate.text.words import stem

_WORD = lazy(r"[^\W_]+")
_UNSPACED = lazy("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_TOOL = lazy(
    r"(?=[jmaglt])(?:\b(?:just|make)(?=\s*(?:$|[,.]|not\b|instead\b|rather\b))|(?<=\buse )(?:just|make)\b"
    r"|\bany(?=\s*(?:$|[,.?]|types?\b|in\b|again\b))|(?<=`)(?:any|just|make|go|let|try|this)(?=`))"
)
# Function words, the words that mark a rule, and verbs so general that they say nothing of its subject.
_EMPTY = STOP_WORDS - word_set("after before even few id many might most off own same see until") | word_set(
    """another avoid d didn doesn don done ensure ever everything everywhere feel free go going isn keep ll m
    makes making needed ok okay onto place prefer put re remember run running runs s shouldn stay stick stop t
    through time try under ve via wanted whenever won yes yet"""
)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=10_000)
def content_stems(text: str) -> frozenset[str]:
    """Return the stems of the content words. Scripts without spaces give pairs of characters."""
    found: set[str] = set()
    for word in words(name_tools(text.lower())):
        if _UNSPACED.match(word):
            found.update(word[i : i + 2] for i in range(len(word) - 1))
        elif is_content(word):
            found.add(stem(word))
    return frozenset(found)


def name_tools(text: str) -> str:
    """Rewrite filler words that name a tool or a keyword, as in "use just, not make", so that they are content."""
    return _TOOL.sub(r"\g<0>file", text)


def specific(stems: frozenset[str]) -> frozenset[str]:
    """Leave out the stems that nearly any instruction about code might have, unless there are no others."""
    return stems - GENERIC or stems


def subject_stems(text: str) -> frozenset[str]:
    return specific(content_stems(text))


def is_content(word: str) -> bool:
    return word not in _EMPTY


GENERIC = frozenset(
    map(stem, word_set("add write include create leave allow call code change work new directly straight"))
)
