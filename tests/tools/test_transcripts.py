"""The transcripts that the tools really write give what was typed and what the agent did, and nothing else."""

import pytest

from consolidate.store import actions
from consolidate.store.database import Store
from rig.drivers import DRIVERS
from rig.history import stored_turns
from support.command import consolidate
from support.world import store_folder

PASTED = "\n".join(f"line {number} of a log" for number in range(30))
RESUME = {
    "claude-code": ["--continue"],
    "codex": ["resume", "--last"],
    "gemini": ["--resume", "latest"],
    "copilot": ["--continue"],
    "opencode": ["--continue"],
}
FORK = {
    "claude-code": ["--continue", "--fork-session"],
    "codex": ["fork", "--last"],
    "opencode": ["--continue", "--fork"],
}


@pytest.mark.parametrize("tool", DRIVERS, indirect=True)
def test_plain_pasted_resumed_forked_and_headless(tool, machine):
    steps = [tool.shell("git status"), tool.shell("ls nothing"), tool.create("notes.txt", "hello\n")]
    tool.model.play(step for step in steps)
    tool.start()
    tool.say("Plain words, «так» too")
    machine.paste(PASTED)
    tool.say(" after a paste")
    tool.stop()
    typed = ["Plain words, «так» too", f"{PASTED} after a paste"]
    for way, arguments in {"resumed": RESUME, "forked": FORK}.items():
        if tool.name in arguments:
            tool.start(*arguments[tool.name])
            machine.see(f"Reply-{len(tool.model.requests)}-ends")
            typed.append(f"Words in a {way} session")
            assert typed[0] in tool.say(typed[-1])[0].text
            tool.stop()
    tool.ask("Words of a script")
    if tool.name == "gemini":  # Its transcript has no mark of a headless run.
        typed.append("Words of a script")

    consolidate("run", "moment-extractor")
    with Store.open(store_folder()) as store:
        done = [
            each for session in actions.by_session(store, str(machine.project)).values() for each in session
        ]
    assert sorted(" ".join(text.split()) for text in stored_turns()) == sorted(
        " ".join(text.split()) for text in typed
    )
    assert [
        (each.kind, each.text.removeprefix(f"{machine.project}/"), each.ok)
        for each in done
        if each.kind != "stop"
    ] == [
        ("run", "git status", True),
        ("run", "ls nothing", False),
        ("edit", "notes.txt", True),
    ]
