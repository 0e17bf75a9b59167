"""Time the commands that people run most, beside `python -c pass`.

    python benchmarks/start.py TRANSCRIPTS

The store holds those transcripts as one project, with three lessons and their checks. Each figure is the least CPU time
of 20 rounds.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("consolidate"))
RULES = ("Never commit on master", "Use pnpm, not npm", "Never use git push --force")
ROUNDS = 20


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "project")
        subprocess.run(["git", "init", "-q", project], check=True)
        options = {"cwd": project, "env": {"HOME": home, "PATH": os.environ["PATH"]}}

        def run(*arguments: str) -> dict:
            return json.loads(subprocess.check_output([COMMAND, *arguments, "--json"], **options))

        def seconds(command: list[str]) -> float:
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
            _, process.returncode, used = os.wait4(process.pid, 0)
            if process.returncode:
                raise SystemExit(f"{command} failed")
            return used.ru_utime + used.ru_stime

        run("run", "--all", "--project", ".", "--source", str(Path(sys.argv[1]).resolve()))
        for rule in RULES:
            run("enforce", run("teach", rule)["id"], "--yes")
        contenders = {"python -c pass": [sys.executable, "-c", "pass"]}
        contenders |= {name: [COMMAND, name] for name in ("status", "lessons", "checks")}
        rounds = [{name: seconds(command) for name, command in contenders.items()} for _ in range(ROUNDS)]
    best = {name: min(each[name] for each in rounds) for name in contenders}
    for name, least in best.items():
        print(f"{name:15} {least * 1000:4.0f} ms, {least / best['python -c pass']:4.1f} times")


if __name__ == "__main__":
    main()
