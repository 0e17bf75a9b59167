"""What all records share."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """An immutable value. Validators are built on first use, so that importing stays quick."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
