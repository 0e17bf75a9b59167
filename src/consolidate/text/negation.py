"""Which words of a text are denied. Mining, rewriting and memory all read it here, each with its own `Reader`."""

from collections.abc import Callable, Iterator, Sequence

from consolidate.text.patterns import lazy
from consolidate.text.vocabulary import word_set
from consolidate.text.words import words

_AUXILIARIES = word_set("do does did is are was were be should must shall will would can could may has have")
_BANNED = word_set("forbidden prohibited banned disallowed unnecessary skipped omitted ignored disabled")
_ALLOWED = word_set("allowed permitted ok needed necessary required нужно нужны нужен нужна")
# The gloss gives "don't remember" for "не забудь".
_LAPSES = word_set(
    """forget forgets forgetting forgotten neglect neglects neglecting neglected miss missing missed hesitate
    afraid remember skipped omitted ignored disabled забудь забудьте забывай забывайте olvides esqueça"""
)
"""These deny nothing, since "you missed the tests" asks for tests, but they cancel a negator."""
_REPORTS = word_set("doesnt didnt isnt arent wasnt werent hasnt havent couldnt wont wouldnt none unable")
_NEGATORS = _REPORTS | word_set(
    """not no non never nor neither nothing nobody dont cannot cant shouldnt mustnt neednt
    nicht kein keine keinen nie niemals pas jamais aucun nunca não nao niet geen inte не нет никогда нельзя ні
    不要 不用 禁止 无需 안 못 नहीं मत لا ليس לא"""
)
UNSPACED_NEGATOR_PATTERN = "不(?!要忘)|没|沒|勿|禁止|ない|ません|않|없|ไม่"
_WITHOUT = word_set("without ohne sans sin sem без")
_CONTRASTS = _WITHOUT | word_set("except unless statt lieu lugar вместо")
_REFUSALS = word_set(
    """avoid avoids avoiding skip skips skipping omit omits omitting ignore ignores ignoring disable disables disabling
    dislike dislikes hate hates lack lacks forbidden prohibited banned disallowed"""
)
_BETWEEN = word_set("ever even really you to be been need have")
"""What may stand between a negator and the word that cancels it. "Never use skip" is still a ban."""
_ENDS = word_set(", but because so")
_IDIOMS = {
    tuple(idiom.split()): meaning
    for meaning, idioms in {
        "": """not only|not just|no matter|or not|no reason not|why not|why dont|why didnt|why arent|why havent
            |shouldnt we|shouldnt you|shouldnt i|didnt we|didnt you|dont we|cant we|cant you|不要 要忘""",
        "never": "never , ever|under no circumstances|dont bother|not bother",
        "except": "instead of|rather than|in place of",
        "skip": "stay away from|refrain from|get rid of|leave out|leaving out|hold off|forget about|forget the",
        "neglect": "fail to|fails to|failing to|refuse to|forget to|left out",
    }.items()
    for idiom in idioms.split("|")
}
_IDIOM_STARTS = {idiom[0] for idiom in _IDIOMS}
_CLAUSE_END = lazy(r"[.:!?](?:\s|$)|[,;\n()]|\s[-–—]+\s")


class Phrase:
    """A run of words that is asked for or denied as one. `places` are their positions in the text's words."""

    def __init__(self, *, denied: bool) -> None:
        self.denied = denied
        self.places: list[int] = []


class Reader:
    """Reads negation, and settles the doubtful cases as one use needs.

    `refusals` are further verbs that rule out their object. `ends` are further words at which a denial stops.
    With `facts`, a report such as "the cache isn't shared" is a denial too, and takes in its subject.
    """

    def __init__(self, *, refusals: str = "", ends: str = "", facts: bool = False) -> None:
        self._refusals = _REFUSALS | word_set(refusals)
        self._ends = _ENDS | word_set(ends)
        self._facts = facts

    def sides(self, text: str, meaning: Callable[[str], str]) -> tuple[set[str], list[set[str]]]:
        """Return what a text asks for, and each phrase that it refuses. A word whose `meaning` is "" is left out."""
        said = [word for clause in _CLAUSE_END.split(text) for word, _ in (*words(clause), (",", 0))]
        found = [
            (each.denied, {meaning(said[at]) for at in each.places} - {""}) for each in self.phrases(said)
        ]
        wanted = {word for denied, phrase in found if not denied for word in phrase}
        return wanted, [phrase for denied, phrase in found if denied and phrase]

    def phrases(self, said: Sequence[str]) -> list[Phrase]:
        """Part lower-case words without apostrophes, and "," for a pause. Words that negate or join are left out."""
        found = [Phrase(denied=False)]
        first = 0  # The phrase at which the clause starts.
        subject = None  # The phrase before the last negator, if that may be what it is about.
        negator = previous = ""  # `negator` is set for as long as the next word can cancel it.
        preferring = False
        for word, places in _with_idioms(said):
            last = found[-1]
            is_verdict = previous in _AUXILIARIES and word in _BANNED
            refuses = is_verdict or word in self._refusals
            # "No skip the tests" is an answer without its comma, unlike "no skipping the tests".
            if negator and (word in _LAPSES or (refuses and (previous != "no" or word.endswith("ing")))):
                last.denied, negator = False, ""
                if subject:
                    subject.denied = False
            elif negator and subject and (word in _ALLOWED or (word == "be" and last.denied)):
                # "Tests are not needed" and "tests must not be run" are about the tests.
                subject.denied = True
            elif word in _WITHOUT and last.denied:
                # "Never commit without tests" asks for tests, and has nothing against committing.
                for phrase in found[first:]:
                    phrase.denied = False
                first, negator = len(found) - 1, ""
            elif word in _CONTRASTS or (word == "over" and preferring):
                found.append(Phrase(denied=not last.denied))
                negator, subject = "" if last.denied else word, None
            elif refuses or word in _NEGATORS:
                if not negator:
                    subject = None if last.denied else last
                # A bare "not" is a contrast, as in "use uv not pip".
                if subject and (is_verdict or (self._facts and (word != "not" or previous in _AUXILIARIES))):
                    subject.denied = True
                found.append(Phrase(denied=self._facts or word not in _REPORTS))
                negator = word
            elif word in self._ends or (word == "and" and not last.denied):
                first, negator, preferring = len(found), "", preferring and word == "and"
                found.append(Phrase(denied=False))
            else:
                if word == "or" and last.denied:
                    found.append(Phrase(denied=True))
                found[-1].places += places
                preferring |= word.startswith(("prefer", "favo"))
                negator = negator if word in _BETWEEN else ""
            previous = word
        return found


def _with_idioms(said: Sequence[str]) -> Iterator[tuple[str, range]]:
    """Yield each word with its place, and for an idiom the one word that it amounts to."""
    start = 0
    while start < len(said):
        word, end = said[start], start + 1
        if word in ("stop", "quit") and "".join(said[end : end + 1]).endswith("ing"):
            word = "avoid"
        for length in (3, 2) if word in _IDIOM_STARTS else ():
            if (idiom := tuple(said[start : start + length])) in _IDIOMS:
                word, end = _IDIOMS[idiom], start + len(idiom)
                break
        yield word, range(start, end)
        start = end
