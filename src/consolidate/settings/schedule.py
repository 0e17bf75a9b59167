"""Working in the background."""

from consolidate.settings.table import Table


class ScheduleSettings(Table):
    pass
