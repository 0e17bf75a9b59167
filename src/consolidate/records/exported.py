"""The base of the records that the Python API exports."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Self

import msgspec

from consolidate.records.base import Record, construct


class Exported(Record):
    """Programs know these as pydantic models, so their arguments are converted and the usual methods are there."""

    def __post_init__(self) -> None:
        for name, kind in _field_types(type(self)).items():
            value = msgspec.convert(getattr(self, name), kind, strict=False, dec_hook=construct)
            msgspec.structs.force_setattr(self, name, value)

    @classmethod
    def model_validate(cls, fields: Mapping[str, Any] | Self) -> Self:
        return fields if isinstance(fields, Exported) else cls(**fields)

    @classmethod
    def model_validate_json(cls, text: str | bytes) -> Self:
        return cls(**msgspec.json.decode(text))

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        from copy import deepcopy

        return (deepcopy(self) if deep else self).replace(**update or {})

    def model_dump(self, **options: Any) -> Any:
        return self._as_model().model_dump(**options)

    def model_dump_json(self, **options: Any) -> Any:
        return self._as_model().model_dump_json(**options)

    def _as_model(self) -> Any:
        from pydantic import create_model

        fields: dict[str, Any] = {
            each.name: (each.type, ... if each.default is msgspec.NODEFAULT else each.default)
            for each in msgspec.structs.fields(self)
        }
        model = create_model(type(self).__name__, **fields)
        return model(**msgspec.to_builtins(self, builtin_types=(bytes,), enc_hook=str))


@cache
def _field_types(record: type[Record]) -> dict[str, Any]:
    return {each.name: each.type for each in msgspec.structs.fields(record)}
