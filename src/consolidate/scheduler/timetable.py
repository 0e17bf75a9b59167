"""When each agent's timer is next due.

APScheduler's triggers do the calendar's arithmetic. Each is asked for the first time after the last run,
which the store keeps, so that any number of missed ticks make one run.
"""

import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from consolidate.errors import SettingsError
from consolidate.settings import ScheduleSettings

OFF = "off"
_UNITS = {
    form: seconds
    for seconds, forms in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86400: "d day days",
        604800: "w week weeks",
    }.items()
    for form in forms.split()
}
_SPAN = re.compile(r"(\d{1,6}(?:\.\d+)?) ?([a-z]+) ?(?=\d|\Z)")
_LONGEST_SECONDS = 366 * 86400
_NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_WEEKDAY_RANGE = re.compile(r"(?:\*|([0-7])(?:-([0-7]))?)(?:/([1-7]))?")


class Timetable:
    def __init__(self, settings: ScheduleSettings, agents: Collection[str]) -> None:
        if unknown := sorted(set(settings.agents) - set(agents)):
            raise SettingsError(
                f"The setting schedule.agents names {unknown[0]}, which is no agent. They are {', '.join(agents)}."
            )
        usual = _trigger("every", settings.every)
        own = {name: _trigger(f"agents.{name}", written) for name, written in settings.agents.items()}
        self._triggers = {name: own.get(name, usual) for name in agents}

    def next_run(self, agent: str, last: float | None, now: float) -> float | None:
        """Return when the agent is due, which may be past, or None if it has no timer."""
        trigger = self._triggers[agent]
        if trigger is None:
            return None
        if last is None:
            return now
        previous = datetime.fromtimestamp(last, UTC)
        due = trigger.get_next_fire_time(previous, previous + timedelta(seconds=1))
        return None if due is None else float(due.timestamp())

    def leeway(self, agent: str) -> float:
        """How early a run may be. An hourly cron job that starts a second sooner must not skip its hour."""
        return min(60.0, float(getattr(self._triggers[agent], "interval_length", 0)) / 20)


def _trigger(key: str, written: str) -> Any:
    from apscheduler.triggers.interval import IntervalTrigger

    text = " ".join(written.lower().split())
    try:
        if text == OFF:
            return None
        if not text or _SPAN.sub("", text):
            return _cron(_NICKNAMES.get(text, text))
        seconds = sum(float(number) * _UNITS[unit] for number, unit in _SPAN.findall(text))
        if not 1 <= seconds <= _LONGEST_SECONDS:
            raise ValueError("an interval is from a second to a year")
        return IntervalTrigger(seconds=seconds, timezone=UTC)
    except (ValueError, KeyError) as error:
        cause = f"{error} is no unit of time" if isinstance(error, KeyError) else error
        raise SettingsError(
            f'The setting schedule.{key} = "{written}" is wrong: {cause}. '
            'Give an interval such as "30m", a cron expression such as "0 3 * * *", or "off".'
        ) from error


def _cron(text: str) -> Any:
    """Read five fields as cron does, in local time. APScheduler's own reading differs in the days."""
    from apscheduler.triggers.combining import OrTrigger
    from apscheduler.triggers.cron import CronTrigger

    if len(fields := text.split()) != 5:
        raise ValueError("it is no interval with a unit, and a cron expression has five fields")
    minute, hour, day, month, weekday = fields
    common = {"minute": minute, "hour": hour, "month": month, "timezone": _local_zone()}
    if day.startswith("*") or weekday.startswith("*"):
        return CronTrigger(day=day, day_of_week=_weekdays(weekday), **common)
    # Where both are given, either will do.
    return OrTrigger([CronTrigger(day=day, **common), CronTrigger(day_of_week=_weekdays(weekday), **common)])


def _local_zone() -> Any:
    from tzlocal import get_localzone

    try:
        return get_localzone()
    except (LookupError, ValueError):  # TZ is a rule such as EST5EDT,M3.2.0, and not the name of a zone.
        return datetime.now(UTC).astimezone().tzinfo


def _weekdays(field: str) -> str:
    """Name the days, because cron counts from Sunday and APScheduler from Monday."""
    days: list[int] = []
    for number, name in enumerate(_WEEKDAYS):
        field = field.replace(name, str(number))
    for part in field.split(","):
        if not (match := _WEEKDAY_RANGE.fullmatch(part)):
            raise ValueError("the days of the week are 0 to 7, or sun to sat")
        first = int(match[1] or 0)
        last = int(match[2] or (6 if match[3] or not match[1] else first))
        days += range(first, (last if last >= first else last + 7) + 1, int(match[3] or 1))
    return ",".join(_WEEKDAYS[day % 7] for day in days)
