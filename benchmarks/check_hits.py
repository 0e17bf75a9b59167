"""Proposes checks for the raw corpus's rules, replays them, and samples the hits for labelling.

python benchmarks/check_hits.py ../shared/corpus [SAMPLE.jsonl]

The sample holds other people's transcripts, so write it outside the repository.
"""

import json
import random
import re
import sys
import tempfile
from pathlib import Path

from consolidate.checks import wording
from consolidate.checks.counting import Judge
from consolidate.checks.proposing.habits import habits_of
from consolidate.checks.proposing.shapes import propose
from consolidate.core import names
from consolidate.core.issues import run_agents
from consolidate.core.transcripts import whole_actions
from consolidate.core.workspace import current_project
from consolidate.service.opening import open_workspace
from consolidate.store import actions

PROJECTS = ("chkit", "code-insights", "forge")
"""The fourth's transcripts hold no actions."""
SAMPLE = 100


def rules_of(corpus, project):
    """Yield the labelled rules, and each line of prose in the instruction files."""
    rows = map(json.loads, (corpus / "rules.jsonl").read_text(encoding="utf-8").splitlines())
    yield from (row["rule"] for row in rows if row["project"] == project and not row.get("decoy"))
    files = json.loads((corpus / "instructions" / f"{project}.json").read_bytes())["files"]
    for text in (text for name, text in files.items() if name.endswith(".md")):
        for line in "".join(text.split("```")[::2]).splitlines():
            yield re.sub(r"^\s*(?:[-*#]+|\d+\.)\s+", "", line)


def hits_of(corpus, project, scratch):
    (folder := scratch / project).mkdir()
    with open_workspace(scratch / "store", project=folder, sources=[corpus / "raw" / project]) as context:
        run_agents(context, names.MOMENT_EXTRACTOR)
        name = current_project(context)
        habits, whole = habits_of(context, name), whole_actions(context, name)
        sessions = actions.by_session(context.store, name)
    rules = {}
    for rule in rules_of(corpus, project):
        for check in propose(rule, habits):
            rules.setdefault(json.dumps(check), rule)
    checks, texts, hits = list(map(json.loads, rules)), list(rules.values()), []
    judge = Judge(checks)
    for done in sessions.values():
        for action, findings in judge.findings(done, whole):
            earlier = [described(each) for each in done[: done.index(action)] if each.kind != "stop"]
            hits += [
                {"project": project, "rule": texts[at], "action": described(action, 1500), "earlier": earlier}
                | {"check": wording.breach(checks[at]), "added": whole.get(action.key, action).added[:3000]}
                for at, targets in findings.items()
                if targets
            ]
    for check, rule in zip(checks, texts, strict=True):
        count = sum(hit["check"] == wording.breach(check) for hit in hits)
        print(f"{project}: {count:3} hits  {rule[:90]}\n    {json.dumps(check)}")
    return set(texts), hits


def described(action, width=200):
    text = action.text.replace(action.root + "/", "")[:width]
    return f"[{action.branch}] {action.kind}{' (failed)' * (action.ok is False)}: {text}"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        found = [hits_of(Path(sys.argv[1]).resolve(), project, Path(scratch)) for project in PROJECTS]
    hits = [hit for _, own in found for hit in own]
    print(f"{sum(len(rules) for rules, _ in found)} rules get a check, with {len(hits)} hits.")
    if sys.argv[2:]:
        sample = random.Random(0).sample(hits, min(SAMPLE, len(hits)))
        Path(sys.argv[2]).write_text("".join(json.dumps(hit) + "\n" for hit in sample), encoding="utf-8")


if __name__ == "__main__":
    main()
