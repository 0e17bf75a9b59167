"""Time the whole `turns` command beside a loop that calls `json.loads` on every line.

    python benchmarks/reading.py RAW [--megabytes 600] [--rounds 5] [--keep FOLDER]

RAW is a folder of real Claude Code transcripts from which bulk was thinned out. Their records are taken in order,
again and again under new ids, and filled back to the sizes and shares of unthinned transcripts.
Each contender is a whole process, so starting Python and importing count too.
"""

import argparse
import base64
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

LINE_BYTES = 2700
# Of unthinned transcripts: each kind's share of the lines, and of the bytes.
SHARES = {
    "result": (0.14, 0.35),
    "progress": (0.44, 0.29),
    "assistant": (0.24, 0.16),
    "user": (0.04, 0.16),
    "other": (0.14, 0.04),
}
SESSION_LINES = 750
LOOP = """
import json, pathlib, sys
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    with path.open("rb") as lines:
        for line in lines:
            json.loads(line)
"""


def kind_of(record: dict) -> str:
    content = record["message"]["content"]
    return "result" if isinstance(content, list) and "tool_use_id" in content[0] else record["type"]


def real_records(raw: Path) -> dict[str, Iterator[dict]]:
    by_kind: dict[str, list[dict]] = {"result": [], "assistant": [], "user": []}
    for path in sorted(raw.rglob("*.jsonl")):
        for record in map(json.loads, path.read_bytes().splitlines()):
            if record.get("message", {}).get("content"):
                by_kind[kind_of(record)].append(record)
    return {kind: itertools.cycle(records) for kind, records in by_kind.items()}


def filled(kind: str, record: dict, filling: str, rng: random.Random) -> dict:
    """Put the bulk where Claude Code has it."""
    message = record["message"]
    blocks = message["content"]
    blocks = blocks if isinstance(blocks, list) else [{"type": "text", "text": blocks}]
    half = len(filling) // 2
    if kind == "result":
        shown = blocks[0] | {"content": f"{blocks[0].get('content', '')}{filling[:half]}"}
        details = record.get("toolUseResult") or {
            "stdout": filling[half:],
            "stderr": "",
            "interrupted": False,
        }
        return record | {"message": message | {"content": [shown, *blocks[1:]]}, "toolUseResult": details}
    if kind == "assistant":
        usage = {"input_tokens": 4, "cache_creation_input_tokens": 900, "cache_read_input_tokens": 52_000}
        usage |= {"cache_creation": {"ephemeral_5m_input_tokens": 900}, "output_tokens": 310}
        thought = {"type": "thinking", "thinking": filling}
        return record | {"message": message | {"content": [thought, *blocks], "usage": usage}}
    if kind == "user":
        picture = base64.b64encode(rng.randbytes(len(filling) * 3 // 4)).decode()
        image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": picture}}
        return record | {"message": message | {"content": [*blocks, image]}}
    rest = {key: value for key, value in record.items() if key != "message"}
    if kind == "progress":
        inner = {"type": "assistant", "message": message, "uuid": record["uuid"]}
        return rest | {
            "type": "progress",
            "data": {"type": "agent_progress", "message": inner, "prompt": filling},
        }
    return rest | {"type": "system", "subtype": "turn_duration", "content": filling}


def generate(raw: Path, folder: Path, megabytes: int) -> None:
    library = sorted(Path(json.__file__).parent.parent.glob("*.py"))
    source = "".join(path.read_text(encoding="utf-8", errors="replace") for path in library)
    rng, records = random.Random(0), real_records(raw)
    lines, sizes = Counter[str](), Counter[str]()

    def encode(record: dict) -> bytes:
        return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"

    while sizes.total() < megabytes * 10**6:
        session = str(uuid.UUID(int=rng.getrandbits(128)))
        with (folder / f"{session}.jsonl").open("wb") as file:
            for kind in rng.choices(list(SHARES), [share for share, _ in SHARES.values()], k=SESSION_LINES):
                ids = {"sessionId": session, "uuid": str(uuid.UUID(int=rng.getrandbits(128)))}
                record = next(records.get(kind, records["assistant"])) | ids
                lines[kind] += 1
                mean = LINE_BYTES * SHARES[kind][1] / SHARES[kind][0]
                owed = lines[kind] * mean - sizes[kind] - len(encode(filled(kind, record, "", rng)))
                length = min(max(0, int(owed * rng.expovariate(1))), len(source) // 2)
                start = rng.randrange(len(source) - length)
                sizes[kind] += file.write(encode(filled(kind, record, source[start : start + length], rng)))
    shares = ", ".join(
        f"{kind} {lines[kind] / lines.total():.0%}/{sizes[kind] / sizes.total():.0%}" for kind in SHARES
    )
    print(f"{lines.total():,} lines of {sizes.total() // lines.total():,} bytes. By lines/bytes: {shares}")


def measure(command: list[str], home: str) -> tuple[float, float, float]:
    """Return a process's wall time, CPU time and peak memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, env={"HOME": home, "CONSOLIDATE_HOME": home}
    )
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command[0]} failed")
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6
    return time.perf_counter() - began, used.ru_utime + used.ru_stime, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("raw", type=Path)
    parser.add_argument("--megabytes", type=int, default=600)
    parser.add_argument("--rounds", type=int, default=5, help="the best round of each contender counts")
    parser.add_argument("--keep", type=Path, help="generate into this folder, or use what it holds")
    parser.add_argument("--generate", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.generate:
        generate(args.raw, args.keep, args.megabytes)
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch, "transcripts")
        if not folder.exists():
            folder.mkdir()
            # In a process of its own, because a child's peak memory starts at its parent's.
            subprocess.run([sys.executable, *sys.argv, "--generate", "--keep", folder], check=True)
        turns = [str(Path(sys.executable).with_name("consolidate")), "turns", str(folder), "--json"]
        contenders = {
            "json.loads loop": [sys.executable, "-c", LOOP, str(folder)],
            "consolidate turns": turns,
            "turns --actions": [*turns, "--actions"],
        }
        rounds = [
            {name: measure(each, scratch) for name, each in contenders.items()} for _ in range(args.rounds)
        ]
    best = {name: min(each[name] for each in rounds) for name in contenders}
    for name, (wall, cpu, peak) in best.items():
        ratio = wall / best["json.loads loop"][0]
        print(f"{name:18} {wall:5.2f} s, {ratio:4.2f} of the loop, {cpu:5.2f} s CPU, {peak:3.0f} MB")


if __name__ == "__main__":
    main()
