"""Where each kind of data is saved."""

from pathlib import Path

from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.workspace import project_here
from consolidate.rewrite.rulebook import rules_folder
from consolidate.settings import FILE_NAME as SETTINGS_FILE
from consolidate.store import database


def store_paths(context: Context) -> dict[str, Path | None]:
    """Name each place, whether or not it exists yet. Those that belong to a project are the current one's."""
    store, project, own = context.store, project_here(context), context.folders
    return {
        "store": store.folder,
        "database": store.folder / database.FILE_NAME,
        "settings": store.folder / SETTINGS_FILE,
        "candidates": store.folder / views.MIRROR,
        "rules": rules_folder(store, project),
        "corrections": own.corrections_of(project),
        "feedback_log": own.feedback_log,
        "query_log": own.query_log,
        "vault": own.vault,
    }
