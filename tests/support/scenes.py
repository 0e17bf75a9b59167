"""For each agent, a store in which it has work to do. A scene returns the agent's context."""

from dataclasses import replace

from consolidate.checks import editing as check_editing
from consolidate.core import names
from consolidate.core.issues import run_agents
from consolidate.lessons import editing
from consolidate.service.sync import syncing
from consolidate.settings import Settings
from support.actions import claude_session
from support.memory_scenes import MEMORY_SCENES
from support.world import OTHER_RULE, RULE, context_for, repository, said, write_rows


def with_a_transcript(store, home, clock):
    log = write_rows(home / "log.jsonl", said(RULE))
    return context_for(store, clock=clock, sources=(log,), project_folder=repository(home / "shop"))


def after(*agents):
    def scene(store, home, clock):
        context = with_a_transcript(store, home, clock)
        for agent in agents:
            run_agents(context, agent)
        return context

    return scene


def with_an_edited_lesson(store, home, clock):
    context = with_a_transcript(store, home, clock)
    path = editing.teach(context, OTHER_RULE).targets[0].path
    path.write_text(path.read_text().replace("integer cents", "whole cents"))
    return context


def with_a_lesson_and_prompts(store, home, clock):
    context = after(names.MOMENT_EXTRACTOR, names.CLUSTER_DETECTOR, names.CANDIDATE_PROMOTER)(
        store, home, clock
    )
    editing.teach(context, RULE)
    return context


def with_a_broken_check(store, home, clock):
    shop = repository(home / "shop")
    log = claude_session(home / "s1.jsonl", "pip install rich", cwd=str(shop))
    context = context_for(store, clock=clock, sources=(log,), project_folder=shop)
    check_editing.add(context, editing.teach(context, RULE).lesson.id, b'{"run": ["pip"]}')
    run_agents(context, names.MOMENT_EXTRACTOR)
    return context


def with_a_model(store, home, clock):
    context = after(names.MOMENT_EXTRACTOR)(store, home, clock)
    reply = '{"rules": [{"rule": "Install with uv", "evidence": [1, 2, 3]}]}'
    return replace(context, settings=Settings.from_dict({"drafting": {"model": f"command:echo '{reply}'"}}))


def with_something_to_send(store, home, clock):
    context = with_a_transcript(store, home, clock)
    syncing.sync(context, home / "carried")
    run_agents(context, names.MOMENT_EXTRACTOR)
    return context


SCENES = {
    names.SYNCER: with_something_to_send,
    names.MOMENT_EXTRACTOR: with_a_transcript,
    names.PROJECT_TRACKER: after(names.MOMENT_EXTRACTOR),
    names.CLUSTER_DETECTOR: after(names.MOMENT_EXTRACTOR),
    names.RULE_DRAFTER: with_a_model,
    names.CANDIDATE_PROMOTER: after(names.MOMENT_EXTRACTOR, names.CLUSTER_DETECTOR),
    names.LESSON_WRITER: with_an_edited_lesson,
    names.REWRITE_AUDITOR: with_a_lesson_and_prompts,
    **MEMORY_SCENES,
    names.EFFECT_TRACKER: with_an_edited_lesson,
    names.CONDUCT_AUDITOR: with_a_broken_check,
}
