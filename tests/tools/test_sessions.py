"""What `install` and `teach` bring about, in a real terminal and in the requests that reach the model."""

import pytest

from consolidate.hook_files import ledger
from rig.drivers import DRIVERS, WITH_HOOKS
from rig.history import RULES, stored_turns, typed_before
from support.coding_tool import wait_for_worker
from support.command import ask, consolidate
from support.world import store_folder

LESSON = "Use uv to install packages, not pip"


def hook_finding(tool):
    [found] = (
        each
        for each in ask("doctor")["checks"]
        if each["name"] == "hooks" and each["detail"].startswith(tool.name)
    )
    return found


@pytest.mark.parametrize("tool", WITH_HOOKS, indirect=True)
def test_from_install_to_a_saved_rule_and_a_reminder(tool, machine):
    typed_before(machine, RULES[:2] * 3)
    best = ask("candidates")[0]
    consolidate("teach", LESSON)
    consolidate("rewrite", "gate")
    consolidate("rewrite", "mode", "apply")
    consolidate("install", tool.name)
    assert ("not trusted" if tool.name == "codex" else "has not fired yet") in hook_finding(tool)["detail"]

    tool.start()
    if tool.name in ("codex", "copilot"):
        assert not machine.shows("Is this a rule?")
        tool.say("rule n")
        machine.see("typed before the question showed")
    machine.see(best["question"])
    [request] = tool.say("rule y team")
    assert "calls for no action" in request.text
    assert best["question"] not in request.text
    machine.wait_until(lambda: len(ask("lessons")) == 2, "the lesson")
    wait_for_worker()
    [request] = tool.say("Install the requests package")
    assert LESSON in request.news
    machine.see("consolidate added to this prompt")
    machine.see("saved the team rule")
    assert "Install the requests package" not in stored_turns()
    tool.stop()
    machine.wait_until(
        lambda: "Install the requests package" in stored_turns(), "the run that the session's end starts"
    )
    wait_for_worker()

    # A headless run has the new rule, and spends no question although one is due.
    machine.env["CONSOLIDATE_SCHEDULE_QUESTIONS_PER_DAY"] = "9"
    assert best["headline"] in tool.ask("Look at the till")[0].text
    wait_for_worker()
    assert len(ledger.read(str(store_folder())).asked) == 1
    assert (hook_finding(tool)["state"], ask("status")["faults"]) == ("ok", [])
    assert "last fired at" in hook_finding(tool)["detail"]


@pytest.mark.parametrize("tool", DRIVERS, indirect=True)
def test_a_taught_rule_reaches_the_model_once(tool, machine):
    """With this tool alone on the machine. opencode has neither a personal file nor hooks."""
    rules = dict(zip(RULES, ([], ["--user"], ["--personal"]), strict=True))
    if tool.name in WITH_HOOKS:
        consolidate("install", tool.name)
    else:
        rules.popitem()
    for rule, audience in rules.items():
        warning = consolidate("teach", rule, *audience).err
        assert "will not load" not in warning or "through the hook" in warning
    if tool.name == "codex":
        tool.start()  # To trust the hooks.
        tool.stop()
    [request] = tool.ask("Look at the till")
    assert [request.text.count(rule) for rule in rules] == [1] * len(rules)


@pytest.mark.parametrize("tool", ["claude-code", "gemini"], indirect=True)
def test_a_rule_for_one_model_fires_once_that_model_has_answered(tool, machine):
    consolidate("teach", LESSON)
    rule = f"rule(small, model, 'Keep the diff small.').\napplies(small) :- model({tool.program}).\n"
    machine.write({"mine.pl": rule}, next((store_folder() / "rules").iterdir()))
    consolidate("rules", "check")
    consolidate("rewrite", "gate")
    consolidate("rewrite", "mode", "apply")
    consolidate("install", tool.name)
    tool.start()
    tool.say("Look at the till")
    assert "Keep the diff small" in tool.say("Now fix the totals")[0].news


@pytest.mark.parametrize("tool", ["gemini"], indirect=True)
def test_doctor_notices_hooks_that_were_switched_off_in_the_tool(tool, machine):
    consolidate("install", "gemini")
    tool.start()
    tool.enter("/hooks disable consolidate", until=lambda: hook_finding(tool)["state"] == "warning")
    assert "hooksConfig.disabled" in hook_finding(tool)["remedy"]
