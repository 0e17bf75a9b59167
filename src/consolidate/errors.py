"""Every error meant for a person to read. A message names the cause and the remedy.

ConsolidateError
    UsageError        the request itself is wrong (exit 2)
    SettingsError     config.toml or an environment variable
    StoreError        the store is damaged, newer or out of reach
    NotFoundError     no such candidate, lesson or issue
    SourceError       a file that cannot be read
    TargetError       a file that cannot be written safely
    ModelError        an embedder or a chat model failed
    DeferredError     the work must wait, and nothing has failed
"""


class ConsolidateError(Exception):
    """The root of all errors that this package raises on purpose."""


class UsageError(ConsolidateError):
    """The request cannot be carried out as given."""


class SettingsError(ConsolidateError):
    """A setting is unknown or has a bad value."""


class StoreError(ConsolidateError):
    """The store cannot be used, and was left as it is."""


class NotFoundError(ConsolidateError):
    """An id names nothing in the store."""


class SourceError(ConsolidateError):
    """A transcript or document cannot be read."""


class TargetError(ConsolidateError):
    """A file cannot be written without risk to what it holds."""


class ModelError(ConsolidateError):
    """An embedder or a chat model gave no usable answer."""


class DeferredError(ConsolidateError):
    """An item cannot be done now. It goes back to the queue without counting as a failure."""


class GiveUpError(ConsolidateError):
    """Trying the item again would not help, so its issue is blocked at once."""
