"""Every kind of record that travels, and every table that stays. A new table goes into one of the two."""

from consolidate.store.travel.actions import Actions
from consolidate.store.travel.checks import Checks
from consolidate.store.travel.kind import Kind
from consolidate.store.travel.lessons import Lessons, UserLessons
from consolidate.store.travel.notes import Notes
from consolidate.store.travel.tombstones import Tombstones
from consolidate.store.travel.turns import (
    ANSWERED,
    DraftedRules,
    Evidence,
    Moments,
    Passages,
    Turns,
)
from consolidate.store.travel.verdicts import HAS_WORDS, Headlines, Verdicts
from consolidate.text.vocabulary import word_set


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_OWNED = (
    "SELECT project, json_array(moment_id) FROM evidence WHERE project = {row}.project AND owner = {row}.id"
)
_LINE = """SELECT '', json_array(user_line) FROM lessons
    WHERE project = {row}.project AND id = {row}.lesson AND user_line IS NOT NULL"""

TOMBSTONES = Tombstones(
    name="tombstones",
    table="tombstones",
    key=("digest", "origin"),
    columns=("subject", "length", "checksum"),
    # On another machine, the same folder may hold another project. Its marks travel in place of its names.
    where="{row}.subject != 'project'",
    changing=((),),
    removable=True,
    series="forgotten",
    shared=True,
)
TURNS = Turns(
    name="turns",
    table="turns",
    key=("key",),
    columns=_names("session turn ts text agent_said via tool model input_tokens output_tokens distance"),
    series="turns",
    typed=True,
    touched_by={
        "turn_aliases": "SELECT {row}.project, json_array({row}.key)",
        "untyped_parts": "SELECT {row}.project, json_array({row}.turn_key) WHERE {row}.marked",
    },
)
NOTES = Notes(
    name="memories",
    table="memories",
    key=("id",),
    columns=_names(
        "content key tags entities source context extra reason successor merged apart created_at last_used "
        "use_count strength"
    ),
    where="{row}.kind = 'note'",
    changing=(("reason", "successor", "apart"),),
    removable=True,
)

# A record comes after those that it needs.
_KINDS = (
    TOMBSTONES,
    Tombstones(
        name="forgotten_folders",
        table="tombstones",
        key=TOMBSTONES.key,
        columns=TOMBSTONES.columns,
        where="{row}.subject = 'project'",
        changing=((),),
        removable=True,
        series=None,
        shared=True,
    ),
    TURNS,
    Actions(
        name="actions",
        table="actions",
        key=("key",),
        columns=_names("session ts turn place kind text folder root branch ok"),
        series="turns",
        typed=True,
        topic="actions",
    ),
    Moments(
        name="moments",
        table="moments",
        key=("id",),
        columns=("record",),
        where="{row}.turn_key IS NULL",
        series="turns",
        typed=True,
        topic="moments",
    ),
    Passages(
        name="passages",
        table="passages",
        key=("id",),
        columns=("owned",),
        changing=(("owned",),),
        removable=True,
        topic="moments",
    ),
    Kind(name="drafted_turns", table="drafted_turns", key=("turn_key",), series="turns", typed=True),
    DraftedRules(
        name="drafted_rules",
        table="drafted_rules",
        key=("id",),
        columns=("text", "restates", "merged_into", "superseded_by", "sure"),
        typed=True,
        topic="drafts",
        touched_by={"drafted_evidence": "SELECT {row}.project, json_array({row}.rule)"},
    ),
    Kind(name="merge_shown", table="merge_shown", key=("id",), typed=True),
    Verdicts(
        name="verdicts",
        table="candidates",
        key=("id",),
        columns=("status", "rank", "created_at"),
        where="{row}.status != 'open'",
        changing=(("status",),),
        removable=True,
        topic="verdicts",
    ),
    UserLessons(
        name="user_lessons",
        table="lessons",
        key=("user_line",),
        columns=_names("text status created_at paths origin retired_in"),
        where="{row}.user_line IS NOT NULL",
        changing=(("status", "retired_in", "paths", "origin"),),
        removable=True,
        shared=True,
        touched_by={"lesson_versions": _LINE},
    ),
    Lessons(
        name="lessons",
        table="lessons",
        key=("id",),
        columns=_names("text status personal created_at paths origin retired_in"),
        where="{row}.user_line IS NULL",
        changing=(("status", "retired_in"), ("personal",), ("paths",), ("origin",)),
        touched_by={"lesson_versions": "SELECT {row}.project, json_array({row}.lesson)"},
    ),
    Checks(
        name="checks",
        table="checks",
        key=("id",),
        columns=_names("lesson definition mode status own shared created_at changed_at"),
        changing=(("mode",), ("status",), ("own",), ("shared",)),
        topic="checks",
    ),
    Kind(
        name="check_events",
        table="check_events",
        key=_names("check_id session ts outcome target"),
        series=None,
    ),
    Evidence(
        name="evidence",
        table="evidence",
        key=("moment_id",),
        columns=("owner", "turn_key", "quote", "moment"),
        # Each run matches repeats by their wording afresh. Striking one changes its moment.
        where=ANSWERED + " AND {row}.moment ->> 'matched' IS NOT 1",
        changing=(("owner", "moment"),),
        removable=True,
        typed=True,
        topic="verdicts",
        touched_by={"candidates": _OWNED + " AND {row}.status != 'open'", "lessons": _OWNED},
    ),
    Headlines(
        name="headlines",
        table="candidates",
        key=("id",),
        columns=("headline",),
        where="{row}.status != 'open' AND " + HAS_WORDS,
        typed=True,
        topic="verdicts",
    ),
    Kind(name="dismissed_findings", table="dismissed_findings", key=("id",), changing=((),), removable=True),
    NOTES,
    Kind(
        name="relations",
        table="relations",
        key=("from_memory_id", "to_memory_id", "relation_type"),
        columns=_names("id strength confidence reasoning metadata created_at"),
        # Each store discovers those with a confidence for itself.
        where="{row}.confidence IS NULL",
        changing=((),),
        removable=True,
    ),
    Kind(
        name="votes", table="votes", key=("memory_id", "answer_id"), columns=("question", "vote"), series=None
    ),
    Kind(name="document_roots", table="document_roots", key=("path",), series=None),
    Kind(
        name="rewrite_modes",
        table="rewrite_modes",
        key=(),
        columns=("mode", "reminders"),
        changing=(("mode", "reminders"),),
        series=None,
        topic="lessons",
    ),
)
KINDS = {kind.name: kind for kind in _KINDS}

CARRIED = word_set("project_marks projects record_versions rival_wordings")
"""Tables that are no kind, and whose facts travel with the records."""
LOCAL = word_set(
    """admissions answers arrived_lessons audit_replies check_counts checkouts clusters dependencies documents
    drafting_consent drafting_spend excluded_checkouts former_folders hook_answers issues journal left_out
    made_paths masking memory_changes memory_clusters memory_postings merged_rows migrations placements progress
    project_aliases project_hints proposed_corrections revisions rewrites rule_flags rule_history rulebooks runs
    sync_files sync_state transcripts turn_numbers unsent vault_notes vectors"""
)
"""The queue, the journal, paths, caches and all that is derived. Only a restore brings those."""
