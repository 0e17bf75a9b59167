"""A word-for-word English gloss of a clause in another language.

The scorer and the embedders know English best. A few hundred words cover most of what people tell a coding
agent, so glossing those is enough for "не дублируй код" to land beside "don't duplicate code".
"""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from consolidate.text.patterns import lazy
from consolidate.text.vocabulary import word_set

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PIECE = lazy(rf"([{_UNSPACED}]+)|((?:(?![{_UNSPACED}])[^\W_])+)")
_PAUSE = lazy(r"[,，、;；]|(?<=ではなく)|(?<=じゃなくて)|(?<=말고)|(?<=대신)")
_HANGUL_OR_KANA = lazy("[\u3040-\u30ff\uac00-\ud7af]")
_HIRAGANA = lazy("[\u3040-\u309f]+")
_SPANISH_BAN = lazy(r"\bno (?=(?:me |lo |le |la )?[a-zñ]{2,}[ae]s\b)")
_NEGATIONS = ("don't", "never", "instead of", "not needed")
_ENGLISH = word_set(
    "the to and of is it that this for you we with be are not don can should i in on my have from"
)
_OTHER_LATIN = word_set(
    "el la los las de del que en un una por para con lo se es al sin siempre nunca usa haz hagas "
    "uma não sempre der das und nicht ein eine ist mit bitte immer keine den zu "
    "le les des pas ne une est dans pour toujours"
)
_AFTER_SPANISH_NO = word_set(
    "toques cambies modifiques crees escribas agregues borres elimines dupliques inventes asumas olvides "
    "ejecutes rompas pongas utilices hardcodees funciona veo quiero"
)
_SIGNS = _OTHER_LATIN | _AFTER_SPANISH_NO
_SHORTEST_STEM = 3


class _Glossary(NamedTuple):
    words: dict[str, str]
    stems: dict[str, str]
    unspaced: re.Pattern[str]


def is_english(text: str) -> bool:
    """Guess from letters and function words. A text that gives no sign either way counts as English."""
    if text.isascii() and _SIGNS.isdisjoint(text.lower().split()):
        return True
    words = [match.group().lower() for match in _PIECE.finditer(text)]
    foreign = sum(not word.isascii() or word in _OTHER_LATIN for word in words)
    # Spanish shares its "no" with English, so the verb after it has to tell.
    foreign += sum(one == "no" and two in _AFTER_SPANISH_NO for one, two in pairwise(words))
    return foreign <= sum(word in _ENGLISH for word in words)


@lru_cache(maxsize=10_000)
def gloss(text: str) -> tuple[str, str]:
    """Return the text's English gloss, and the words that the glossary lacks. English comes back as it is."""
    if is_english(text):
        return text, ""
    text = unicodedata.normalize("NFKC", text)
    parts = [_gloss_part(part, _load()) for part in _PAUSE.split(text.lower())]
    if _HANGUL_OR_KANA.search(text):
        # Japanese and Korean put a negation after what it negates.
        parts = [(sorted(known, key=lambda word: word not in _NEGATIONS), rest) for known, rest in parts]
    english = ", ".join(" ".join(known) for known, _ in parts if known)
    unknown = " ".join(word for _, rest in parts for word in rest)
    return english + "?" * text.rstrip().endswith(("?", "？")), unknown


def in_english(text: str) -> str:
    """Return the gloss followed by the words that it lacks: all that the text says, for an English model."""
    return " ".join(filter(None, gloss(text))) or text


def _gloss_part(text: str, glossary: _Glossary) -> tuple[list[str], list[str]]:
    english: list[str] = []
    unknown: list[str] = []
    for unspaced, word in _PIECE.findall(_SPANISH_BAN.sub("não ", text).replace("지 마", "지마")):
        if unspaced:
            english += [glossary.words[form] for form in glossary.unspaced.findall(unspaced)]
            unknown += _HIRAGANA.sub(" ", glossary.unspaced.sub(" ", unspaced)).split()
        elif meaning := gloss_word(word):
            english.append(meaning)
        elif word.isascii() and word not in _OTHER_LATIN:
            english.append(word)  # Most often the name of a tool.
        elif len(word) > _SHORTEST_STEM and word not in _OTHER_LATIN:
            unknown.append(word)
    return [word for word in english if word != "-"], unknown


def gloss_word(word: str) -> str | None:
    glossary, word = _load(), word.lower()
    stems = (word[:length] for length in range(min(len(word), 16), _SHORTEST_STEM - 1, -1))
    return glossary.words.get(word) or next((glossary.stems[s] for s in stems if s in glossary.stems), None)


@cache
def _load() -> _Glossary:
    words: dict[str, str] = {}
    stems: dict[str, str] = {}
    for line in files(__package__).joinpath("glossary.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            english, forms = line.split(" = ")
            for form in forms.split():
                (stems if form.endswith("*") else words).setdefault(form.rstrip("*"), english)
    unspaced = sorted((form for form in words if re.match(f"[{_UNSPACED}]", form)), key=len, reverse=True)
    return _Glossary(words, stems, re.compile("|".join(unspaced)))
