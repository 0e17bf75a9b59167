"""What all records share.

They are msgspec's structs because pydantic takes longer to import than `status` takes to run.
"""

import json
from collections.abc import Collection, Mapping
from typing import Any, Self, dataclass_transform

import msgspec


class _KeywordOnly(msgspec.StructMeta):
    """A struct's subclasses inherit all of its options but this one."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **options: Any) -> Any:
        return super().__new__(cls, name, bases, body, kw_only=True, **options)


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(msgspec.field,))
class Record(msgspec.Struct, metaclass=_KeywordOnly, frozen=True, forbid_unknown_fields=True):
    """An immutable value. `from_dict` and `from_json` check and convert what they are given, and raise `ValueError`."""

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        # Not strict, since SQLite gives a boolean as a number, and the environment gives all as text.
        return msgspec.convert(fields, cls, strict=False, dec_hook=construct)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        return msgspec.json.decode(text, type=cls, strict=False, dec_hook=construct)

    def replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def to_dict(self, *, only: Collection[str] = (), without: Collection[str] = ()) -> dict[str, Any]:
        """Return the fields as JSON would give them back."""
        # msgspec's own JSON cannot hold half of a character, and a prompt is passed on as it came.
        fields: dict[str, Any] = json.loads(json.dumps(msgspec.to_builtins(self._chosen(only, without))))
        return fields

    def to_json(self, *, only: Collection[str] = (), without: Collection[str] = ()) -> str:
        return msgspec.json.encode(self._chosen(only, without)).decode()

    def _chosen(self, only: Collection[str], without: Collection[str]) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in self.__struct_fields__
            if name not in without and (not only or name in only)
        }

    def to_short_json(self) -> str:
        """Leave out the defaults of a record that is declared with `omit_defaults`."""
        return msgspec.json.encode(self).decode()

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, handler: Any) -> Any:
        """Describe `to_dict`, for the OpenAPI document."""
        from pydantic_core.core_schema import typed_dict_field, typed_dict_schema, with_default_schema

        fields = {}
        for each in msgspec.structs.fields(cls):
            schema = handler.generate_schema(each.type)
            if each.default is not msgspec.NODEFAULT:
                schema = with_default_schema(schema, default=each.default)
            fields[each.name] = typed_dict_field(schema, required=each.required)
        return typed_dict_schema(fields, ref=cls.__name__)


def construct(kind: type, value: object) -> object:
    """Make what msgspec has no rule for, such as a path."""
    return kind(value)
