"""Real processes that are killed, or that share a store."""

import itertools
import random
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

from consolidate.queue import queries
from consolidate.queue.queue import Queue
from consolidate.records.issues import Work
from consolidate.store import turns
from consolidate.store.database import Store
from support.command import ask, consolidate, finish, start
from support.sessions import record, session_file, write_session
from support.world import OTHER_RULE, RULE, repository, store_folder, write_rows

WORKER = """
import sys, time
from pathlib import Path
from consolidate.agents.base import ConsolidationAgent
from consolidate.core.context import Context
from consolidate.core.results import Result
from consolidate.records.issues import Work
from consolidate.store.database import Store

class Count:
    def __init__(self, item):
        self.item = item
    def apply(self, store):
        store.execute("INSERT INTO applied VALUES (?)", (self.item,))

class Counter(ConsolidationAgent):
    name = "counter"
    def scan(self):
        return []
    def process_item(self, work):
        return Result(summary={}, changes=[Count(work.item)], follow_ups=[Work(agent="next", item=work.item)])

with Store.open(Path(sys.argv[1])) as store:
    print("ready", flush=True)
    Counter(Context(store=store, home=Path.home(), cwd=Path.home())).run()
"""


@pytest.fixture
def history(home):
    """Two projects' sessions, some of them forked."""
    chance = random.Random(7)
    texts = [RULE, OTHER_RULE, "Keep test fixtures under tests/data", "continue", "Add a page for the orders"]
    for project in (repository(home / "shop"), repository(home / "blog")):
        for number in range(30):
            write_session(f"{project.name}-{number}", project, *chance.sample(texts, 2), day=number + 1)
        for session in ("fork-c", "fork-a", "fork-b"):
            write_rows(
                session_file(session, project), [record(RULE, "fork", project) | {"sessionId": session}]
            )


def outcome(store):
    """Return what a store holds, apart from when it was made."""
    counts = ask("status", "--store", store)["agents"]
    assert not any(
        n[status]
        for agent, n in counts.items()
        if agent != "person"
        for status in ("open", "in_progress", "blocked")
    )
    found = [candidate | {"created_at": None} for candidate in ask("candidates", "--all", "--store", store)]
    with Store.open(store) as opened:
        assert opened.value("PRAGMA integrity_check") == "ok"
        mirrored = (store / "queue" / "lesson-candidates.jsonl").read_text().count("\n")
        return found, turns.count(opened), mirrored


@pytest.fixture
def clean(history, tmp_path):
    consolidate("run", "--all", "--store", tmp_path / "clean")
    expected = outcome(tmp_path / "clean")
    assert len(expected[0]) == 6
    return expected


def test_four_runs_at_once_end_like_one(clean):
    for process in [start("run", "--all") for _ in range(4)]:
        finish(process)
    assert outcome(store_folder()) == clean


def test_runs_that_are_killed_at_random_points_end_like_a_clean_one(clean, store):
    chance = random.Random(11)

    def claims(agent):
        return store.value("SELECT total(lease) FROM issues WHERE agent = ?", (agent,))

    killed = 0
    for agent in ["moment-extractor"] * 5 + ["cluster-detector"] * 2 + ["candidate-promoter"] * 2:
        # Going by the queue's progress puts the kills inside the work, however slow the machine is.
        target = claims(agent) + (chance.randint(1, 8) if agent == "moment-extractor" else 1)
        with start("run", "--all") as process:
            while claims(agent) < target and process.poll() is None:
                time.sleep(0.0005)
            time.sleep(chance.uniform(0, 0.002))
            process.kill()
        killed += process.returncode == -signal.SIGKILL
    finish(start("run", "--all"))
    assert killed >= 2
    assert outcome(store_folder()) == clean


def test_no_issue_is_lost_or_applied_twice_by_workers_that_are_killed(store):
    chance = random.Random(3)
    items = [str(number) for number in range(1500)]
    store.execute("CREATE TABLE applied (item TEXT)")
    Queue(store).create_many(Work(agent="counter", item=item) for item in items)

    def workers(count):
        command = [sys.executable, "-c", WORKER, store_folder()]
        return [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(count)]

    for _ in range(3):
        for worker in workers(4):
            with worker:
                worker.stdout.readline()
                time.sleep(chance.uniform(0.005, 0.04))
                worker.kill()
    for worker in workers(2):
        with worker:
            assert worker.wait(timeout=200) == 0
    assert Counter(store.column("SELECT item FROM applied")) == Counter(items)
    assert queries.counts(store)["counter"]["closed"] == queries.counts(store)["next"]["open"] == len(items)


def test_eight_writers_and_eighty_redirects_give_one_question(home):
    verbs = [
        "rename",
        "move",
        "delete",
        "revert",
        "reopen",
        "inline",
        "shorten",
        "translate",
        "center",
        "split",
    ]
    things = """
        banner invoice sidebar tooltip avatar footer webhook carousel coupon favicon sitemap dropdown
        modal spinner receipt calendar wishlist thumbnail captcha breadcrumb ticket chart legend slider
        badge map timer quiz poll gallery playlist ledger voucher kiosk locker pallet courier tariff
        parcel depot roster shift badge-scanner recipe oven pantry menu tip waiter table-plan survey
        glossary podcast newsletter forum wiki emoji sticker trophy avatar-frame compass radar beacon
        sensor valve pump boiler meter turbine battery ticker portfolio dividend mortgage pension visa
        passport luggage runway cabin
    """
    redirects = [
        f"no, {verb} the {thing} first" for verb, thing in zip(itertools.cycle(verbs), things.split())
    ]
    assert len(redirects) == 80
    shop = repository(home / "shop")
    files = [write_session(f"s{n}", shop, *redirects[n::8], *[RULE] * (n < 3), day=n + 1) for n in range(8)]
    for process in [start("run", "--all", "--source", file) for file in files]:
        finish(process)
    found, stored, _ = outcome(store_folder())
    assert ([candidate["headline"] for candidate in found], stored) == ([RULE], (83, 8))
