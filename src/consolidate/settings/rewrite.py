"""Bringing rules to prompts."""

from consolidate.settings.table import Table


class RewriteSettings(Table):
    pass
