"""Which question was put to which session, and which receipts were shown. It holds none of the person's words."""

from __future__ import annotations

import json
import os

from consolidate.hook_files import files, locks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypedDict, TypeVar

    from consolidate.hook_files.snapshot import HookQuestion

    class AskedQuestion(TypedDict):
        time: int
        session: str
        project: str
        folder: str
        """Where the session ran, and so the worktree that a yes is written in."""
        resumed: bool
        """The session may have had turns like an answer before the question, so only later ones count."""
        candidate: str
        wording: str
        evidence: int
        seen: bool
        """False while the next prompt is one that was typed before the question showed."""
        blind: bool
        """The first prompt since the question was typed without seeing it, and may look like an answer."""
        requested: bool
        """The person wanted to be asked, so another question follows the answer."""
        heard: list[str]
        """The form of each answer that the hook met. It tells a session's questions apart."""

    _T = TypeVar("_T")

FILE_NAME = "ledger.jsonl"
QUESTIONS_PER_DAY = 1
RESTS_AFTER = 3
"""A question that was ignored this often is not asked again until it has new evidence."""
KEPT = 400
"""Entries of each kind: over a year of daily questions."""
_KEYS = {"time", "session", "project", "folder", "resumed", "candidate", "wording", "evidence"}
_DEFAULTS = {"seen": True, "blind": False, "requested": False}
"""For an entry that an earlier release wrote."""
_DAY = 86400
_WAIT_SECONDS = 0.25


class Ledger:
    def __init__(self) -> None:
        self.asked: list[AskedQuestion] = []
        self.told: list[str] = []

    def asked_in(self, session: str) -> AskedQuestion | None:
        """Return a session's latest question."""
        return next((entry for entry in reversed(self.asked) if entry["session"] == session), None)

    def unasked(self, questions: list[HookQuestion], session: str) -> list[HookQuestion]:
        asked = {entry["candidate"] for entry in self.asked if entry["session"] == session}
        return [question for question in questions if question["candidate"] not in asked]

    def choose(
        self, questions: list[HookQuestion], session: str, now: float, per_day: int
    ) -> HookQuestion | None:
        """Return the best question that may be asked now. A day is any 24 hours."""
        if self.asked_in(session) or sum(abs(now - entry["time"]) < _DAY for entry in self.asked) >= per_day:
            return None
        return next((question for question in questions if self._times_ignored(question) < RESTS_AFTER), None)

    def _times_ignored(self, question: HookQuestion) -> int:
        same = (entry for entry in self.asked if entry["candidate"] == question["candidate"])
        return sum(entry["evidence"] >= question["evidence"] for entry in same)

    def encode(self) -> bytes:
        """Give each entry a line, since `forget` erases by the line."""
        rows = [*self.asked[-KEPT:], *({"told": receipt} for receipt in self.told[-KEPT:])]
        return "".join(json.dumps(row) + "\n" for row in rows).encode()


def read(store: str) -> Ledger:
    """Return the ledger without any damaged line, which costs a repeated question at most."""
    ledger = Ledger()
    for line in (files.read(files.path_of(store, FILE_NAME)) or b"").splitlines():
        try:
            row = json.loads(line)
            if "told" in row:
                ledger.told.append(row["told"])
            elif row.keys() >= _KEYS:
                ledger.asked.append({**_DEFAULTS, "heard": []} | row)
        except (ValueError, TypeError, AttributeError):
            continue
    return ledger


def update(store: str, change: Callable[[Ledger], _T]) -> _T | None:
    """Change the ledger under its lock, and return what `change` does. Returns None if the lock stays taken."""
    if (lock := locks.acquire(store, "ledger.lock", wait=_WAIT_SECONDS)) is None:
        return None
    try:
        ledger = read(store)
        result = change(ledger)
        files.replace(files.path_of(store, FILE_NAME), ledger.encode())
        return result
    finally:
        os.close(lock)
