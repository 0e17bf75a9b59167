"""A taught rule reaches the model when it should."""

import pytest

from support.command import ask
from support.world import RULE


@pytest.mark.parametrize("tool", ["claude-code", "gemini", "opencode", "copilot"], indirect=True)
def test_a_scoped_rule_arrives_only_after_a_matching_file_is_read(tool, machine):
    machine.write({"src/till.py": "total = 0\n", "web/page.js": "let total\n"})
    ask("teach", RULE, "--paths", "src/**")
    tool.model.play(step for step in [tool.read("web/page.js"), tool.read("src/till.py")])
    assert [RULE in request.text for request in tool.ask("Look at the till")] == [False, False, True]


@pytest.mark.parametrize("tool", ["codex"], indirect=True)
def test_a_rule_taught_beside_a_long_file_reaches_codex(tool, machine):
    sections = "".join(f"## Part {n}\n\n{'Words on it. ' * 30}\n\n" for n in range(100))
    machine.write({"AGENTS.md": f"# Shop\n\n{sections}"})
    ask("teach", RULE)
    sent = tool.ask("Hello")[0].text
    assert (len(sections) > 40_000, RULE in sent, "Part 99" in sent) == (True, True, False)
