"""candidate-promoter: turns the clusters that pass the gate into questions for the person."""

from collections.abc import Mapping, Sequence

from consolidate.agents.per_project import ProjectAgent
from consolidate.core import names, views
from consolidate.core.question_issues import review_question
from consolidate.core.results import Result
from consolidate.lessons.matching import match_lessons
from consolidate.lessons.written_rules import instruction_files, written_rules
from consolidate.mining.drafting.identity import is_drafted
from consolidate.mining.drafting.known import load_drafted
from consolidate.mining.promotion import promote
from consolidate.mining.standing import with_standing, worth_asking
from consolidate.records.candidates import Candidate, CandidateStatus, Evidence, Standing
from consolidate.records.lessons import LessonStatus
from consolidate.records.moments import Moment
from consolidate.sources.discovery import fingerprint
from consolidate.store import candidates, drafts, lessons, moments, projects
from consolidate.store.database import Change
from consolidate.text.digests import digest

_ANSWERS = ("verdicts", "lessons")


class CandidatePromoter(ProjectAgent):
    name = names.CANDIDATE_PROMOTER
    after = (names.CLUSTER_DETECTOR,)

    def inputs(self, project: str) -> str | None:
        revisions = [projects.revision(self.store, project, topic) for topic in ("clusters", drafts.TOPIC)]
        if not any(revisions):
            return None
        files = digest(*(f"{path} {fingerprint(path)}" for path in instruction_files(self.context, project)))
        # A rejection makes room for a candidate that was held back.
        answers = [projects.revision(self.store, project, topic) for topic in _ANSWERS]
        return f"{revisions} {answers} {files} {self.context.settings.gate}"

    def process_project(self, project: str) -> Result:
        store = self.store
        with store.transaction(write=False):
            guards = [
                projects.ExpectRevision(project, t, projects.revision(store, project, t)) for t in _ANSWERS
            ]
            known = {candidate.id: candidate for candidate in candidates.find(store, project)}
            taught = [
                each.id for each in lessons.find(store, project) if each.status is not LessonStatus.UNDONE
            ]
            owned = {
                owner: [moment for moment in found if not moment.matched]
                for owner, found in candidates.owned_moments(store, project).items()
            }
            # A lone moment passes only a gate of one session.
            clusters = moments.clusters(
                store, project, least_size=min(2, self.context.settings.gate.min_sessions)
            )
            active = lessons.active(store, project)
            drafted = load_drafted(store, project)
        changes: list[Change] = [*guards]
        matches = match_lessons(self.context, project, {key: owned.get(key, []) for key in taught}, changes)
        with store.transaction(write=False):
            ids = {*matches, *(key for each in clusters for key in (*each.moment_ids, *each.twin_ids))}
            rulings = {moment.id: moment for moment in moments.rulings(store, project, ids)}
            texts = moments.turn_texts(store, project, rulings.values())
        asked = {key: c.moments for key, c in known.items() if c.status is CandidateStatus.OPEN}
        answered = {key: owned.get(key, []) for key in (*known, *taught) if key not in asked}
        local = {key: found for key, found in asked.items() if not is_drafted(known[key])}
        promotion = promote(
            clusters,
            rulings,
            asked=local,
            answered=answered,
            matches=matches,
            gate=self.context.settings.gate,
        )
        proposed = [
            Candidate(
                id=proposal.id,
                project=project,
                headline=proposal.cluster.headline,
                rank=proposal.cluster.rank,
                created_at=known[proposal.id].created_at if proposal.id in known else self.context.now(),
                evidence=_quoted(proposal.moments, texts),
                standing=Standing(asked=proposal.cluster.likely),
                trace=proposal.cluster.trace,
            )
            for proposal in promotion.proposals
        ]
        attached = {
            owner: _quoted(_as_matched(found, answered[owner]) if owner in taught else found, texts)
            for owner, found in promotion.attached.items()
        }
        proposed, attached = drafted.join(
            proposed,
            attached,
            known=known,
            answered=answered,
            gate=self.context.settings.gate,
            now=self.context.now(),
        )
        proposed = with_standing(
            proposed,
            rejected=[each.headline for each in known.values() if each.status is CandidateStatus.REJECTED],
            lessons=active,
            restated={
                key: [m for m in (*answered[key], *(e.moment for e in attached.get(key, ()))) if not m.struck]
                for key in taught
            },
            written=written_rules(self.context, project) if proposed else [],
        )
        accepted = sum(each.status is CandidateStatus.ACCEPTED for each in known.values())
        proposed = worth_asking(proposed, asked, accepted)
        question, any_asked = review_question(project), any(candidate.asked for candidate in proposed)
        return Result(
            summary={
                "open": len(proposed),
                "new": [candidate.id for candidate in proposed if candidate.id not in known],
                "attached": sum(map(len, attached.values())),
            },
            changes=[*changes, candidates.SaveCandidates(project, proposed, attached)],
            views=[views.overview],
            follow_ups=[question] if any_asked else [],
            settles=[] if any_asked else [question.item],
        )


def _as_matched(found: Sequence[Moment], owned: Sequence[Moment]) -> list[Moment]:
    struck = {moment.headline.lower() for moment in owned if moment.struck}
    return [m.replace(matched=True) for m in found if m.headline.lower() not in struck]


def _quoted(found: Sequence[Moment], texts: Mapping[str, str]) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(moment=m, quote=m.headline if m.turn_key is None else texts[m.turn_key][m.start : m.end])
        for m in found
    )
