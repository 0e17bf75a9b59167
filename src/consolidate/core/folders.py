"""Where the files that belong to memory are kept."""

import os
from dataclasses import dataclass
from pathlib import Path

from consolidate.settings import MemorySettings
from consolidate.text.file_names import file_stem


@dataclass(frozen=True)
class Folders:
    store: Path
    settings: MemorySettings

    @property
    def corrections(self) -> Path:
        return self._placed(self.settings.corrections)

    def corrections_of(self, project: str) -> Path:
        return self.corrections / file_stem(project)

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
