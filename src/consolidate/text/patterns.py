"""Regular expressions that are compiled on first use."""

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import compile as lazy
else:

    class lazy:  # noqa: N801 - it stands in for a function
        """Like `re.compile`. A command uses few of the patterns that it imports, and all would slow its start."""

        def __init__(self, pattern, flags=0):
            self.pattern, self._flags = pattern, flags

        def __getattr__(self, name):
            # Kept on the instance, so that later calls go straight to the compiled pattern.
            found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
            return found


__all__ = ["lazy"]
