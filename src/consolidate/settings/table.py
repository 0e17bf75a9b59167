"""What all tables of settings share."""

from pydantic import BaseModel, ConfigDict


class Table(BaseModel):
    """A misspelt key is an error, because silently ignoring it would look like success."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)
