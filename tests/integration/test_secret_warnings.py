"""A rule that masking leaves alone, but that may hold a secret, is not shared unawares."""

import os

import pytest

from consolidate.hook_files import locks
from consolidate.text.secrets.suspicion import may_hold_secret
from support.coding_tool import notice, project_with_candidates, type_turn
from support.command import ask, consolidate
from support.lessons import candidate_for, rules_in, teach
from support.secret_forms import hexadecimal
from support.server import serving
from support.world import RULE, store_folder

SUSPECT = "Always log in to staging with the password marmalade"
WARNING = "looks as if it holds a secret"


@pytest.mark.parametrize(
    "rule",
    [
        SUSPECT,
        "The staging password is marmalade, so never ask for it",
        "Usa siempre la contraseña mermelada",
        "Log in as ana / marmalade",
        "Always unlock the test box with Plum" + "tree47!",
        f"Always send {hexadecimal(32, 1)} to the mail service",
        "The API key is sesame",
    ],
)
def test_what_is_suspect(rule):
    assert may_hold_secret(rule)


@pytest.mark.parametrize(
    "rule",
    [
        RULE,
        "Never log a password or a token",
        "The password is hashed with argon2id",
        "Keep the password in DB_PASSWORD",
        "Use the password manager",
        "Make sure that the tests pass first",
        "The staging password is [redacted]",
        f"Never revert commit {hexadecimal(40, 1)}",
    ],
)
def test_what_is_not(rule):
    assert not may_hold_secret(rule)


def test_teach_and_reword_warn_for_a_shared_file_only(shop):
    assert WARNING in consolidate("teach", SUSPECT).err
    assert rules_in(shop / "AGENTS.md") == [SUSPECT]
    assert WARNING in consolidate("reword", teach(RULE), f"{SUSPECT} on Fridays", "--json").err
    assert WARNING not in consolidate("teach", f"{SUSPECT} at night", "--personal").err
    assert WARNING not in consolidate("teach", "Never log a password").err


def test_the_offer_and_the_page_warn_before_the_yes(shop):
    key = candidate_for(shop, SUSPECT)
    assert WARNING in consolidate("review").out
    with serving() as client:
        assert WARNING in client.post(f"/v1/candidates/{key}/preview").json()["warning"]
        assert "warning" not in client.post(f"/v1/candidates/{key}/preview", json={"text": RULE}).json()
        assert WARNING in client.post(f"/v1/candidates/{key}/accept").json()["notes"][0]
    assert WARNING in consolidate("accept", key).err


def test_the_hook_does_not_ask_about_it(home):
    assert project_with_candidates(home / "till", SUSPECT)
    assert notice("SessionStart", home / "till") == ""


def test_a_yes_in_passing_does_not_write_it(home):
    till = home / "till"
    project_with_candidates(till)
    notice("SessionStart", till)
    typed = f"rule y team: {SUSPECT}"
    # Holding the scheduler's lock keeps the hook from starting a run of its own.
    lock = locks.acquire(str(store_folder()), locks.SCHEDULER)
    assert "may hold a secret" in notice("UserPromptSubmit", till, prompt=typed)
    os.close(lock)
    type_turn(till, "s-new", typed)
    assert "`consolidate review`" in consolidate("run", "--all").err
    assert ask("lessons", "--all") == []
