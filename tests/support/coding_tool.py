"""Playing a coding tool's side: its settings, its transcripts and its calls to the hook."""

import json
import os
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from consolidate.hook_files import locks, spool
from consolidate.hooks.dispatch import respond
from support.command import ask, consolidate
from support.world import repository, store_folder, write_rows

HOOK = str(Path(sys.executable).with_name("consolidate-hook"))
RULES = (
    "Always use uv to install packages, never pip",
    "Never use floats for money, store prices as integer cents",
)


def event(name, folder, session="s-new", **fields):
    return {"hook_event_name": name, "session_id": session, "cwd": str(folder), **fields}


def reply_to(fields, tool="claude-code"):
    """Answer an event in this process, where the clock can be frozen."""
    return json.loads(respond(tool, str(store_folder()), json.dumps(fields).encode()) or "{}")


def notice(name, folder, session="s-new", **fields):
    return reply_to(event(name, folder, session, **fields)).get("systemMessage", "")


def call_hook(stdin, *arguments, **options):
    """Run the installed hook, check what holds for every input, and return its reply."""
    content = stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode()
    command = [HOOK, *map(str, arguments or ["claude-code"])]
    done = subprocess.run(command, input=content, capture_output=True, timeout=30, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


def transcript_path(session):
    return Path.home() / ".claude" / "projects" / "work" / f"{session}.jsonl"


def type_turn(folder, session, text, *, at=None, path=None, **fields):
    """Append a message to a Claude Code transcript."""
    row = {
        "type": "user",
        "uuid": str(uuid.uuid4()),
        "sessionId": session,
        "cwd": str(folder),
        "timestamp": at or datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        "message": {"role": "user", "content": text},
        **fields,
    }
    return write_rows(path or transcript_path(session), [row], "a")


def repeat(folder, text, sessions=3, first=1):
    for day in range(first, first + sessions):
        type_turn(folder, f"{folder.name}-{day}", text, at=f"2026-01-{day:02}T10:00:00.000Z")


def project_with_candidates(folder, *rules):
    """Make a repository in which each rule has been repeated, and return its candidates, best first."""
    repository(folder)
    for rule in rules or RULES[:1]:
        repeat(folder, rule)
    consolidate("run", "--all")
    return ask("candidates", "--project", folder)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def wait_for_worker():
    store = str(store_folder())
    wait_for(lambda: not spool.waiting(store) and not locks.is_held(store, locks.WORKER))


def processes_of_store():
    """Return, by id, the command lines of the live processes that were started for this test's store."""
    marker, found = os.fsencode(f"CONSOLIDATE_HOME={store_folder()}\0"), {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if int(folder.name) != os.getpid() and marker in (folder / "environ").read_bytes():
                found[int(folder.name)] = (folder / "cmdline").read_bytes().decode().split("\0")
        except OSError:
            continue
    return found
