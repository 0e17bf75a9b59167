"""What there is to read."""

import os

from consolidate.agents.context import Context
from consolidate.agents.moment_extractor import locations, reading_scope
from consolidate.service.replies import Reply
from consolidate.sources.discovery import fingerprint
from consolidate.store import transcripts


def list_sources(context: Context) -> list[Reply]:
    """Describe each place where a run looks, without opening a transcript."""
    read = transcripts.fingerprints(context.store, reading_scope(context))
    return [
        {
            "tool": location.tool,
            "folder": str(location.folder),
            "exists": os.path.exists(location.folder),  # noqa: PTH110 (Path.exists raises without permission)
            "files": len(location.files),
            "unread": sum(
                read.get(transcripts.file_id(file)) != fingerprint(file) for file in location.files
            ),
        }
        for location in locations(context)
    ]
