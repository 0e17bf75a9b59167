"""A line as the words that it asks for and the words that it rules out."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from consolidate.lessons.files.statements import Statement
from consolidate.text.clauses import split_clauses
from consolidate.text.negation import UNSPACED_NEGATOR_PATTERN, Reader
from consolidate.text.patterns import lazy
from consolidate.text.stems import is_content, name_tools
from consolidate.text.vocabulary import RIVALS, Choices
from consolidate.text.words import stem, words

SUBJECT = "~"
"""Starts a stem that stands for a group of rival tools."""
LONGEST = 1500
_READER = Reader(
    refusals="minimize minimise exclude excludes prevent prevents preventing replaces bypass reject",
    ends="if when whenever unless until while which since before after as",
)
_NAME = lazy(
    r"`+([^`]+)`+|(?<![\w./-])(https?://[^\s)>]+|(?:[\w.-]+/){2,}[\w.-]*|\w[\w/-]*\.[a-z]{1,4}\b(?<!\b\w\.\w)|\w+_\w+)",
    re.ASCII,
)
LINK = lazy(r"\[([^][]*)\]\([^()]*\)")
_CAMEL = lazy(r"(?<=[a-z0-9])(?=[A-Z])")
_PAUSE = lazy(r"[.:!?](?:\s|$)|[,;()，；。：（）、]|\s[-–—→]+\s|—")
_ITEM = r"[^\s,;:.()]+(?: +[^\s,;:.()]+){0,2} *"
_LIST = lazy(rf"(?:[:(] *{_ITEM})?(?:, +{_ITEM}){{2,}}(?=$|[.;)]|(?:and|or) )|(?:, +{_ITEM})+,? (?=n?or )")
_HAS_VERB = lazy(r"\b(?:is|are|gets?|must|should|always)\b")
_NUMBER = lazy(r"(?<![\w.])v?(\d+(?:[.,]\d+)*)")
_NUMERALS = {
    word: str(n)
    for n, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2)
}
_SAME = """edit modify modification change touch alter, check verify confirm validate, bump increment, large big,
    folder directory dir subfolder subdirectory, approval approve ask permission consent, helper utility util,
    shared common, start begin, delete remove, config configuration configure, env environment, db database,
    doc document, function func, finish complete completion, missing absent, argument arg parameter param,
    dependency dep, message msg, live located belong, store save persist, require need mandatory,
    before prior ahead beforehand, after afterwards, reply answer respond response, manual hand, empty blank,
    mock stub fake, short brief concise, pr pull, secret credential, error exception, raise throw"""
_SYNONYMS = {stem(word): stem(group.split()[0]) for group in _SAME.split(",") for word in group.split()}
_RIVALS = Choices(stem, RIVALS)
_BANS = lazy(
    r"^\W*(?:❌|🚫|(?:do not|don['’]?ts?|never|avoid|forbidden|prohibited|anti-?patterns?|bad|wrong)\W*$)"
    r"|\b(?:not|never|don['’]t|avoid)(?: to)?(?: do| use)?(?: the following| these| this)?\W*$",
    re.IGNORECASE,
)
_HARMS = "breaks corrupts causes crashes hides leaks deadlocks drains"
_REWRITES = {
    r"\b(?:is|are|stays?) (?:off limits|out of bounds)": "is banned",
    r"(xname\d+) +(?:must|should|may)(?: not|n['’]t| never)\b": r", never \1",
    r"\bno longer\b": "never",
    r"\b(?:leave|keep|switch|turn)\b(.{1,60}?) (?:off|out(?: of)?|untouched|alone|unchanged)\b": r"omit\1",
    r"\b(?:has|have) no (?:place|effect)\b|\b(?:is|are) (?:deprecated|abandoned|obsolete)\b": "is banned",
    r"\b(?:exempt from|free of|away from)\b": "not",
    r"\b(?:no need|needn['’]t|need not|(?:don['’]t|do not) (?:worry|bother))\b": "not",
    r"\b(prefer\w*|favou?r|prioriti[sz]es?)\b([^,.;]{1,60}?) (?:to|over)\b": r"\1\2, not",
    r"\b(instead of|rather than|without) (?:skipping|ignoring|omitting|disabling)\b": "not skip",
    # The subject of a ban in the passive is what is banned.
    r"\b(?:(?:must|should|can) )?(?:stays?|remains?|be kept) out of\b": "is banned from",
    r"\b(?:is|are) never (?=\w+ed\b|in\b)": "is banned ",
    r"\b(?:is|are) (?:optional|switched off|turned off|dropped|all (?:banned|forbidden))\b": "is banned",
    r"\b(?:is|are) (?:read-only|immutable|frozen)\b": "is banned from edit",
    r"\breplace\b(.{1,60}?) with\b": r"not\1,",
    r"\bleave\b(.{1,60}?) to (?=ci\b|the user\b)": r"omit\1, ",
    r"\b(?:other than|apart from)\b": "except",
    r"\b(?:is|are)(?: not|n['’]t) (?:used|supported|acceptable|allowed|permitted|an? \w+)\b": "is banned",
    r"\b(do)es(?: not|n['’]t)\b|\b(is|are)n['’]t\b": r"\1\2 not",
    r"\b(?:must|should|may|can) never be\b": "must not be",
    r"\bas (?:skipped|disabled|ignored)\b|\b(?:starts? out|defaults? to) (?:disabled|off)\b": "is banned",
    # What does harm is warned against.
    rf"\b(?:{'|'.join(_HARMS.split())})\b": "is banned,",
    r"\b(?:is|are) (?:unreliable|lost|overwritten|unsafe|too \w+)\b|\bcan (?:fail|wait)\b": "is banned,",
    # An exception rules nothing out.
    r"\bunless\b": "if",
    r"\bzero (?=[a-z]+s\b)": "no ",
    r"\bnon-": "non",
    UNSPACED_NEGATOR_PATTERN: " not ",
}


@dataclass(frozen=True)
class Terms:
    """One sentence, or a whole line."""

    forms: dict[str, str]
    """The stem of each word that carries meaning, with the word."""
    denied: frozenset[str]
    """The stems that it only rules out."""
    names: frozenset[str]
    """Code, paths and identifiers, whole."""
    denied_names: frozenset[str]
    numbers: frozenset[str]
    bans: tuple[frozenset[str], ...]
    """Each phrase that it rules out, with the words that it also asks for elsewhere."""

    @cached_property
    def wanted(self) -> frozenset[str]:
        return frozenset(self.forms) - self.denied


def sentences_of(statement: Statement) -> tuple[Terms, ...]:
    """Read a line with what introduces it, since a bullet under "Do not:" asks for the reverse of what it says."""
    return _sentences(statement.text[:LONGEST], banned=is_under_ban(statement))


def is_under_ban(statement: Statement) -> bool:
    return any(_BANS.search(text[-80:]) for text in (statement.lead_in, *statement.headings[-1:]))


def joined(parts: tuple[Terms, ...]) -> Terms:
    forms = {key: word for part in parts for key, word in part.forms.items()}
    wanted = {key for part in parts for key in part.wanted}
    names = frozenset(name for part in parts for name in part.names)
    allowed = {name for part in parts for name in part.names - part.denied_names}
    numbers = frozenset(number for part in parts for number in part.numbers)
    bans = tuple(ban for part in parts for ban in part.bans)
    return Terms(forms, frozenset(forms) - wanted, names, names - allowed, numbers, bans)


@lru_cache(maxsize=4096)
def _sentences(text: str, *, banned: bool) -> tuple[Terms, ...]:
    names: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        # So that the "skip" of `test.skip()` denies nothing, and its full stop ends nothing.
        names.append((found[1] or found[2]).strip().removesuffix("()").strip("/") or found[0])
        ends_sentence = found.string.startswith((".", ";"), found.end())
        return f" xname{len(names) - 1}{'' if ends_sentence else ' '}"

    plain = _NAME.sub(set_aside, LINK.sub(r"\1", text)).replace("*", "").replace("|", ",")
    banned = banned or text.startswith(("❌", "🚫"))
    spans = split_clauses(plain, joints=False) or [(0, len(plain))]
    found = (
        _terms(plain[start:end], names, banned=banned and not at) for at, (start, end) in enumerate(spans)
    )
    return tuple(each for each in found if each.forms)


def _terms(sentence: str, names: list[str], *, banned: bool) -> Terms:
    plain = name_tools(sentence.lower())
    for pattern, replacement in _REWRITES.items():
        plain = re.sub(pattern, replacement, plain)
    # A denial reaches every item of a list.
    plain = _LIST.sub(lambda found: re.sub(r"[,:(]|\band\b", " or ", found[0]), plain)
    said = [word for clause in _PAUSE.split(plain) for word, _ in (*words(clause), (",", 0))]
    phrases = _READER.phrases(said)
    # "Never push to main" under "Do not:" is no double negative.
    banned = banned and not _HAS_VERB.search(plain)
    if banned and (phrases[0].places or not any(phrase.denied for phrase in phrases[:2])):
        phrases = _READER.phrases(said := ["never", *said])
    forms: dict[str, str] = {}
    wanted: set[str] = set()
    named: dict[str, bool] = {}
    bans: list[frozenset[str]] = []
    for phrase in phrases:
        own: set[str] = set()
        for at in phrase.places:
            word = said[at]
            parts = [word] if is_content(word) else []
            if word.startswith("xname") and word[5:].isdecimal() and int(word[5:]) < len(names):
                name = names[int(word[5:])]
                named[name.lower()] = named.get(name.lower(), True) and phrase.denied
                parts = [part for part, _ in words(_CAMEL.sub(" ", name))] or [name]
            stems = {_meaning(part): part for part in parts}
            forms |= stems
            own |= set(stems)
        if not phrase.denied:
            wanted |= own
        elif own:
            bans.append(frozenset(own))
    # "Use pnpm" and "use yarn" share no word, but they share a subject.
    subjects = {f"{SUBJECT}{group}": forms[key] for key in forms for group, _ in _RIVALS.places.get(key, ())}
    forms, wanted = forms | subjects, wanted | set(subjects)
    numbers = {
        *(each.removesuffix(".0") for each in _NUMBER.findall(plain)),
        *(_NUMERALS[word] for word in said if word in _NUMERALS),
    }
    numbers |= {name for name in named if name.isdecimal()}
    denied, denied_names = frozenset(forms) - wanted, frozenset(filter(named.get, named))
    return Terms(forms, denied, frozenset(named), denied_names, frozenset(numbers), tuple(bans))


def _meaning(word: str) -> str:
    return _SYNONYMS.get(key := stem(_NUMERALS.get(word, word)), key)
