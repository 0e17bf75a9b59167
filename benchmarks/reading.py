"""Time the reading of Claude Code transcripts beside a loop that calls `json.loads` on every line.

    python benchmarks/reading.py [--megabytes 1000] [--files 1] [--rounds 3]

The transcripts are generated into a temporary folder. Their tool output is this Python's standard library,
in the sizes that agents read, search and edit, and their records have the keys that Claude Code 2.1 writes.
Each contender is a whole process, so starting Python and importing count too.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

PROMPTS = ("no, use uv for that", "add a test for the parser and run it", "why does the build fail on main?")
TOOLS = ("Read", "Read", "Bash", "Bash", "Edit")
CALLS_PER_TURN = 12
MEDIAN_OUTPUT_CHARS = 1800
MAX_OUTPUT_CHARS = 60_000


def tool_output(tool: str, text: str) -> tuple[str, dict]:
    """Return what the model is shown, and the details that Claude Code keeps beside it."""
    if tool == "Read":
        numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(text.split("\n"), 1))
        return numbered, {"type": "text", "file": {"filePath": "/work/app/parser.py", "content": text}}
    if tool == "Edit":
        patch = [{"oldStart": 1, "lines": text.split("\n")[:8]}]
        return "The file has been updated.", {"originalFile": text, "structuredPatch": patch}
    return text, {"stdout": text, "stderr": "", "interrupted": False, "isImage": False}


def session(rng: random.Random, source: str) -> Iterator[dict]:
    """Yield records without end: a prompt, some tool calls with their results, and a reply."""

    def name() -> str:
        return str(uuid.UUID(int=rng.getrandbits(128)))

    def code(median: int) -> str:
        start = rng.randrange(len(source) - MAX_OUTPUT_CHARS)
        return source[start : start + min(int(median * rng.lognormvariate(0, 1.3)), MAX_OUTPUT_CHARS)]

    def record(kind: str, message: dict, **more: object) -> dict:
        head = {"parentUuid": name(), "isSidechain": False, "type": kind, "message": message}
        return head | {"uuid": name(), "timestamp": "2026-08-01T10:00:00.000Z"} | more | common

    def reply(*blocks: dict) -> Iterator[dict]:
        tokens = {"input_tokens": 4, "cache_creation_input_tokens": 900, "cache_read_input_tokens": 52_000}
        tokens |= {"output_tokens": 310}
        cache = {"cache_creation": {"ephemeral_1h_input_tokens": 900, "ephemeral_5m_input_tokens": 0}}
        usage = tokens | {"server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0}}
        usage |= {"service_tier": "standard", **cache, "iterations": [tokens | cache], "speed": "standard"}
        head = {"model": "claude-x", "id": f"msg_{name()}", "type": "message", "role": "assistant"}
        tail = {"stop_reason": "tool_use", "stop_sequence": None, "stop_details": None, "usage": usage}
        for block in blocks:
            yield record("assistant", head | {"content": [block]} | tail, requestId=f"req_{name()}")

    common = {"userType": "external", "entrypoint": "cli", "cwd": "/work/app", "sessionId": name()}
    common |= {"version": "2.1.235", "gitBranch": "main", "slug": "quiet-amber-parser"}
    while True:
        prompt = f"{rng.choice(PROMPTS)} ({rng.randrange(10**6)})"
        yield {"type": "file-history-snapshot", "messageId": name(), "snapshot": {"trackedFileBackups": {}}}
        yield record("user", {"role": "user", "content": prompt}, permissionMode="default")
        for _ in range(rng.randrange(2 * CALLS_PER_TURN + 1)):
            call = f"toolu_{name()}"
            blocks = [{"type": "tool_use", "id": call, "name": "Edit", "input": {"text": code(150)}}]
            if rng.random() < 0.4:
                blocks.insert(0, {"type": "text", "text": "Next I will look at how the parser is called."})
            if rng.random() < 0.3:
                blocks.insert(0, {"type": "thinking", "thinking": code(300), "signature": name() * 12})
            yield from reply(*blocks)
            shown, details = tool_output(rng.choice(TOOLS), code(MEDIAN_OUTPUT_CHARS))
            result = {"tool_use_id": call, "type": "tool_result", "content": shown}
            yield record(
                "user",
                {"role": "user", "content": [result]},
                toolUseResult=details,
                sourceToolAssistantUUID=name(),
            )
        yield from reply({"type": "text", "text": code(600)})
        yield {
            "parentUuid": name(),
            "isSidechain": False,
            "type": "system",
            "subtype": "turn_duration",
        } | common


def generate(folder: Path, megabytes: int, files: int) -> None:
    library = sorted(Path(json.__file__).parent.parent.glob("*.py"))
    source = "".join(path.read_text(encoding="utf-8", errors="replace") for path in library)
    rng = random.Random(0)
    for number in range(files):
        with (folder / f"{number}.jsonl").open("wb") as file:
            for record in session(rng, source):
                file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")
                if file.tell() >= megabytes * 10**6 / files:
                    break


def json_loop(paths: list[Path]) -> int:
    turns = 0
    for path in paths:
        with path.open("rb", buffering=1 << 18) as lines:
            for line in lines:
                record = json.loads(line)
                turns += record["type"] == "user" and isinstance(record["message"]["content"], str)
    return turns


def reader(paths: list[Path]) -> int:
    from consolidate.sources.transcripts import read_transcript

    return sum(len(read_transcript(path).turns) for path in paths)


CONTENDERS = {"json.loads loop": json_loop, "consolidate": reader}


def measure(contender: str, folder: Path) -> None:
    turns = CONTENDERS[contender](sorted(folder.iterdir()))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([time.process_time(), peak / 10**6, turns]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--files", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="the best round of each contender counts")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        measure(args.measure[0], Path(args.measure[1]))
        return
    results: dict[str, list[list[float]]] = {name: [] for name in CONTENDERS}
    with tempfile.TemporaryDirectory() as folder:
        generate(Path(folder), args.megabytes, args.files)
        for _ in range(args.rounds):
            for name, rounds in results.items():
                command = [sys.executable, __file__, "--measure", name, folder]
                rounds.append(json.loads(subprocess.check_output(command)))
    baseline = min(results["json.loads loop"])[0]
    print(f"{args.megabytes} MB in {args.files} file(s), CPU time")
    for name, rounds in results.items():
        seconds, peak, turns = min(rounds)
        print(f"{name:16} {seconds:6.2f} s  {baseline / seconds:4.1f}x  {peak:4.0f} MB peak  {turns} turns")


if __name__ == "__main__":
    main()
