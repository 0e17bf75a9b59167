"""Where lessons are written."""

from consolidate.records.lessons import TargetName
from consolidate.settings.table import Table


class LessonsSettings(Table):
    targets: tuple[TargetName, ...] = ()
    """The files that a new lesson goes to. With none, it goes to the one that the person's tools load."""
