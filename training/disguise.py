"""English disguised as a foreign language, since nearly all the labelled projects are in English.

A word that the glossary has becomes its Russian form, and any other is spelled in Cyrillic. What the miner then
sees is as bare as a real gloss, though it keeps English word order.
"""

import re
from functools import cache
from importlib.resources import files

from consolidate.text.words import stem

_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ӓбцдэфгһӥжкӆмңӧпқрҫтӱвшхыз")
_SAME = {"not": "don't", "dont": "don't", "ensure": "make sure", "sure": "make sure", "docs": "documentation"}
_PHRASES = {"make sure": "sure", "instead of": "instead", "I want": "want", "clean up": "clean"}


@cache
def disguise(text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        word = re.sub("['’]", "", match.group().lower())
        return _russian().get(stem(_SAME.get(word, word).split()[-1].replace("'", ""))) or word.translate(
            _CYRILLIC
        )

    # Paths, commands and acronyms stay as they are in any language.
    return re.sub(r"(?<![\w@/`.-])(?![A-Z]{2})[A-Za-z][A-Za-z'’]*(?![\w/`-]|\.\w)", replace, text)


@cache
def _russian() -> dict[str, str]:
    forms = {"and": "и", "but": "но"}
    for line in files("consolidate.text").joinpath("glossary.txt").read_text("utf-8").splitlines():
        found = re.match(r"([\w' ]+) = ([а-яё]+)", line)
        # A phrase stands in only for a word that means it alone: "on" is not "from now on".
        if found and " " not in (key := _PHRASES.get(found[1], found[1])):
            forms.setdefault(stem(key.replace("'", "").lower()), found[2])
    return forms
