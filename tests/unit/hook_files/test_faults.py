import time

from consolidate.hook_files import faults
from support.world import store_folder


def test_a_fault_is_counted_once_for_each_cause_and_fades_in_a_week():
    store = str(store_folder())
    for error in ("It broke.", KeyError("x"), "It broke."):
        faults.log(store, "hook", error)
    assert {cause: len(times) for (_, cause), times in faults.recent(store, time.time()).items()} == {
        "It broke.": 2,
        "KeyError: 'x'": 1,
    }
    assert faults.recent(store, time.time() + 8 * 86400) == {}


def test_the_log_is_bounded_private_and_free_of_secrets():
    for number in range(400):
        faults.log(
            str(store_folder()), "hook", f"{number} postgres://app:{'FAKE' + 'pw9'}@db/x {'long ' * 90}"
        )
    log = store_folder() / "hooks" / faults.FILE_NAME
    assert log.stat().st_size <= faults.MAX_BYTES
    assert "399 postgres://app:[redacted]@db" in log.read_text()
    assert not (log.stat().st_mode | log.parent.stat().st_mode | store_folder().stat().st_mode) & 0o077


def test_a_fault_that_cannot_be_logged_raises_nothing(home):
    (home / "file").write_text("")
    faults.log(str(home / "file"), "hook", "It broke.")
    assert faults.recent(str(home / "file"), time.time()) == {}
