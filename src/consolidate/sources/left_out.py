"""Saying what was left out, and why."""

from collections import Counter
from collections.abc import Mapping

from consolidate.records.turns import Omission

MEANINGS = {
    Omission.HEADLESS: "from a script or a schedule",
    Omission.COMMAND: "a command, or the text that it expands to",
    Omission.PLAN: "the agent's own plan",
    Omission.IMPORTED: "imported from another tool",
    Omission.WRAPPER: "a front end's block in tags",
    Omission.STORED: "a long passage that recurs word for word",
    Omission.PASTED: "pasted",
    Omission.NOTICE: "the tool's own notice",
}
_REMEDIES = {
    Omission.HEADLESS: "If you typed them in a front end, set headless = true under [sources] in config.toml. ",
    Omission.STORED: "`consolidate review` asks whether such a passage is yours. ",
}


def mostly_left_out(tallies: Mapping[str, Counter[Omission | None]]) -> list[str]:
    """Warn of each tool of which most prompts do not count. A notice never was a prompt."""
    warnings = []
    for tool, tally in sorted(tallies.items()):
        left_out = Counter(
            {reason: count for reason, count in tally.items() if reason and reason is not Omission.NOTICE}
        )
        if left_out.total() > tally[None]:
            [(reason, count)] = left_out.most_common(1)
            warnings.append(
                f"Left out {left_out.total():,} of {left_out.total() + tally[None]:,} prompts from {tool} "
                f"({count:,}: {MEANINGS[reason]}). {_REMEDIES.get(reason, '')}"
                "`consolidate turns --left-out` shows them."
            )
    return warnings
