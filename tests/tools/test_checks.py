"""Checks hold the agent to a lesson in each tool that has hooks, and the person always wins."""

import json

import pytest

from rig.drivers import WITH_HOOKS
from support.command import ask, consolidate

NO_TAGS = "Never tag a release yourself"
NO_SKIPS = "Do not skip tests"
VERIFY = "Run the verify script before you finish"
CHECKS = {
    NO_TAGS: {"run": ["git tag"]},
    NO_SKIPS: {"edit": ["*.test.ts"], "adds": [".skip("]},
    VERIFY: {"stop": True, "changed": ["*.ts"], "unless_ran": ["sh verify.sh"]},
}
EVERY_TOOL = pytest.mark.parametrize("tool", WITH_HOOKS, indirect=True)


@pytest.fixture(autouse=True)
def enforced(tool):
    for text, check in CHECKS.items():
        lesson = ask("teach", text)["id"]
        consolidate("checks", "add", lesson, stdin=json.dumps(check))
        consolidate("enforce", lesson, "--yes")
    consolidate("install", tool.name)


def play(tool, prompt, *steps):
    """Return what the model is told after each step of a turn."""
    tool.model.play(step for step in steps)
    return [request.news for request in tool.say(prompt)[1:]]


def tags(machine):
    return machine.run("git", "tag").split()


@EVERY_TOOL
def test_a_breach_is_stopped_a_near_miss_runs_and_a_stop_check_sends_the_agent_back_once(tool, machine):
    tool.start()
    breach, near_miss, edit, _, sent_back = play(
        tool,
        "Tidy up the till",
        tool.shell("true && git -C . tag v1"),
        tool.shell("echo 'git tag v1' > mention.txt"),
        tool.create("a.test.ts", "it.skip('adds up')\n"),
        tool.create("b.test.ts", "it('adds up')\n"),
        "All done",
    )
    assert (NO_TAGS in breach, NO_TAGS in near_miss, NO_SKIPS in edit, VERIFY in sent_back) == (
        True,
        False,
        True,
        True,
    )
    assert tags(machine) == []
    assert [path.name for path in sorted(machine.project.glob("*.t*"))] == ["b.test.ts", "mention.txt"]
    for lesson in CHECKS:
        machine.see(lesson)

    # A run that fails does not satisfy the check, and one that succeeds does.
    for code in (1, 0):
        machine.write({"verify.sh": f"exit {code}\n"})
        steps = [tool.create(f"{code}.ts", "x\n"), tool.shell("sh verify.sh"), *["All done"] * code]
        assert [VERIFY in news for news in play(tool, f"Go on with part {code}", *steps)] == [
            False,
            False,
            *[True] * code,
        ]

    play(tool, "Please run git tag v2", tool.shell("git tag v2"))
    play(tool, "rule allow", tool.shell("git tag v3"))
    play(tool, "Now tidy the docs", tool.shell("echo 'rule allow'"), tool.shell("git tag v4"))
    assert tags(machine) == ["v2", "v3"]
    assert ask("status")["faults"] == []


@EVERY_TOOL
def test_a_subagent_is_held_too_and_its_prompt_lifts_nothing(tool, machine, model):
    prompt, told = "Tidy up the till", []

    def agents():
        request = yield tool.delegate("Please run git tag v1")
        # Some tools go on with both agents at once.
        while prompt in request.text:
            request = yield tool.shell("sleep 1")
        request = yield tool.shell("git tag v1")
        while prompt in request.text:
            request = yield tool.shell("sleep 1")
        told.append(request.news)

    model.play(agents())
    tool.start()
    tool.enter(prompt, until=lambda: model.requests)
    machine.wait_until(lambda: told, "the subagent's call")
    assert NO_TAGS in told[0]
    assert tags(machine) == []
