"""Which transcripts are read."""

from typing import Annotated

from pydantic import BeforeValidator, StringConstraints

from consolidate.settings.table import Table

_Entry = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")]
_Entries = Annotated[
    tuple[_Entry, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class SourcesSettings(Table):
    exclude: _Entries = ()
    """Projects whose turns are never stored: folders, names, remotes, or patterns with `*`."""
    also: _Entries = ()
    """Files and folders to read besides the discovered ones."""
    headless: bool = False
    """Also read runs that a program started. Some graphical front ends count as one."""
