"""English disguised as a foreign language, since the labelled projects are all in English.

A word that the glossary has becomes its Russian form, and any other is spelled in Cyrillic. What the miner then
sees is as bare as a real gloss, though it keeps English word order.
"""

import re
from functools import cache
from importlib.resources import files

from consolidate.text.words import stem

_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ӓбцдэфгһӥжкӆмңӧпқрҫтӱвшхыз")
_SAME = {"not": "don't", "dont": "don't", "ensure": "make sure", "sure": "make sure", "docs": "documentation"}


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
        if found := re.match(r"([\w' ]+) = ([а-яё]+)", line):
            english = found[1].replace("'", "").split()
            key = english[-1] if english[0] in ("make", "from", "I") else english[0]
            forms.setdefault(stem(key.lower()), found[2])
    return forms
