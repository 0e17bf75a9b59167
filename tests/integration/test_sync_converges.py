"""Random work on three machines, with syncs in any order, kills, torn files and a carrier that lags."""

import json
import random
import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import count
from unittest.mock import patch

import pytest

from consolidate.core.questions import Answer
from consolidate.errors import NotFoundError, UsageError
from consolidate.lessons import editing, verdicts
from consolidate.memory import notes
from consolidate.service import backup, forget, importing, runs
from consolidate.service.opening import open_workspace
from consolidate.service.sync import questions, sending, syncing
from consolidate.service.undo import undo
from consolidate.store.database import Store
from support.machines import Machine, all_bytes
from support.sessions import write_session
from support.world import OTHER_RULE, RULE

STEPS = 70


class Killed(BaseException):
    pass


class World:
    """Each machine has its own copy of the folder, and a carrier brings over one file at a time."""

    def __init__(self, folder, seed):
        self.random, self.numbers = random.Random(seed), count(1)
        self.machines = [Machine(folder / name, folder / name / "carried") for name in "abc"]
        self.clocks = {machine: 1.8e9 + self.random.randint(-400, 400) * 86400 for machine in self.machines}
        self.given, self.forgotten, self.backups = set(), set(), []

    def act(self, machine, action):
        self.clocks[machine] += self.random.randint(-50, 100)
        with machine.used(), open_workspace() as context, suppress(NotFoundError, UsageError):
            action(machine, replace(context, clock=lambda: self.clocks[machine]))

    def word(self):
        word = f"marker{next(self.numbers):03}x"
        self.given.add(word)
        return word

    def pick(self, found):
        if not (found := list(found)):
            raise NotFoundError
        return self.random.choice(found)

    def say(self, machine, context):
        word, rule = self.word(), self.random.choice([RULE, OTHER_RULE])
        write_session(f"session-{word[6:9]}", machine.project, rule, f"Look at {word}", day=len(self.given))
        for agent in ("moment-extractor", "cluster-detector", "candidate-promoter"):
            runs.run(context, agent)

    def answer(self, machine, context):
        verdict = self.random.choice([verdicts.accept, verdicts.reject, verdicts.reopen])
        verdict(context, self.pick(verdicts.list_candidates(context, everywhere=True)).id)

    def teach(self, machine, context):
        audience = self.random.choice([{}, {"personal": True}, {"user": True}])
        word = self.word()
        # A rule that is taken for a repeat of an earlier one is not added.
        if word not in editing.teach(context, f"Mind {word}", **audience).lesson.text:
            self.given.remove(word)

    def reword(self, machine, context):
        lesson = self.pick(each for each in editing.list_lessons(context) if each.status == "active")
        editing.reword(context, lesson.id, f"Never skip {self.word()}")

    def retire(self, machine, context):
        self.random.choice([editing.retire, editing.restore])(
            context, self.pick(editing.list_lessons(context)).id
        )

    def choose(self, machine, context):
        question = self.pick(questions.RivalWordingQuestion.waiting(context, None))
        question.answer(Answer(self.random.choice(["first", "other"])))

    def remember(self, machine, context):
        notes.remember(context, f"A note on {self.word()}", key=self.random.choice([None, "port"]))

    def use(self, machine, context):
        self.random.choice([notes.use, notes.archive])(context, self.pick(notes.list_memories(context)).id)

    def undo(self, machine, context):
        undo(context)

    def forget(self, machine, context):
        # Forgetting a lesson's wording takes its other wordings too, so only turns and notes are drawn.
        held = machine("export", "--all").out
        word = self.pick(w for w in sorted(self.given) if f"at {w}" in held or f"on {w}" in held)
        as_session = f"at {word}" in held and self.random.random() < 0.5
        forget.forget(context, *(("session", f"session-{word[6:9]}") if as_session else ("phrase", word)))
        self.forgotten.add(word)

    def merge_backup(self, machine, context):
        """Take a backup, or import one that any machine took at any time."""
        if self.backups and self.random.random() < 0.6:
            assert importing.import_files(context, [self.random.choice(self.backups)]).problems == []
        else:
            self.backups.append(machine.home / f"{len(self.backups)}.backup")
            backup.back_up(context, self.backups[-1])

    def sync(self, machine, context):
        assert syncing.sync(context, machine.shared).report.failures == []

    def killed_sync(self, machine, context):
        """Die just before one of the commits, which may be just after a file was written."""
        execute, left = Store.execute, count(self.random.randint(0, 14), -1)

        def dying(store, sql, bindings=()):
            if sql == "COMMIT" and next(left) <= 0:
                raise Killed
            return execute(store, sql, bindings)

        with patch.object(Store, "execute", dying), suppress(Killed):
            syncing.sync(context, machine.shared)

    def carry(self, *, faithfully):
        for source in self.machines:
            own = source.own_files()
            for target in (each for each in self.machines if each is not source):
                for file in own:
                    copy, luck = target.shared / file.relative_to(source.shared), self.random.random()
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    content = file.read_bytes()
                    if not faithfully and luck < 0.15:
                        copy.write_bytes(content[: self.random.randrange(len(content) + 1)])
                    elif (faithfully or luck < 0.7) and not (copy.exists() and copy.read_bytes() == content):
                        shutil.copy(file, copy)

    def tear_own(self, machine, context):
        file = self.pick(machine.own_files())
        file.write_bytes(file.read_bytes()[: self.random.randrange(200)])


@pytest.mark.parametrize("seed", range(4))
def test_three_stores_converge_and_lose_nothing(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(sending, "SHARED_BYTES", 3000)
    world = World(tmp_path, seed)
    actions = [
        *[world.say, world.answer, world.reword] * 3,
        *[world.teach, world.retire, world.remember, world.killed_sync, world.merge_backup] * 2,
        *[world.choose, world.use, world.undo, world.forget, world.tear_own],
        *[world.sync] * 9,
    ]
    for _ in range(STEPS):
        world.act(world.random.choice(world.machines), world.random.choice(actions))
        world.carry(faithfully=False)
    for _ in range(4):
        for machine in world.random.sample(world.machines, 3):
            world.act(machine, world.sync)
            world.carry(faithfully=True)

    first, *others = world.machines
    for machine in world.machines:
        assert not any(machine.sync().json["sent"].values())
        held = machine("export", "--all").out.splitlines()
        travelling = "".join(
            row for row in held if json.loads(row)["type"] in ("turn", "lesson_version", "memory")
        )
        assert {word for word in world.given if word in travelling} == world.given - world.forgotten
        everything = all_bytes(machine.store) + all_bytes(machine.shared)
        assert [word for word in world.forgotten if word.encode() in everything] == []
    for machine in others:
        assert machine.state() == first.state()
        assert machine.lessons() == first.lessons()
