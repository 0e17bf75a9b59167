"""Showing rewrites, gates, modes and reports."""

from collections.abc import Callable, Mapping
from typing import Any

from consolidate.cli.printing.output import echo, print_table
from consolidate.records.rewrites import Mode, Rewrite, Rulebook
from consolidate.text.terminal import counted, shorten

_MEANING = {
    Mode.OFF: "no rule is evaluated",
    Mode.SHADOW: "proposals are stored, and prompts go out as typed",
    Mode.APPLY: "rules are added to the prompts that they concern",
}
_LISTED = 10


def print_reasons(rewrite: Rewrite, out: Callable[[str], None], *, proofs: bool) -> None:
    verb = "Added" if rewrite.sent != rewrite.original else "Not sent, only proposed"
    for change, evidence in zip(rewrite.changes, rewrite.evidence, strict=True):
        out(f"{verb}: {change.text} ({evidence.source})")
        if proofs:
            for line in evidence.proof:
                out(f"  {line}")
    if proofs:
        for key, reason in rewrite.withheld.items():
            out(f"Left out {key}: {reason}.")


def print_mode(state: Mapping[str, Any], lead: str = "") -> None:
    reminders = state["reminders"]
    but = f", but for {counted(len(reminders), 'reminder')}: {', '.join(reminders)}" if reminders else ""
    echo(f"{lead}{state['project']}: {state['mode']} ({_MEANING[state['mode']]}{but})")
    for problem in filter(None, (state["held_back"], state["error"])):
        echo(f"  {problem}", color="yellow")


def print_gate(book: Rulebook) -> None:
    if (gate := book.gate) is None:
        return
    echo(f"{book.project}, rule set {gate.rule_set}", bold=True)
    rows = ((c.name, c.cases, "passed" if c.passed else f"FAILED: {c.detail}") for c in gate.checks)
    print_table(("check", "cases", "result"), rows)
    own = gate.comparison
    if own.prompts:
        extra = (own.apply_tokens - own.shadow_tokens) / own.prompts
        echo(
            f"Apply would have changed {own.changed:,} of your last {counted(own.prompts, 'prompt')}, "
            f"at about {extra:.0f} more tokens a prompt."
        )
    if gate.passed and book.mode is not Mode.APPLY:
        echo("The gate passed. To add a lesson to the prompts that it concerns: consolidate remind LESSON")
    else:
        echo("The gate passed." if gate.passed else "The gate failed, so the project is in shadow.")


def print_report(report: Mapping[str, Any]) -> None:
    often, cost, failures = report["frequency"], report["tokens"], report["failures"]
    if not often["n"]:
        return
    echo(f"{report['project']} ({report['mode']})", bold=True)
    echo(
        f"Rewrites proposed for {_share(often['proposed'], often['n'])} prompts, and {often['sent']:,} sent."
    )
    echo(
        f"Tokens, estimated: {cost['original']:,} typed, {cost['added_by_proposals']:,} more proposed, "
        f"{cost['added_when_sent']:,} more sent."
    )
    echo(
        f"Failures: {failures['errors']} errors and {failures['violations']} broken must-nots in {often['n']:,}."
    )
    echo("\nYou went on to state the rule yourself (each rule once a session):")
    for group in ("before_adoption", "shadow", "applied"):
        rate = report["outcome"][group]
        echo(f"  {group.replace('_', ' '):17}{_share(rate['count'], rate['n'])}")
    echo("Your next message was a correction:")
    for group, rate in report["corrections"].items():
        echo(f"  {group:17}{_share(rate['count'], rate['n'])}")
    if report["rules"]:
        echo()
        print_table(
            ("id", "proposed", "sent", "stated later", "rule or fact"),
            (
                (r["id"], r["n"], r["sent"], r["restated"], shorten(r["text"], 60))
                for r in report["rules"][:_LISTED]
            ),
        )
        if more := report["rules"][_LISTED:]:
            echo(f"and {len(more)} more, which --json lists", dim=True)
    for key, title in (("kinds", "kind of request"), ("models", "model")):
        echo()
        print_table(
            (title, "proposed for"), ((r["name"], _share(r["proposed"], r["n"])) for r in report[key])
        )
    echo()


def _share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.0%})" if total else "no cases yet"
