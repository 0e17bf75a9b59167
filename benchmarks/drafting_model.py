"""What a real model finds through `draft next` and `draft submit`, on a labelled corpus.

    python benchmarks/drafting_model.py CORPUS STORES EXCHANGE PROJECT...

Each call submits the answers that have arrived, writes the next packets as EXCHANGE/NAME.txt, and prints the figures
of the trials that are finished. Have each packet answered into EXCHANGE/NAME.json by a model that sees nothing else,
and call it again until none waits. EXCHANGE never holds a label's evidence.

There are three trials for each project:

    find     Draft from its turns, and score the candidates with CORPUS/score.py. A last packet asks about wordings.
    taught   Teach its labelled rules, then draft, and count the sessions that each lesson gains.
    late     The same, but the rules are taught after `find` has read the turns, so only a merging pass sees them.
"""

import argparse
import json
import os
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from consolidate.mining.drafting.packets import LARGE_BYTES

JUDGING = """\
A tool proposes the lines below for a repository's AGENTS.md, the file of standing instructions for coding agents. \
Each was drafted from what the repository's developer typed, and is followed by up to six of those messages. Judge \
only the wording. A line is fit to commit if the developer, supposing that they want this rule, would commit it \
without an edit: it is one clear instruction, it can be followed without the messages, it says what they ask for and \
nothing that they do not, and it holds nothing that belongs to a single task. Be strict.

{lines}

Reply with JSON alone: {{"fit": [numbers], "unfit": [{{"n": number, "why": "a few words"}}]}}
"""


class Trial:
    """One store, driven through the command."""

    def __init__(self, name: str, folder: Path, exchange: Path) -> None:
        self.name, self.folder, self._exchange = name, folder, exchange
        self._leased = folder / "leased"

    def call(self, *arguments: object, stdin: str = ""):
        command = [sys.executable, "-m", "consolidate", *map(str, arguments), "--json"]
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "CONSOLIDATE_DRAFTING_AGENT_WORDS": "true",
        }
        env["CONSOLIDATE_HOME"] = str(self.folder / "store")
        done = subprocess.run(command, env=env, cwd=self.folder, input=stdin, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{self.name}: {arguments[0]} failed: {done.stderr}")
        return json.loads(done.stdout)

    def start(self, log: Path) -> None:
        self._leased.mkdir(parents=True)
        self.call("run", "--all", "--source", log)
        # All that a turn log holds was typed, so its author would own each passage that recurs.
        for issue in self.call("issues", "list", "--agent", "person"):
            if "passage" in issue["labels"]:
                self.call("issues", "answer", issue["id"], "yes")
        self.call("run", "--all", "--source", log)

    def teach(self, rules: list[dict], log: Path) -> None:
        [project] = self.call("projects")
        for rule in rules:
            self.call("teach", rule["rule"], "--project", project["name"])
        self.call("run", "--all", "--source", log)

    def step(self, *, merging: bool) -> list[Path]:
        """Submit what has been answered and lease what is free. Return the packets that wait for an answer."""
        for lease in sorted(self._leased.iterdir()):
            if (answer := self._exchange / f"{self.name}-{lease.name}.json").exists():
                self.call("draft", "submit", lease.name, stdin=answer.read_text(encoding="utf-8"))
                lease.unlink()
        if not any(self._leased.iterdir()):
            while packet := self.call("draft", "next", "--bytes", LARGE_BYTES):
                if not merging and packet["messages"][0]["session"] is None:
                    self.call("draft", "submit", packet["issue"], stdin='{"rules": []}')
                    continue
                (self._leased / str(packet["issue"])).touch()
                (self._exchange / f"{self.name}-{packet['issue']}.txt").write_text(packet["prompt"], "utf-8")
        return [self._exchange / f"{self.name}-{lease.name}.txt" for lease in sorted(self._leased.iterdir())]

    def sessions_gained(self, rules: list[dict]) -> Counter:
        labelled = {(rule["rule"], each["session"]) for rule in rules for each in rule["evidence"]}
        lessons = self.call("report")["lessons"]
        found = {(lesson["text"], each["session"]) for lesson in lessons for each in lesson["timeline"]}
        return Counter(labelled=len(labelled), found=len(found), right=len(labelled & found))


def with_messages(candidates: list[dict], log: Path) -> list[dict]:
    """A quote is one clause, and the judge stands for a developer who knows what they typed around it."""
    rows = map(json.loads, log.read_bytes().splitlines())
    typed = {(row["session"], row["turn"]): row["text"] for row in rows if row["role"] == "user"}
    for each in (each for candidate in candidates for each in candidate["evidence"]):
        text = typed[each["session"], each["turn"]]
        start = max(0, text.find(each["quote"][:40]) - 150)
        each["message"] = " ".join(text[start : start + 450].split())
    return candidates


def judge_wordings(candidates: list[dict], exchange: Path) -> list[Path]:
    if (answer := exchange / "wordings.json").exists():
        verdicts = json.loads(answer.read_text(encoding="utf-8"))
        fit, unfit = len(verdicts["fit"]), len(verdicts["unfit"])
        print(f"wordings fit to commit {fit}/{fit + unfit} ({fit / (fit + unfit):.0%})")
        return []
    lines = []
    for n, candidate in enumerate(candidates, 1):
        quotes = list(dict.fromkeys(each["message"] for each in candidate["evidence"]))
        lines += [f"[{n}] {candidate['rule']}", *(f"    > {q}" for q in quotes[:: -(-len(quotes) // 6)])]
    (exchange / "wordings.txt").write_text(JUDGING.format(lines="\n".join(lines)), "utf-8")
    return [exchange / "wordings.txt"]


def gained(counts: Counter) -> str:
    right, labelled, found = counts["right"], counts["labelled"], max(1, counts["found"])
    return f"sessions {right}/{labelled} ({right / labelled:.0%}), precision {right}/{found} ({right / found:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("corpus", "stores", "exchange"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--trials", nargs="+", choices=["find", "taught", "late"], default=["find", "taught"])
    given = parser.parse_args()
    given.exchange.mkdir(parents=True, exist_ok=True)
    score = runpy.run_path(str(given.corpus / "score.py"))
    labels = {
        k: v for path in given.corpus.glob("**/rules.jsonl") for k, v in score["load_rules"](path).items()
    }
    waiting: list[Path] = []
    for kind in given.trials:
        total, asked, before = Counter(), [], len(waiting)
        describe = score["summary"] if kind == "find" else gained
        for project in given.projects:
            [log] = given.corpus.glob(f"**/turns/{project}.jsonl")
            rules = [rule for rule in labels[project] if not rule.get("decoy")]
            trial = Trial(f"{kind}-{project}", given.stores / f"{kind}-{project}", given.exchange)
            if not trial.folder.exists():
                if kind == "late":
                    shutil.copytree(given.stores / f"find-{project}", trial.folder)
                else:
                    trial.start(log)
                if kind != "find":
                    trial.teach(rules, log)
            packets = trial.step(merging=kind != "taught")
            waiting += packets
            if packets:
                continue
            trial.call("run", "--all", "--source", log)
            if kind == "find":
                # As in score.py, a rule that was asked for outright is not scored.
                found = [each for each in trial.call("candidates", "--all") if each["sessions"] >= 3]
                counts, asked = score["tally"](found, labels[project]), asked + with_messages(found[:20], log)
            else:
                counts = trial.sessions_gained(rules)
            total.update(counts)
            print(f"{trial.name:26} {describe(counts)}")
        if len(waiting) == before:
            print(f"{kind:26} {describe(total)}")
            waiting += judge_wordings(asked, given.exchange) if kind == "find" else []
    for path in waiting:
        print(f"waits: {path}")


if __name__ == "__main__":
    main()
