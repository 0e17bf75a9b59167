"""What a coding tool's prompt hook calls. All that it imports is standard library, and quick."""

from __future__ import annotations

import time

from consolidate.rewrite.snapshot import read_snapshot

_NOTICE_WIDTH = 60


def context_for(
    store_folder: str, project: str, prompt: str, session: str, model: str = ""
) -> tuple[str, str] | None:
    """Return the context to add for the model and a one-line notice for the person, and record that.

    Returns None when the project applies no rule, or none fires. Raises `ConsolidateError` for a damaged
    snapshot or a rule that cannot be evaluated, and `OSError` if the record cannot be written.
    """
    snapshot = read_snapshot(store_folder, project, if_applied=True)
    if snapshot is None:
        return None
    # Most projects are in shadow, and their prompts should not wait for these.
    from consolidate.rewrite import spool
    from consolidate.rewrite.rewriter import propose
    from consolidate.rewrite.ruleset import RuleSet
    from consolidate.text.terminal import shorten

    path = spool.spool_path(store_folder, project)
    earlier = spool.recent(path, session) if session else []
    brought = {added["id"] for entry in earlier for added in entry["added"]}
    proposal = propose(
        prompt, RuleSet(snapshot.packed), project=project, model=model, brought=brought, only=snapshot.only
    )
    if not proposal.additions:
        return None
    entry = {
        "session": session,
        "time": int(time.time()),
        "prompt": spool.prompt_checksum(prompt),
        "rule_set": snapshot.version,
        "added": list(map(vars, proposal.additions)),
    }
    spool.append(path, entry)
    shown = [shorten(addition.text, _NOTICE_WIDTH) for addition in proposal.additions]
    return proposal.context, "consolidate added to this prompt: " + " | ".join(shown)
