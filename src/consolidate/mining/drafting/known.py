"""What a project has on record, as a packet shows it and as the promoter places it."""

from collections import defaultdict

from consolidate.mining.drafting.drafted import DraftedRules
from consolidate.mining.drafting.identity import current, is_drafted, rule_of, successors
from consolidate.mining.drafting.reply import MAX_DRAFT_LENGTH
from consolidate.records.candidates import CandidateStatus
from consolidate.records.drafts import KnownAs, KnownRule
from consolidate.records.lessons import LessonStatus
from consolidate.store import candidates, drafts, lessons
from consolidate.store.database import Store
from consolidate.system.redaction import redact
from consolidate.text.terminal import shorten

MAX_GUESSES = 5


def load_drafted(store: Store, project: str) -> DraftedRules:
    wordings = defaultdict(list, lessons.versions(store, project))
    for candidate in candidates.find(store, project):
        wordings[candidate.id].append(candidate.headline)
    stored = drafts.rules(store, project)
    return DraftedRules(
        rules=current(stored),
        successors=successors(stored),
        turns=drafts.cited_turns(store, project),
        read=drafts.read_keys(store, project),
        wordings=wordings,
    )


def known_rules(store: Store, project: str) -> list[KnownRule]:
    """Return the person's answers, the drafted rules that are not among those, and the best local guesses."""
    found = {
        each.id: (each.text, KnownAs.CONFIRMED if each.status is LessonStatus.ACTIVE else KnownAs.REJECTED)
        for each in lessons.find(store, project)
        if each.status is not LessonStatus.UNDONE
    }
    stored = candidates.find(store, project)
    found |= {c.id: (c.headline, KnownAs.REJECTED) for c in stored if c.status is CandidateStatus.REJECTED}
    owned, drafted = candidates.owned_moments(store, project), drafts.rules(store, project)
    now = successors(drafted)
    answered = {now.get(rule_of(moment) or "") for key in found for moment in owned.get(key, ())}
    rules = [rule for rule in current(drafted) if rule.id not in answered and rule.restates not in found]
    found |= {rule.id: (rule.text, KnownAs.DRAFTED) for rule in rules}
    listed = {*found, *(rule.restates for rule in rules)}
    guesses = [each for each in stored if each.asked and each.id not in listed and not is_drafted(each)]
    found |= {each.id: (each.headline, KnownAs.GUESSED) for each in guesses[:MAX_GUESSES]}
    return [KnownRule(id=key, text=as_line(text), known_as=kind) for key, (text, kind) in found.items()]


def as_line(text: str) -> str:
    return shorten(redact(text), MAX_DRAFT_LENGTH)
