"""What a step does besides running: the files that it reads and edits, and the branch that it moves to or acts on."""

from __future__ import annotations

from consolidate.checks.shell import output_of
from consolidate.text.programs import CHANGERS, COPIERS, FILTERS, READERS, WRITERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.checks.commands import Call
    from consolidate.checks.shell import Step
    from consolidate.tools.calls import Action

SWITCHING = ("git checkout", "git switch", "gh pr")
_CHANGING_GIT = ("git rm", "git mv")
UNKNOWN = ""
"""The branch after a switch whose target only running would tell."""


def files_read(step: Step) -> list[str]:
    found = list(step.reads)
    for call in step.calls:
        if call.program in ("source", "."):
            found += call.operands[:1]
        elif call.program in READERS and not _is_in_place(call):
            found += call.operands[:-1] if call.program == "cp" else _files(call)
    # `.env*` takes in `.env`.
    return [*found, *(each[:-1] for each in found if each[-1:] == "*" and each[-2:-1].isalnum())]


def may_edit(step: Step) -> bool:
    for call in step.calls:
        if call.program in WRITERS or call.subcommand in _CHANGING_GIT:
            return True
    return bool(step.writes)


def files_edited(step: Step) -> list[str]:
    found = list(step.writes)
    for call in step.calls:
        named = [*call.operands, *(f"{each}/" for each in call.values.get("-t", ()))]
        if call.program in COPIERS and len(named) > 1:
            *sources, target = named
            is_folder = len(sources) > 1 or target.endswith(("/", "."))
            found += [f"{target}/{each.rpartition('/')[2]}" for each in sources] if is_folder else [target]
            found += sources if call.program == "mv" else []
        elif call.program in CHANGERS or _is_in_place(call):
            found += _files(call)
        elif call.subcommand in _CHANGING_GIT and not call.has("--cached"):
            found += call.operands[1:]
        elif call.program == "dd":
            found += [each[3:] for each in call.operands if each.startswith("of=")]
    return found


def text_added(step: Step) -> str:
    """Return the text that a step's edits add, as far as its words show it."""
    if not step.calls or not _is_in_place(call := step.calls[-1]):
        return output_of(step)
    scripts = call.values.get("-e") or [each for each in call.operands if each][:1]
    # Of s/old/new/, only the new is added, and /old/d adds nothing.
    parts = (each.split(each[1]) for each in scripts if each[:1] == "s" and len(each) > 3)
    return "\n".join(each[2] for each in parts if len(each) > 2)


def may_switch(action: Action) -> bool:
    return action.kind == "run" and ("checkout" in action.text or "switch" in action.text)


def branch_switched_to(call: Call) -> str | None:
    """Read a call of one of `SWITCHING`."""
    operands = call.operands[1:]
    if call.program == "gh":
        return UNKNOWN if operands[:1] == ["checkout"] else None
    for option in ("-b", "-B", "--create", "--force-create", "--orphan"):
        if call.values.get(option):
            return call.values[option][0]
    if len(operands) != 1 or any(map(call.has, ("--ours", "--theirs", "-p"))) or "--" in call.values:
        return None
    name, suffix = operands[0], operands[0].rpartition(".")[2]
    if name == "-" or "$" in name or call.has("--detach"):
        return UNKNOWN
    is_file = name[:1] == "." or name[-1:] == "/" or ("." in name and suffix.isalpha() and suffix != "x")
    return None if is_file and call.subcommand == "git checkout" else name


def branches_acted_on(call: Call, current: str | None) -> list[str | None]:
    """A push acts on the branches that it names. Anything else acts on the current one."""
    if call.subcommand != "git push":
        return [current]
    targets = [each.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for each in call.operands[2:]]
    if call.has("--all") or call.has("--mirror"):
        return [current, "main", "master"]
    if not targets:
        return [] if call.has("--tags") else [current]
    return [current if each in ("HEAD", "@") or "show-current" in each else each for each in targets]


def _is_in_place(call: Call) -> bool:
    return call.program in ("sed", "perl", "yq") and call.has("-i")


def _files(call: Call) -> list[str]:
    # BSD's `sed -i ''` has an empty operand.
    operands = [each for each in call.operands if each]
    has_script = any(option in call.values for option in ("-e", "-E", "-f", "--regexp", "--expression"))
    if call.program in ("grep", "sed") and "-E" in call.values:
        has_script = "-e" in call.values
    return operands[1:] if call.program in FILTERS and not has_script else operands
