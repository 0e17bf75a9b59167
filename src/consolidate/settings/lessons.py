"""Where lessons are written."""

from consolidate.settings.table import Table


class LessonsSettings(Table):
    pass
