"""The product's own formats: turn logs and moment logs."""

from enum import StrEnum
from functools import cached_property
from typing import TypeVar

from consolidate.records.turns import Distance, Project
from consolidate.sources.cleaning import clean
from consolidate.sources.files import BadRecordError
from consolidate.sources.formats.base import Json, RecordReader, texts
from consolidate.sources.times import parse_time
from consolidate.system.redaction import redact
from consolidate.text.patterns import lazy

_PATH = lazy(r"[/\\]|[A-Za-z]:[\\/]")
_TURN = lazy(r"(\d{1,15})(?:\.0+)?")
_SILENT_ROLES = ("system", "developer", "tool")
_Choice = TypeVar("_Choice", bound=StrEnum)


class _Log(RecordReader):
    @cached_property
    def _named(self) -> dict[str, str]:
        return {}

    def enter(self, record: Json) -> None:
        """Move to the record's session and project. A session keeps the project that it last named."""
        self.dialogue.session = session = _required(record, "session")
        name = self._named[session] = _field(record, "project") or self._named.get(session, "")
        if _PATH.match(name):
            self.dialogue.work_in(name)
        else:
            self.dialogue.project = Project(
                name=name or self.path.name.removesuffix(".zst").rsplit(".", 1)[0] or self.path.name
            )


class TurnLog(_Log):
    tool = "turn-log"

    @classmethod
    def owns(cls, record: Json) -> bool:
        return len({"session", "role", "text"} & _tidy(record).keys()) >= 2

    def take(self, record: Json) -> None:
        record = _tidy(record)
        role = _required(record, "role").lower()
        if role in _SILENT_ROLES:
            return
        if role not in ("user", "assistant"):
            raise BadRecordError('"role" must be user or assistant')
        self.enter(record)
        if not (parts := texts(record.get("text"))):
            raise BadRecordError('"text" is missing or is not a string')
        if role == "assistant":
            self.dialogue.agent("\n".join(parts))
            return
        given = _field(record, "turn")
        if (number := _TURN.fullmatch(given)) is None and given:
            raise BadRecordError('"turn" must be a whole number')
        turn, ts = int(number[1]) if number else None, parse_time(record.get("ts"))
        self.dialogue.distance = Distance.EXPORT
        identity = None if turn is None else f"{self.dialogue.session} {turn}"
        self.dialogue.person("\n".join(parts), ts=ts, identity=identity, turn=turn)
        _check_time(record, ts)


class MomentLog(_Log):
    tool = "moment-log"

    @classmethod
    def owns(cls, record: Json) -> bool:
        keys = _tidy(record).keys()
        return "headline" in keys and bool({"kind", "session"} & keys)

    def take(self, record: Json) -> None:
        # Only this format needs pydantic, which takes as long to import as 50 MB take to read.
        from consolidate.records.moments import Kind, Moment, Outcome

        record = _tidy(record)
        self.enter(record)
        kind = _choice(Kind, "kind", _required(record, "kind"))
        outcome = _choice(Outcome, "outcome", _field(record, "outcome") or "none")
        ts = parse_time(record.get("ts"))
        self.dialogue.moments.append(
            Moment(
                id=_required(record, "id"),
                session=self.dialogue.session,
                kind=kind,
                outcome=outcome,
                headline=redact(_required(record, "headline")),
                ts=ts,
                project=self.dialogue.project_name(),
            )
        )
        _check_time(record, ts)


def _check_time(record: Json, ts: str | None) -> None:
    if ts is None and record.get("ts"):
        raise BadRecordError(
            '"ts" is unreadable or ambiguous and was left out; write it as 2026-01-31T09:30:00Z'
        )


def _tidy(record: Json) -> Json:
    return {key.strip().lower(): value for key, value in record.items()}


def _field(record: Json, key: str) -> str:
    value = record.get(key)
    if isinstance(value, dict | list):
        raise BadRecordError(f'"{key}" must be a string')
    return "" if value is None else clean(str(value)).strip()


def _required(record: Json, key: str) -> str:
    if not (value := _field(record, key)):
        raise BadRecordError(f'"{key}" is missing')
    return value


def _choice(choices: type[_Choice], key: str, value: str) -> _Choice:
    try:
        return choices(value.lower().replace("-", "_").replace(" ", "_"))
    except ValueError:
        raise BadRecordError(f'"{key}" must be one of {", ".join(choices)}') from None
