"""Which transcripts are read."""

from consolidate.settings.table import Table


class SourcesSettings(Table):
    pass
