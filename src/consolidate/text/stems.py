"""The words that carry a clause's meaning, reduced so that their forms compare equal."""

import re
from functools import lru_cache

from consolidate.text.vocabulary import FILLER, word_set

_WORD = re.compile(r"[^\W_]+")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_TOOL = re.compile(
    r"\b(?:just|make)(?=\s*(?:$|[,.]|not\b|instead\b|rather\b))|(?<=\buse )(?:just|make)\b"
    r"|\bany(?=\s*(?:$|[,.?]|types?\b|in\b|again\b))|(?<=`)(?:any|just|make|go|let|try|this)(?=`)"
)
_ENDING = re.compile(r"(?:ations?|ings?|ies|ied|ers?|ed|es|ly|s|e|y)$")
# Function words, the words that mark a rule, and verbs so general that they say nothing of its subject.
_EMPTY = FILLER | word_set(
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
    """Respell filler words that name a tool or a keyword, as in "use just, not make", so that they are content."""
    return _TOOL.sub(r"\g<0>file", text)


def subject_stems(text: str) -> frozenset[str]:
    """Return the content stems apart from those that nearly any instruction about code might have."""
    found = content_stems(text)
    return found - generic_stems() or found


def generic_stems() -> frozenset[str]:
    return content_stems("add write include create leave allow call code change work new directly straight")


def is_content(word: str) -> bool:
    return word not in _EMPTY


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if not word.isascii():
        return word[:5]
    cut = _ENDING.sub("", word)
    if len(cut) < 3:
        return word
    return (cut[:-1] if cut[-1] == cut[-2] and cut[-1].isalpha() else cut)[:7]
