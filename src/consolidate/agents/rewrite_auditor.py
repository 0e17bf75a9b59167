"""rewrite-auditor: replays prompts in shadow, checks every rewrite, and links it to what followed."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from consolidate.agents.per_project import ProjectAgent
from consolidate.core import names
from consolidate.core.question_issues import BAD_RULE, question
from consolidate.core.results import Result
from consolidate.core.workspace import current_project
from consolidate.records.issues import Work
from consolidate.records.moments import Kind, Moment
from consolidate.records.rewrites import Audit, Channel, Mode, Rulebook
from consolidate.rewrite import spool
from consolidate.rewrite.audit import Auditor, findings
from consolidate.rewrite.engine import Engine
from consolidate.rewrite.rulebook import RuleFiles, by_session, joined
from consolidate.store import candidates, lessons, moments, projects, rewrites, turns
from consolidate.text.digests import digest


class RewriteAuditor(ProjectAgent):
    name = names.REWRITE_AUDITOR
    after = (names.MOMENT_EXTRACTOR, names.CLUSTER_DETECTOR, names.CANDIDATE_PROMOTER)

    def inputs(self, project: str) -> str | None:
        files = RuleFiles(self.context, project)
        if not files.in_use or self._can_wait(project, files):
            return None
        # candidate-promoter adds to a lesson's evidence, which tells where it was restated.
        evidence = projects.progress(self.store, names.CANDIDATE_PROMOTER).get(project, "")
        typed = projects.revision(self.store, project, "turns")
        settings = self.context.settings.rewrite
        return digest(files.digest, str(typed), evidence, f"{settings} {files.book.mode is Mode.OFF}")

    def process_project(self, project: str) -> Result:
        guard = projects.ExpectRevision.current(self.store, project, "turns")
        book, synced = RuleFiles(self.context, project).sync()
        if book.mode is Mode.OFF:
            return synced
        known = lessons.find(self.store, project)
        owned = candidates.owned_moments(self.store, project, typed=True)
        stored = rewrites.audits(self.store, project)
        audits = self._audit(book, stored, {lesson.id: owned.get(lesson.id, []) for lesson in known})
        before = {audit.rewrite.rewrite_id: audit for audit in stored}
        after = {audit.rewrite.rewrite_id for audit in audits}
        changed = [audit for audit in audits if before.get(audit.rewrite.rewrite_id) != audit]
        dropped = [key for key, audit in before.items() if audit.via is Channel.REPLAY and key not in after]
        questions = {work.item: work for work in self._bad_rules(book, audits)}
        raised = rewrites.flags(self.store, project)
        result = Result(
            summary={"rule_set": book.version, "audited": len(changed), "findings": len(questions)},
            changes=[
                guard,
                rewrites.SaveAudits(changed, dropped),
                rewrites.ReplaceFlags(project, list(questions)),
            ],
            follow_ups=[work for item, work in questions.items() if item not in raised],
            settles=sorted(raised - questions.keys()),
        )
        return joined(synced, result)

    def _can_wait(self, project: str, files: RuleFiles) -> bool:
        """Put off the first replay of a project that has only user-level lessons until the person works in it."""
        was_audited = project in projects.progress(self.store, self.name)
        if was_audited or not (files.hold_only_copies and files.are_compiled):
            return False
        taught = min((each.created_at for each in lessons.find(self.store, project)), default="")
        since = turns.of_project(self.store, project, "(ts IS NULL OR ts >= ?2)", taught)
        return not since and project != self._current_project

    @cached_property
    def _current_project(self) -> str | None:
        return current_project(self.context)

    def _audit(
        self, book: Rulebook, stored: Sequence[Audit], evidence: Mapping[str, list[Moment]]
    ) -> list[Audit]:
        typed = turns.of_project(self.store, book.project)
        recent = {turn.session for turn in typed[-self.context.settings.rewrite.audited_turns :]}
        auditor = Auditor(
            engine=Engine.of(book),
            stored=stored,
            spooled=spool.entries(spool.spool_path(str(self.store.folder), book.project)),
            stated={lesson: {moment.turn_key for moment in found} for lesson, found in evidence.items()},
            corrections={
                m.turn_key for m in moments.rulings(self.store, book.project) if m.kind is Kind.CORRECTION
            },
        )
        sessions = by_session([turn for turn in typed if turn.session in recent])
        return [audit for session in sessions.values() for audit in auditor.session(session)]

    def _bad_rules(self, book: Rulebook, audits: Sequence[Audit]) -> Iterator[Work]:
        current = [audit.rewrite for audit in audits if audit.rewrite.rule_set == book.version]
        for (rule, fault), count in findings(current, self.context.settings.rewrite.wide_share).items():
            # With the version in the item, a rule that was edited and still misbehaves is raised again.
            version = book.revisions.get(rule, (0, ""))[0]
            key = f"{book.project}:{rule}:{version}:{fault}"
            yield question(
                BAD_RULE, key, project=book.project, rule=rule, fault=fault, prompts=count, of=len(current)
            )
