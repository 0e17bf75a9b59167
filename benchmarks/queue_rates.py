"""Time create, claim and close beside huey's SqliteHuey and a bare SQLite loop.

Every contender uses a write-ahead log with synchronous=FULL, on the same disk; only our claims skip the sync.
They take turns over several rounds, and each keeps its best, so that other load on the machine hits all alike.
"""

import argparse
import json
import sqlite3
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from huey import SqliteHuey

from consolidate.queue.queue import Queue
from consolidate.records.issues import Work
from consolidate.store.database import Store

BACKLOG = 100_000
STEPS = ("create", "claim", "close")


def work(number, name="item"):
    return Work(agent="worker", item=f"{name}-{number:07}", payload={"number": number})


def ours(folder, count, backlog=0):
    with Store.open(folder) as store:
        queue = Queue(store)
        queue.create_many(work(number, "backlog") for number in range(backlog))
        store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        yield
        for number in range(count):
            queue.create(work(number))
        yield
        claims = [queue.claim("worker") for _ in range(count)]
        yield
        for claim in claims:
            queue.close(claim, {"done": True})
        yield


def ours_with_backlog(folder, count):
    return ours(folder, count, BACKLOG)


def huey(folder, count):
    """Huey deletes a task when it is dequeued, so its closing is the storing of the result."""
    peer = SqliteHuey(filename=str(folder / "huey.db"), fsync=True)
    task = peer.task(name="task")(lambda number: None)
    assert peer.storage.sql("PRAGMA synchronous", results=True) == [(2,)]
    yield
    for number in range(count):
        task(number)
    yield
    tasks = [peer.dequeue() for _ in range(count)]
    yield
    for each in tasks:
        peer.put_result(each.id, {"done": True})
    yield
    peer.storage.close()


def bare_sqlite(folder, count):
    with closing(sqlite3.connect(folder / "bare.db", isolation_level=None)) as db:
        db.executescript(
            """PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
            CREATE TABLE jobs (id INTEGER PRIMARY KEY, payload TEXT, status TEXT DEFAULT 'open');
            CREATE INDEX ready ON jobs (id) WHERE status = 'open'"""
        )
        yield
        for number in range(count):
            db.execute("INSERT INTO jobs (payload) VALUES (?)", (json.dumps({"number": number}),))
        yield
        claim = """UPDATE jobs SET status = 'claimed'
            WHERE id = (SELECT min(id) FROM jobs WHERE status = 'open') RETURNING id"""
        claimed = [db.execute(claim).fetchall()[0] for _ in range(count)]
        yield
        for row in claimed:
            db.execute("UPDATE jobs SET status = 'closed' WHERE id = ?", row)
        yield


def time_steps(contender, count, disk):
    """A contender yields when it is ready, and again after each step."""
    with tempfile.TemporaryDirectory(dir=disk) as folder:
        marks = [time.perf_counter() for _ in contender(Path(folder), count)]
    return [end - start for start, end in pairwise(marks)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--issues", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--disk", help="a folder on the disk to measure")
    options = parser.parse_args()

    rounds = defaultdict(list)
    for _ in range(options.rounds):
        for contender in (huey, bare_sqlite, ours, ours_with_backlog):
            rounds[contender].append(time_steps(contender, options.issues, options.disk))
    best = {
        contender: [min(step) for step in zip(*times, strict=True)] for contender, times in rounds.items()
    }

    print(f"{'issues a second':18}" + "".join(f"{name:>10}" for name in (*STEPS, "all three", "vs huey")))
    for contender, seconds in best.items():
        rates = "".join(f"{options.issues / step:10,.0f}" for step in (*seconds, sum(seconds)))
        print(f"{contender.__name__:18}{rates}{sum(best[huey]) / sum(seconds):10.2f}")
    print(f"With {BACKLOG:,} waiting: {sum(best[ours]) / sum(best[ours_with_backlog]):.2f} of our own rate")


if __name__ == "__main__":
    main()
