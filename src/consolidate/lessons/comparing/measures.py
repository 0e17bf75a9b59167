"""Measuring how two lines relate, given the other lines that are loaded with them."""

import math
import re
from difflib import SequenceMatcher
from typing import NamedTuple

from consolidate.lessons.comparing.alignment import Alignment, vector
from consolidate.lessons.comparing.lines import SHORT
from consolidate.lessons.comparing.terms import LONGEST
from consolidate.text.patterns import lazy
from consolidate.text.polarity import opposed
from consolidate.text.vocabulary import ALTERNATIVES, OPPOSITES, RIVALS, Choices
from consolidate.text.words import stem

_LABELLED = lazy(r"\||\W*`[^`]+`\W*[:：–—-] |\*\*[^*]{1,60}(?::\*\*|\*\*[:：]|\*\* [-–—(])")
_ENTRY = lazy(r"^\||^\W*`[^`]+`\W* [-–—] |[:：]\W*$")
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
_NEGATOR = lazy(r"\b(?:not|never|no|without|avoid|skip|nor)\b|n['’]t", re.IGNORECASE)
_LENIENT = lazy(
    r"\b(?:fine|acceptable|optional|enough|feel free|freely|no need|needn['’]t|need not|not needed|whatever|wherever"
    r"|don['’]t (?:bother|worry|need|matter)|may(?! not)|can(?!['’]))\b",
    re.IGNORECASE,
)
_PROPER = lazy(r"(?<=[a-z,:*+] )[A-Z]\w+")


class Measures(NamedTuple):
    """First whether two lines are about the same, then what form they have, then whether they agree."""

    shorter_covered: float
    """The share of the shorter line that the other has too."""
    less_covered: float
    """Of the two closest sentences, the lower such share."""
    opening_covered: float
    """That of the longer line's first sentence. The rest mostly explains."""
    subjects_covered: float
    """That of the first words of those sentences, which mostly say what they are about."""
    shared: float
    likeness: float
    likeness_of_rest: float
    """Of the words that are left over: alike in a paraphrase, and not in another rule on the same subject."""
    margin: float
    """How much closer they are than either is to any third line."""
    runner_up: float
    """How close the shorter is to a third line."""

    size: float
    excess: float
    """Both of the shorter line. Long lines share words by chance."""
    directive: float
    """Whether they tell the agent what to do. Descriptions overlap by design."""
    both_describe: float
    entry: float
    """Whether one is an entry of an index, or only introduces what follows it."""
    shorter_is_sentence: float
    no_sentence: float
    """Whether neither is a plain sentence, but a label with its value, a fragment or a row."""
    one_section: float
    same_frame: float
    parallel: float
    """Whether one frame is filled with different things, as in "run the tests first" and "run the linter first"."""

    shorter_names_more: float
    longer_names_more: float
    other_fact: float
    """Whether both describe, and the shorter has a name that the other lacks."""
    same_number: float
    other_numbers: float
    other_choices: float
    wanted_by_both: float
    denied_by_both: float
    denied_by_one: float
    """The share of what one rules out that the other asks for."""
    denied_by_each: float
    ban_explained: float
    """The same where the shorter is the ban, and the longer gives no order: it may just say why."""
    name_denied: float
    one_negates: float
    one_is_lenient: float
    opposed: float
    no_difference: float
    """Whether there is nothing to point at: no number, choice, denial or name."""


def measure(pair: Alignment) -> Measures:
    short, long, lines = pair.short, pair.long, pair.lines
    first, second, a, b = short.whole, long.whole, pair.short_part, pair.long_part
    texts = [side.statement.text[:LONGEST] for side in (short, long)]
    of_a, of_b = pair.shares()
    covered, closeness = short.covered(first.forms, second.forms), lines.closeness(short.index, long.index)
    runners_up = lines.runner_up(short.index, long.index), lines.runner_up(long.index, short.index)
    directive = sum(map(is_directive, texts)) / 2
    frame = SequenceMatcher(None, texts[0].lower().split()[:60], texts[1].lower().split()[:60]).ratio()
    chosen = _CHOICES.clashing(first.wanted - second.wanted, second.wanted - first.wanted)
    own = [mine.forms.keys() - theirs.forms - chosen for mine, theirs in ((first, second), (second, first))]
    both_have_own = all(any(not key[0].isdigit() for key in each) for each in own)
    is_named = any(name.lower() not in texts[1].lower() for name in _PROPER.findall(texts[0]))
    denied = short.covered(a.denied, second.wanted), long.covered(b.denied, first.wanted)
    numbers = _are_rivals(a.numbers - second.numbers, b.numbers - first.numbers)
    places = {(side.statement.path, side.statement.headings) for side in (short, long)}
    return Measures(
        shorter_covered=covered,
        less_covered=min(of_a, of_b),
        opening_covered=long.covered(long.sentences[0].forms, first.forms),
        subjects_covered=(
            short.covered([*a.forms][:1], second.forms) + long.covered([*b.forms][:1], first.forms)
        )
        / 2,
        shared=math.log(len(first.forms.keys() & second.forms)),
        likeness=float(vector(texts[0]) @ vector(texts[1])),
        likeness_of_rest=pair.likeness_of_rest(),
        margin=sum(closeness / (closeness + each) for each in runners_up) / 2,
        runner_up=runners_up[0],
        size=math.log(len(first.forms)),
        excess=math.log(max(len(first.forms), SHORT) / SHORT),
        directive=directive,
        both_describe=not directive,
        entry=sum(bool(_ENTRY.search(text)) for text in texts) / 2,
        shorter_is_sentence=_is_sentence(texts[0]),
        no_sentence=not any(map(_is_sentence, texts)),
        one_section=len(places) == 1,
        same_frame=frame,
        parallel=both_have_own and min(of_a, of_b) < 0.95 and frame >= 0.6,
        shorter_names_more=bool(first.names - second.names),
        longer_names_more=bool(b.names - first.names),
        other_fact=not directive and (is_named or bool(first.names - second.names)),
        same_number=bool(first.numbers & second.numbers),
        # A difference tells only between sentences that are otherwise alike.
        other_numbers=of_a * numbers,
        other_choices=bool(chosen),
        wanted_by_both=min(short.covered(a.wanted, second.wanted), long.covered(b.wanted, first.wanted)),
        denied_by_both=max(short.covered(a.denied, second.denied), long.covered(b.denied, first.denied)),
        denied_by_one=max(denied),
        denied_by_each=min(denied),
        ban_explained=denied[0] * (is_directive(texts[0]) and not is_directive(texts[1])),
        name_denied=bool(
            first.denied_names & (second.names - second.denied_names)
            or second.denied_names & (first.names - first.denied_names)
        ),
        one_negates=of_a * (sum(bool(_NEGATOR.search(text)) for text in texts) == 1),
        one_is_lenient=of_a * (sum(bool(_LENIENT.search(text)) for text in texts) == 1),
        opposed=len(second.forms) <= SHORT and opposed(*texts),
        no_difference=not (numbers or chosen or max(denied) > 0.3 or is_named or first.names - second.names),
    )


def is_directive(text: str) -> bool:
    return bool(_DIRECTIVE.search(text))


def _is_sentence(text: str) -> bool:
    is_finished = text.rstrip("*")[-1:] in ".!。"
    return not _LABELLED.match(text) and (is_finished or is_directive(text.replace("only", "")))


def _are_rivals(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """A version is no rival of a count, nor one number of a list of them."""
    shapes = [{"." in number for number in each} for each in (ours, theirs)]
    return not shapes[0].isdisjoint(shapes[1]) and min(len(ours), len(theirs)) == 1
