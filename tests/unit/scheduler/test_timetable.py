from datetime import UTC, datetime

import pytest
import tzlocal

from consolidate.errors import SettingsError
from consolidate.scheduler.timetable import Timetable
from consolidate.settings import ScheduleSettings

MONDAY = "2026-03-02T10:00"


@pytest.fixture(autouse=True)
def zone(monkeypatch):
    def set_zone(name):
        monkeypatch.setenv("TZ", name)
        tzlocal.reload_localzone()

    set_zone("UTC")
    return set_zone


def next_run(spelled, last=MONDAY):
    then = datetime.fromisoformat(last).replace(tzinfo=UTC).timestamp()
    due = Timetable(ScheduleSettings(every=spelled), ["a"]).next_run("a", then, then)
    return due and datetime.fromtimestamp(due, UTC).strftime("%Y-%m-%dT%H:%M")


@pytest.mark.parametrize(
    ("spelled", "expected"),
    [
        ("1h", "2026-03-02T11:00"),
        ("120s", "2026-03-02T10:02"),
        ("1h30m", "2026-03-02T11:30"),
        (" 1.5 Hours ", "2026-03-02T11:30"),
        ("2 days 5 min", "2026-03-04T10:05"),
        ("*/15 * * * *", "2026-03-02T10:15"),
        ("0 10 * * *", "2026-03-03T10:00"),
        ("@daily", "2026-03-03T00:00"),
        ("0 9 * * 0", "2026-03-08T09:00"),
        ("0 9 * * 7", "2026-03-08T09:00"),
        ("0 9 * * 1", "2026-03-09T09:00"),
        ("0 9 * * FRI-SUN", "2026-03-06T09:00"),
        ("0 9 * * */3", "2026-03-04T09:00"),
        ("0 9 1 jun *", "2026-06-01T09:00"),
        ("0 9 20 * 3", "2026-03-04T09:00"),
        ("0 9 3 * 5", "2026-03-03T09:00"),
        ("off", None),
    ],
)
def test_the_next_run_follows_the_last(spelled, expected):
    assert next_run(spelled) == expected


def test_cron_keeps_local_time_across_a_change_of_clocks(zone):
    zone("Europe/Berlin")
    assert next_run("0 9 * * *", "2026-03-27T09:00") == "2026-03-28T08:00"
    assert next_run("0 9 * * *", "2026-03-28T09:00") == "2026-03-29T07:00"


@pytest.mark.parametrize(
    "spelled", ["", "60", "0s", "5ms", "3 fortnights", "9999d", "* * * *", "61 * * * *", "0 0 * * 8", "-1h"]
)
def test_a_bad_time_is_named_with_the_forms_that_work(spelled):
    with pytest.raises(SettingsError, match=r"schedule\.agents\.a .* such as \"30m\""):
        Timetable(ScheduleSettings(agents={"a": spelled}), ["a"])


def test_a_misspelt_agent_is_refused():
    with pytest.raises(SettingsError, match="extractr, which is no agent"):
        Timetable(ScheduleSettings(agents={"extractr": "1h"}), ["extractor"])
