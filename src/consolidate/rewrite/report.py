"""What rewriting has done in a project. Every figure comes with `n`, the size of its sample."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from consolidate.records.rewrites import Audit, Decision, Rewrite
from consolidate.text.tokens import estimate_tokens


def summarize(audits: Sequence[Audit], adopted: Mapping[str, str]) -> dict[str, Any]:
    """`adopted` holds the time at which each lesson was confirmed."""
    rewrites = [audit.rewrite for audit in audits]
    proposed = [rewrite for rewrite in rewrites if rewrite.changes]
    linked = [audit for audit in audits if audit.turn_key and audit.rewrite.changes]
    return {
        "frequency": {
            "n": len(rewrites),
            "proposed": len(proposed),
            "sent": sum(map(_was_sent, rewrites)),
            "via": dict(Counter(audit.via.value for audit in audits)),
        },
        "rules": _rules(audits),
        "tokens": {
            "n": len(rewrites),
            "original": sum(estimate_tokens(rewrite.original) for rewrite in rewrites),
            "added_by_proposals": sum(
                estimate_tokens(each.proposed) - estimate_tokens(each.original) for each in proposed
            ),
            "added_when_sent": sum(
                estimate_tokens(each.sent) - estimate_tokens(each.original) for each in proposed
            ),
        },
        "outcome": _outcome(linked, adopted),
        "models": _shares(rewrites, lambda rewrite: [rewrite.model or "unknown"]),
        "kinds": _shares(rewrites, lambda rewrite: rewrite.kinds or ["other"]),
        "failures": {
            "n": len(rewrites),
            "errors": sum(each.decision is Decision.FAILED and not each.violations for each in rewrites),
            "violations": sum(bool(rewrite.violations) for rewrite in rewrites),
        },
        "corrections": {
            "shadow": _rate([audit.corrected for audit in linked if not _was_sent(audit.rewrite)]),
            "applied": _rate([audit.corrected for audit in linked if _was_sent(audit.rewrite)]),
        },
    }


def _was_sent(rewrite: Rewrite) -> bool:
    return rewrite.sent != rewrite.original


def _rate(cases: Sequence[bool]) -> dict[str, Any]:
    return {
        "n": len(cases),
        "count": sum(cases),
        "rate": round(sum(cases) / len(cases), 3) if cases else None,
    }


def _rules(audits: Sequence[Audit]) -> list[dict[str, Any]]:
    uses = defaultdict(list)
    for audit in audits:
        for change in audit.rewrite.changes:
            uses[change.id].append((audit, change.text))
    return [
        {
            "id": rule,
            "text": used[-1][1],
            "n": len(used),
            "sent": sum(_was_sent(audit.rewrite) for audit, _ in used),
            "restated": sum(rule in audit.restated for audit, _ in used),
        }
        for rule, used in sorted(uses.items(), key=lambda item: (-len(item[1]), item[0]))
    ]


def _outcome(audits: Sequence[Audit], adopted: Mapping[str, str]) -> dict[str, Any]:
    """Count each rule once a session. Sessions before a lesson was adopted are those that it came from."""
    groups: dict[str, dict[tuple[str, str], bool]] = {"before_adoption": {}, "shadow": {}, "applied": {}}
    for audit in audits:
        rewrite = audit.rewrite
        for rule in rewrite.rules:
            is_early = (rewrite.ts or "") < adopted.get(rule.id, "")
            group = groups["applied" if _was_sent(rewrite) else "before_adoption" if is_early else "shadow"]
            key = rewrite.session, rule.id
            group[key] = group.get(key, False) or rule.id in audit.restated
    for key in groups["applied"]:
        groups["shadow"].pop(key, None)
    rates = {name: _rate(list(group.values())) for name, group in groups.items()}
    shadow, applied = rates["shadow"]["rate"], rates["applied"]["rate"]
    return rates | {"change": None if None in (shadow, applied) else round(applied - shadow, 3)}


def _shares(rewrites: Sequence[Rewrite], names: Callable[[Rewrite], Iterable[str]]) -> list[dict[str, Any]]:
    seen = Counter(name for rewrite in rewrites for name in names(rewrite))
    changed = Counter(name for rewrite in rewrites if rewrite.changes for name in names(rewrite))
    return [{"name": name, "n": n, "proposed": changed[name]} for name, n in seen.most_common()]
