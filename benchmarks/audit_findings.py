"""Measure the audit on ten real repositories: how many planted pairs it finds, and how many findings are right.

    python benchmarks/audit_findings.py ../shared/corpus/instructions DATA

DATA is a folder with `planted.jsonl`, `labels.jsonl`, and in `replies/` a model's reply to each prompt. A prompt
that has no reply is written there, and findings that have no label are written to `unlabelled.jsonl`.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from consolidate.audit import model_pairs, pairs
from consolidate.audit.auditing import audit
from consolidate.audit.survey import survey
from consolidate.inference.chat import ChatModel, Completion
from consolidate.lessons.files.statements import read_statements
from consolidate.service.opening import open_workspace


class Recorded(ChatModel):
    name = "recorded"

    def __init__(self, stem):
        self.stem, self.calls = stem, 0

    def _send(self, prompt, schema):
        self.calls += 1
        reply = self.stem.with_name(f"{self.stem.name}-{self.calls}.json")
        if not reply.exists():
            reply.with_suffix(".prompt").write_text(prompt, encoding="utf-8")
        return Completion.to(prompt, reply.read_text(encoding="utf-8") if reply.exists() else '{"pairs": []}')


def rows(path):
    return (
        [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] if path.exists() else []
    )


def lay_out(folder, repository):
    for name in repository["paths"]:
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name in repository["links"]:
            path.symlink_to("AGENTS.md")
        else:
            path.write_text(repository["files"].get(name, ""), encoding="utf-8")
    for command in (["init", "-q"], ["add", "--all", "--force"]):
        subprocess.run(["git", *command], cwd=folder, check=True)


def plant(path, planted):
    """Add each line as a bullet at the end of another section than its original's. Return each pair's texts."""
    said, lines = read_statements(path.read_bytes(), path), path.read_text(encoding="utf-8").split("\n")
    ends = {each.headings: each.stop for each in said}
    chance, added, wanted = random.Random(0), defaultdict(list), []
    for row in planted:
        original = next(each for each in said if each.start < row["line"] <= each.stop)
        added[chance.choice([end for key, end in ends.items() if key != original.headings])].append(
            row["text"]
        )
        wanted.append(
            (row["kind"], original.text, read_statements(f"- {row['text']}".encode(), path)[0].text)
        )
    for at in sorted(added, reverse=True):
        lines[at:at] = ["", *(f"- {text}" for text in added[at]), ""]
    path.write_text("\n".join(lines), encoding="utf-8")
    return wanted


def findings(folder, replies):
    """Yield the findings without a model, and then with one."""
    with tempfile.TemporaryDirectory() as store, open_workspace(Path(store), project=folder) as context:
        yield "no model", audit(context)
        seen = survey(context)
        model_pairs.ask_model(seen, pairs.compared_sets(seen)[0], Recorded(replies))
        yield "model", audit(context)


def main(corpus, data):
    planted, labels = (
        rows(data / "planted.jsonl"),
        {row["key"]: row["right"] for row in rows(data / "labels.jsonl")},
    )
    (data / "replies").mkdir(exist_ok=True)
    counts, unlabelled = defaultdict(Counter), {}
    for source in sorted(corpus.glob("*.json")):
        name = source.stem
        lay_out(folder := Path.home() / name, json.loads(source.read_text(encoding="utf-8")))
        for mode, done in findings(folder, data / "replies" / name):
            for each in done.findings:
                places = [done.survey.place(line) for line in (each.line, each.other) if line]
                key = " ".join([name, each.kind, *places])
                counts[mode].update(findings=1, right=bool(labels.get(key)), unlabelled=key not in labels)
                counts[mode].update(sure=each.is_sure, sure_and_right=each.is_sure and bool(labels.get(key)))
                counts[mode].update({each.kind: 1, f"right {each.kind}": bool(labels.get(key))})
                shown = [line.text for line in (each.line, each.other) if line]
                unlabelled |= {} if key in labels else {key: [each.why, *shown]}
        own = [row for row in planted if row["repo"] == name]
        wanted = plant(folder / own[0]["path"], own)
        for mode, done in findings(folder, data / "replies" / f"{name}-planted"):
            found = {
                frozenset((each.line.text, each.other.text)): each.kind
                for each in done.findings
                if each.other
            }
            for kind, original, text in wanted:
                if kind == "neither":
                    counts[mode].update(harmless=1, flagged=any(text in pair for pair in found))
                else:
                    given = found.get(frozenset((original, text)))
                    counts[mode].update(planted=1, found=given == kind, misnamed=given not in (kind, None))
    text = "".join(json.dumps({"key": key, "shown": shown}) + "\n" for key, shown in unlabelled.items())
    (data / "unlabelled.jsonl").write_text(text, encoding="utf-8")
    for mode, count in sorted(counts.items()):
        print(f"{mode}: {dict(sorted(count.items()))}")


def in_scratch_home(run):
    with tempfile.TemporaryDirectory() as home:
        kept = {"PATH": os.environ["PATH"], "HOME": str(Path(home).resolve())}
        os.environ.clear()
        os.environ.update(kept)
        run(*(Path(each).resolve() for each in sys.argv[1:]))


if __name__ == "__main__":
    in_scratch_home(main)
