"""Measuring how two lines relate, given the other lines that are loaded with them."""

import math
import re
from collections.abc import Set
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from consolidate.lessons.comparing.alignment import Alignment, Side, vector
from consolidate.lessons.comparing.lines import SHORT
from consolidate.text.gloss import is_english
from consolidate.text.patterns import lazy
from consolidate.text.polarity import opposed
from consolidate.text.vocabulary import ALTERNATIVES, OPPOSITES, RIVALS, Choices
from consolidate.text.words import stem

_LABELLED = lazy(r"\||\W*`[^`]+`\W*[:：–—-] |\*\*[^*]{1,60}(?::\*\*|\*\*[:：]|\*\* [-–—(])")
_ENTRY = lazy(r"^\||^\W?(?:\W*`[^`]+`\W*|\[[^]]+\]\([^)]+\)) [-–—] |^\W*`[^` ]*[./][^` ]*`: |[:：]\W*$")
_POINTER = lazy(r"^\W*(?:see|refer to)\b| → ", re.IGNORECASE)
_CHOICES = Choices(stem, RIVALS, OPPOSITES, ALTERNATIVES)
_VERBS = """use run prefer keep avoid add write put make check ask follow call set read create update test leave
    start begin mark wrap store give include return handle pass remove delete move place treat build commit push
    name document register implement import install look load send report validate verify ensure format stick"""
_DIRECTIVE = lazy(
    r"\b(?:must|should|always|never|don['’]?t|do not|only|ha(?:s|ve) to|needs?|instead|rather)\b"
    rf"|(?:^\W*|[.:;,—*] |\*\*)(?:{'|'.join(_VERBS.split())}) |必須|必须|不要|禁止|一律|請|请"
    # A first word that is followed as only a verb is.
    r"|^\W*[a-z]+(?<!s)(?<!ed)(?<!ing)(?<!^for)(?<!^in)(?<!^on)(?<!^if)(?<!^when) (?:the|an?|all|each|with|your) ",
    re.IGNORECASE,
)
_LENIENT = lazy(
    r"\b(?:fine|acceptable|optional|enough|feel free|freely|no need|needn['’]t|need not|not needed|whatever|wherever"
    r"|don['’]t (?:bother|worry|need|matter)|may(?! not)|can(?!['’]))\b",
    re.IGNORECASE,
)
_EXCLUSIVE = lazy(r"\b(?:only|alone|instead)\b", re.IGNORECASE)
_CONDITION = lazy(r"\b(?:if|when|whenever|unless|before|after)\b|→", re.IGNORECASE)
_PROPER = lazy(r"(?<=[a-z,:*+] )[A-Z]\w+|\b[A-Za-z][a-z]*[A-Z]\w*")


class Measures(NamedTuple):
    """First whether two lines are about the same, then what each adds, their form, and whether they agree."""

    shorter_covered: float
    longer_covered: float
    """The share of that line that the other has too. Rare words weigh more."""
    least_covered: float
    less_covered: float
    """The lower share, of the lines and of their two closest sentences."""
    words_covered: float
    """That of the shorter line, with all words weighing the same."""
    prose_covered: float
    """That of its words outside code and paths. Two lines often say different things of one name."""
    openings_covered: float
    same_opening: float
    """First words mostly say what a line is about."""
    shared_runs: float
    share_in_runs: float
    """Of words that follow each other in both."""
    likeness: float
    likeness_to_sentence: float
    likeness_of_rest: float
    """Of the words that are left over: alike in a paraphrase, and not in another rule on the same subject."""
    margin: float
    """How much closer they are than either is to any third line."""
    mutual: float
    """For how many of the two the other is the closest."""

    shorter_adds: float
    longer_adds: float
    """The weight of what the other line lacks. If both add much, they only overlap."""
    words_added: float
    shorter_names_more: float
    longer_names_more: float
    both_name_more: float

    shorter_size: float
    longer_size: float
    excess: float
    """Of the shorter line. Long lines share words by chance."""
    shorter_orders: float
    longer_orders: float
    both_describe: float
    """Whether they tell the agent what to do. Descriptions overlap by design."""
    entry: float
    """Whether one is an entry of an index, or only introduces what follows it."""
    pointer: float
    """Whether one leads to a document, or from a symptom to its remedy."""
    numbered: float
    shorter_is_sentence: float
    no_sentence: float
    """Whether neither is a plain sentence, but a label with its value, a fragment or a row."""
    one_is_conditional: float
    one_section: float
    same_frame: float
    parallel: float
    """Whether one frame is filled with different things, as in "run the tests first" and "run the linter first"."""
    foreign: float
    """The embedder finds any two texts in another language alike."""

    same_number: float
    other_numbers: float
    other_choice: float
    rival_choices: float
    """Whether each asks for one of two things that exclude each other: by a word of the shorter's own, or at all."""
    wanted_by_both: float
    shorter_denied: float
    longer_denied: float
    """The share of its words that each rules out."""
    both_ban: float
    shared_ban: float
    denied_by_one: float
    """The share of what one rules out that the other asks for."""
    denied_by_each: float
    any_reversed: float
    share_reversed: float
    """Of the words that both have, those that only one rules out."""
    ban_asked: float
    """The share of a banned phrase that the other line asks for."""
    unanswered_ban: float
    """The share of a banned phrase that the other line has, if that rules out nothing."""
    ban_explained: float
    """What the shorter rules out and the longer has without giving an order: it may just say why."""
    name_denied: float
    opposed: float
    one_limits: float
    one_is_lenient: float


def measure(pair: Alignment) -> Measures:
    first, second = pair.short.whole, pair.long.whole
    orders = _is_directive(pair.short.text), _is_directive(pair.long.text)
    chosen = _CHOICES.clashing(first.wanted - second.wanted, second.wanted - first.wanted)
    return Measures(
        **_subject(pair),
        **_additions(pair),
        **_form(pair, orders, chosen),
        **_agreement(pair, orders, chosen),
    )


def _subject(pair: Alignment) -> dict[str, float]:
    short, long, lines = pair.short, pair.long, pair.lines
    ours, theirs, sentence = (list(each.forms) for each in (short.whole, long.whole, pair.long_part))
    covered = short.covered(ours, theirs), long.covered(theirs, ours)
    names = " ".join(short.whole.names)
    prose = [key for key, word in short.whole.forms.items() if word not in names]
    runs = len(set(pairwise(ours)) & set(pairwise(theirs)))
    gists = [vector(" ".join(each.forms.values())) for each in (short.whole, pair.long_part)]
    closeness, ways = lines.closeness(short.index, long.index), [(short, long), (long, short)]
    return {
        "shorter_covered": covered[0],
        "longer_covered": covered[1],
        "least_covered": min(covered),
        "less_covered": min(pair.shares),
        "words_covered": sum(map(short.credit, ours)) / len(ours),
        "prose_covered": short.covered(prose, theirs),
        "openings_covered": min(short.covered(ours[:3], theirs), long.covered(sentence[:3], ours)),
        "same_opening": ours[0] == theirs[0],
        "shared_runs": math.log1p(runs),
        "share_in_runs": runs / len(set(ours) & set(theirs)),
        "likeness": float(vector(short.text) @ vector(long.text)),
        "likeness_to_sentence": float(gists[0] @ gists[1]),
        "likeness_of_rest": pair.likeness_of_rest(),
        "margin": sum(closeness / (closeness + lines.runner_up(a.index, b.index)) for a, b in ways) / 2,
        "mutual": sum([*lines.nearest(a.index)][:1] == [b.index] for a, b in ways),
    }


def _additions(pair: Alignment) -> dict[str, float]:
    short, long = pair.short, pair.long
    return {
        "shorter_adds": math.log1p(short.unmatched()),
        "longer_adds": math.log1p(long.unmatched()),
        "words_added": math.log1p(sum(short.credit(key) < 0.3 for key in short.whole.forms)),
        "shorter_names_more": bool(short.whole.names - long.whole.names),
        "longer_names_more": bool(pair.long_part.names - short.whole.names),
        "both_name_more": _names_more(short, long) and _names_more(long, short),
    }


def _form(pair: Alignment, orders: tuple[bool, bool], chosen: Set[str]) -> dict[str, float]:
    first, second = pair.short.whole, pair.long.whole
    statements, texts = (pair.short.statement, pair.long.statement), (pair.short.text, pair.long.text)
    frame = SequenceMatcher(None, texts[0].lower().split()[:60], texts[1].lower().split()[:60]).ratio()
    own = [mine.forms.keys() - theirs.forms - chosen for mine, theirs in ((first, second), (second, first))]
    both_have_own = all(any(not key[0].isdigit() for key in each) for each in own)
    return {
        "shorter_size": math.log(len(first.forms)),
        "longer_size": math.log(len(second.forms)),
        "excess": math.log(max(len(first.forms), SHORT) / SHORT),
        "shorter_orders": orders[0],
        "longer_orders": orders[1],
        "both_describe": not any(orders),
        "entry": sum(bool(_ENTRY.search(text)) for text in texts),
        "pointer": sum(bool(_POINTER.search(text)) for text in texts),
        "numbered": sum(each.numbered for each in statements),
        "shorter_is_sentence": _is_sentence(texts[0]),
        "no_sentence": not any(map(_is_sentence, texts)),
        "one_is_conditional": sum(bool(_CONDITION.search(text)) for text in texts) == 1,
        "one_section": len({(each.path, each.headings) for each in statements}) == 1,
        "same_frame": frame,
        "parallel": both_have_own and min(pair.shares) < 0.95 and frame >= 0.6,
        "foreign": not is_english(texts[0]),
    }


def _agreement(pair: Alignment, orders: tuple[bool, bool], chosen: Set[str]) -> dict[str, float]:
    short, long = pair.short, pair.long
    texts = short.text, long.text
    first, second, a, b = short.whole, long.whole, pair.short_part, pair.long_part
    ways = (short, second), (long, first)
    denied = short.covered(a.denied, second.wanted), long.covered(b.denied, first.wanted)
    shared = first.forms.keys() & second.forms
    reversed_ = shared & (first.denied ^ second.denied)
    asked = (
        side.covered(ban, other.wanted.difference(*other.bans))
        for side, other in ways
        for ban in side.whole.bans
    )
    # A difference tells only between sentences that are otherwise alike.
    alike = pair.shares[0]
    return {
        "same_number": bool(first.numbers & second.numbers),
        "other_numbers": alike * _are_rivals(a.numbers - second.numbers, b.numbers - first.numbers),
        "other_choice": bool(_CHOICES.clashing(first.wanted - second.forms.keys(), second.wanted)),
        "rival_choices": bool(chosen),
        "wanted_by_both": min(short.covered(a.wanted, second.wanted), long.covered(b.wanted, first.wanted)),
        "shorter_denied": len(first.denied) / len(first.forms),
        "longer_denied": len(second.denied) / len(second.forms),
        "both_ban": bool(first.bans and second.bans),
        "shared_ban": max(
            (side.covered(x, y) for side, other in ways for x in side.whole.bans for y in other.bans),
            default=0,
        ),
        "denied_by_one": alike * max(denied),
        "denied_by_each": min(denied),
        "any_reversed": bool(reversed_),
        "share_reversed": short.weight(reversed_) / short.weight(shared),
        "ban_asked": alike * max(asked, default=0),
        "unanswered_ban": max(
            (
                side.covered(ban, other.forms)
                for side, other in ways
                if not other.bans
                for ban in side.whole.bans
            ),
            default=0,
        ),
        "ban_explained": denied[0] * (orders[0] and not orders[1]),
        "name_denied": any(
            side.whole.denied_names & (other.names - other.denied_names) for side, other in ways
        ),
        "opposed": len(second.forms) <= SHORT and opposed(*texts),
        "one_limits": sum(bool(side.whole.bans or _EXCLUSIVE.search(side.text)) for side in (short, long))
        == 1,
        "one_is_lenient": alike * (sum(bool(_LENIENT.search(text)) for text in texts) == 1),
    }


def _names_more(one: Side, other: Side) -> bool:
    said = other.text.lower()
    return bool(one.whole.names - other.whole.names) or any(
        name.lower() not in said for name in _PROPER.findall(one.text)
    )


def _is_directive(text: str) -> bool:
    return bool(_DIRECTIVE.search(text))


def _is_sentence(text: str) -> bool:
    is_finished = text.rstrip("*")[-1:] in ".!。"
    return not _LABELLED.match(text) and (is_finished or _is_directive(text.replace("only", "")))


def _are_rivals(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """A version is no rival of a count, nor one number of a list of them."""
    shapes = [{"." in number for number in each} for each in (ours, theirs)]
    return not shapes[0].isdisjoint(shapes[1]) and min(len(ours), len(theirs)) == 1
