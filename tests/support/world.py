"""Invented logs, repositories, clocks and embedders."""

import json
import os
import subprocess
from pathlib import Path

from consolidate.core.context import Context
from consolidate.inference.embedders import EmbeddingModel
from consolidate.service.pipeline import AGENTS

RULE = "Use uv to install packages, not pip"
OTHER_RULE = "Never use floats for money, store prices as integer cents"


class Clock:
    def __init__(self, now=1_800_000_000.0):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, seconds=0, days=0):
        self.now += seconds + days * 86400


class TableEmbedder:
    """Looks texts up, and gives each unknown one a direction of its own."""

    def __init__(self, vectors=None):
        self.vectors = dict(vectors or {})
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        for text in texts:
            self.vectors.setdefault(text, [float(axis == len(self.vectors)) for axis in range(64)])
        return [self.vectors[text] for text in texts]


def store_folder():
    return Path(os.environ["CONSOLIDATE_HOME"])


def context_for(store, embedder=None, **fields):
    model = embedder and EmbeddingModel(type(embedder).__name__, embedder)
    return Context(agents=AGENTS, store=store, home=Path.home(), cwd=Path.cwd(), embedder=model, **fields)


def write_rows(path, rows, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode, encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def said(text, sessions=3, first=1, **fields):
    """Return turn-log rows in which the text is typed once in each of several sessions, a day apart."""
    return [
        {"session": f"s{n}", "role": "user", "text": text, "ts": f"2026-01-{n:02}T10:00:00Z", **fields}
        for n in range(first, first + sessions)
    ]


def git(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    return folder


def snapshot(folder):
    """Return every file and folder under a folder, with each file's bytes."""
    return {path: path.is_file() and path.read_bytes() for path in sorted(folder.rglob("*"))}
