"""Notes, documents, their upkeep and search."""

from consolidate.settings.table import Table


class MemorySettings(Table):
    pass
