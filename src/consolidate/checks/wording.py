"""A check in plain words, for the person and for the agent that it stops."""

from __future__ import annotations

from consolidate.text.markers import CONTEXT_MARKER
from consolidate.text.terminal import printable, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from consolidate.checks.matching import Definition
    from consolidate.hook_files.checks import Row

_CONDITIONS = {
    "with": " with {}",
    "without": " without {}",
    "text": " with {} in its text",
    "files": " on {}",
    "adds": " to add {}",
    "branch": " on the branch {}",
    "off_branch": " on any branch but {}",
    "changed": " after changing {}",
    "except": ", other than as {}",
    "unless_ran": ", unless {} has succeeded since the last edit",
    "unless_changed": ", unless the session has changed {}",
    "unless_read": ", unless the session has read or changed {}",
}
_REMEDIES = {
    "with": "leave out {}",
    "without": "add {}",
    "text": "leave {} out of its text",
    "files": "leave out {}",
    "adds": "make the change without {}",
    "branch": "use a branch other than {}",
    "off_branch": "use the branch {}",
    "except": "run it as {}",
    "unless_ran": "first run {} successfully, after your last edit",
    "unless_read": "first read {}",
    "unless_changed": "first make the matching change in {}",
}


def breach(check: Definition) -> str:
    """Describe what breaks a check: "running `git commit` on the branch `main`"."""
    verbs = {"run": "running", "edit": "editing", "read": "reading"}
    occasion = next(
        (f"{verb} {_listed(check, key)}" for key, verb in verbs.items() if key in check), "finishing"
    )
    return occasion + "".join(_filled(_CONDITIONS, check))


def sentence(check: Definition, mode: str) -> str:
    if mode == "watch":
        return f"Counts the agent {breach(check)}."
    if mode == "once":
        return f"Reminds the agent, once a session, on {breach(check)}."
    return f"{'Sends the agent back, once a turn, on' if 'stop' in check else 'Stops the agent'} {breach(check)}."


def reason(rows: Sequence[Row]) -> str:
    lines = []
    for _, lesson, mode, check in rows:
        lines.append(f'The user\'s rule "{lesson}" applies to {breach(check)}.')
        if ways := _filled(_REMEDIES, check):
            lines.append(f"To satisfy it, {', or '.join(ways)}.")
        if mode == "once":
            lines.append("Follow the rule now. This reminder comes only once, so you may then try again.")
        elif not ways:
            lines.append("To satisfy it, do what the rule says instead, or leave this to the user.")
    if any(mode == "block" and "stop" not in check for _, _, mode, check in rows):
        lines.append(
            "Nothing in this call was run. Do not work around the rule. "
            "If the user needs this as it is, tell them that they can type `rule allow`."
        )
    return printable(f"{CONTEXT_MARKER} {' '.join(lines)}")


def notice(rows: Sequence[Row]) -> str:
    lessons = " | ".join(dict.fromkeys(shorten(row[1], 100) for row in rows))
    if all(mode == "once" or "stop" in check for _, _, mode, check in rows):
        return printable(f"consolidate reminded the agent: {lessons}")
    return printable(f"consolidate stopped the agent: {lessons} (type `rule allow` to let it through)")


def _filled(phrases: dict[str, str], check: Definition) -> list[str]:
    first, *others = check.get("branch", [""])
    if first == "*" and others and all(each[0] == "!" for each in others):
        check = {**check, "branch": [], "off_branch": [each[1:] for each in others]}
    return [text.format(_listed(check, key)) for key, text in phrases.items() if check.get(key)]


def _listed(check: Definition, key: str) -> str:
    is_globs = key in ("edit", "read", "files", "changed", "unless_changed", "unless_read")
    left_out = [each for each in check[key] if (is_globs or key == "branch") and each[0] == "!"]
    names = [
        "any file" if is_globs and each == "*" else f"`{each}`" for each in check[key] if each not in left_out
    ]
    text = " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    return text + (f" (but not {', '.join(f'`{each[1:]}`' for each in left_out)})" if left_out else "")
