"""Drafting rules with the person's own model."""

from consolidate.settings.table import Table


class DraftingSettings(Table):
    pass
