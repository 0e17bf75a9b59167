"""Where the files that belong to memory are kept."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from consolidate.records.base import digest
from consolidate.settings.memory import MemorySettings


@dataclass(frozen=True)
class Folders:
    store: Path
    settings: MemorySettings

    @property
    def corrections(self) -> Path:
        return self._placed(self.settings.corrections)

    def corrections_of(self, project: str) -> Path:
        # The digest keeps apart two projects whose folders have the same name.
        name = re.sub(r"[^\w.-]+", "-", re.split(r"[\\/]", project)[-1]).strip(".-")[:40]
        return self.corrections / f"{name or 'project'}-{digest(project, length=8)}"

    @property
    def feedback_log(self) -> Path:
        return self._placed(self.settings.logs) / "feedback.jsonl"

    @property
    def query_log(self) -> Path:
        return self._placed(self.settings.logs) / "queries.jsonl"

    @property
    def vault(self) -> Path | None:
        return self._placed(vault) if (vault := self.settings.vault) and vault != Path() else None

    def _placed(self, path: Path) -> Path:
        return Path(os.path.realpath(self.store / os.path.expanduser(path)))  # noqa: PTH111 (never raises)
