"""Telling which of this store's projects another store means, without a path.

A project is known by its marks: its ids, its remotes, its first commit, and a digest of its folder.
"""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from consolidate.core import views
from consolidate.core.context import Context
from consolidate.projects.exclusion import is_excluded
from consolidate.projects.merge import rename, render_views
from consolidate.records.turns import Project
from consolidate.sources import layouts
from consolidate.sources.admission import Tombstones
from consolidate.sources.projects import project_of, repository_at
from consolidate.store import checkouts, merging, projects, tombstones
from consolidate.store.database import Store
from consolidate.store.travel import outbox, state
from consolidate.system import git
from consolidate.text.digests import digest
from consolidate.text.paths import in_home
from consolidate.text.repositories import is_remote

EXCLUDED, FORGOTTEN = "excluded", "forgotten"


@dataclass(frozen=True)
class Identity:
    id: str
    name: str
    """The last part of its folder, or the whole of a bare name."""
    marks: frozenset[str]

    def of(self, kind: str) -> set[str]:
        return {each.removeprefix(f"{kind}:") for each in self.marks if each.startswith(f"{kind}:")}

    @property
    def telling(self) -> list[str]:
        """The marks that no other project can have. Copies of a template share a commit, and folders are reused."""
        kinds = ("id:", "remote:") if self.of("remote") or self.of("commit") else ("id:", "folder:", "name:")
        return sorted(each for each in self.marks if each.startswith(kinds))

    def likeness(self, other: "Identity") -> tuple[bool, ...]:
        """Return the reasons for taking the two for one project, the strongest first."""
        kinds = ("id", "remote", "commit", "folder", "name")
        same = {kind: bool(self.of(kind) & other.of(kind)) for kind in kinds}
        differs = {kind: bool(self.of(kind) and other.of(kind)) and not same[kind] for kind in kinds}
        return (
            same["id"],
            same["remote"],
            same["commit"] and self.name == other.name and not differs["remote"],
            (same["folder"] or same["name"]) and not (differs["remote"] or differs["commit"]),
        )


def identities(store: Store, home: Path) -> dict[str, Identity]:
    """Return the identity of each project, by its name in the store."""
    learned, roots, clones = state.marks(store), projects.roots(store), checkouts.by_root(store).values()
    found = {}
    for name, own_id in projects.ids(store).items():
        marks = {each for each in learned[name] if not each.startswith(state.STAND_IN)} | {f"id:{own_id}"}
        marks |= {
            f"commit:{each.first_commit}" for each in clones if each.project == name and each.first_commit
        }
        marks |= {f"remote:{each}" for each in projects.aliases_of(store, name) if _is_remote(each, name)}
        if state.STAND_IN + name in learned[name]:
            found[name] = Identity(own_id, _last_part(name.partition(" (elsewhere")[0]), frozenset(marks))
        elif name in roots:
            found[name] = Identity(own_id, _last_part(name), frozenset({*marks, *_folder_marks(name, home)}))
        else:
            found[name] = Identity(own_id, name, frozenset({*marks, f"name:{digest(name)}"}))
    return found


class Directory:
    """This store's projects, looked up by what another store says of its own."""

    def __init__(self, context: Context) -> None:
        self._context, self._store = context, context.store
        self.known = identities(context.store, context.home)
        self._forgotten = Tombstones(tombstones.find(context.store))

    def find(self, identity: Identity) -> str | None:
        return _likest(identity, self.known)

    def is_excluded(self, project: str) -> bool:
        if project in state.stand_ins(self._store) and self._is_in_excluded_folder(self.known[project]):
            return True
        return is_excluded(self._context, Project(name=project, root=project))

    def refusal(self, identity: Identity, original: Project | None = None) -> str | None:
        """Say why another store's project is left out, if it is. `original` is the project as a backup has it."""
        if project := self.find(identity):
            return EXCLUDED if self.is_excluded(project) else None
        named = original or Project(name=f"/{identity.name}", aliases=tuple(identity.of("remote")))
        if self._forgotten.has("mark", *identity.telling) or self._forgotten.has(
            "project", named.name, *named.aliases
        ):
            return FORGOTTEN
        excluded = is_excluded(self._context, named) or self._is_in_excluded_folder(identity)
        return EXCLUDED if excluded else None

    def admit(self, identity: Identity, original: Project | None = None) -> str:
        """Return the name here of another store's project, and add it if it is new."""
        store, name = self._store, self.find(identity)
        if name and identity.marks <= self.known[name].marks:
            return name
        with store.transaction():
            name = name or self._add(identity, original)
            state.add_marks(store, name, identity.marks)
            # The other store has merged projects that are still apart here.
            for other in state.stand_ins(store).intersection(self.known) - {name}:
                if identity.of("id") & self.known[other].of("id"):
                    with outbox.renaming(store, other, name):
                        merging.absorb(store, other, name, None)
                    merging.refresh(store, name)
        self.refresh()
        return name

    def refresh(self) -> None:
        self.known = identities(self._store, self._context.home)

    def describe(self, project: str) -> Identity:
        """Return a project's identity for others. Its id is remembered, because a local one may be replaced."""
        state.add_marks(self._store, project, [f"id:{self.known[project].id}"])
        return self.known[project]

    def _add(self, identity: Identity, original: Project | None) -> str:
        store, remotes = self._store, tuple(sorted(identity.of("remote")))
        if identity.of("name") and not identity.of("folder"):
            original = original or Project(name=identity.name)
        if original and projects.find(store, original) is None:
            name = projects.register(store, original)
        else:
            name = remotes[0] if remotes else f"{identity.name} (elsewhere, {digest(identity.id, length=6)})"
            name = projects.register(store, Project(name=name, aliases=remotes))
            state.add_marks(store, name, [state.STAND_IN + name])
        projects.set_id(store, name, identity.id)
        return name

    def _is_in_excluded_folder(self, identity: Identity) -> bool:
        """For a project that has no folder here, its place on the other machine counts."""
        named = {mark for each in self._excluded_folders.values() for mark in each.of("folder")}
        return bool(named & identity.of("within") or _likest(identity, self._excluded_folders))

    @cached_property
    def _excluded_folders(self) -> dict[str, Identity]:
        """An excluded project is not in the store, so it is recognised from its folder."""
        home = self._context.home
        paths = (
            in_home(pattern.removesuffix("/*"), home) for pattern in self._context.settings.sources.exclude
        )
        return {str(path): _of_folder(project_of(path), home) for path in paths if path.is_absolute()}


def settle_stand_ins(context: Context) -> None:
    """Give each project that was known only from other machines its folder, once that has been seen here."""
    store = context.store
    stand_ins = state.stand_ins(store)
    if not stand_ins:
        return
    known = identities(store, context.home)
    folders = {name: known[name] for name in projects.roots(store) if name in known.keys() - stand_ins}
    here = project_of(context.project_folder or context.cwd)
    if projects.find(store, here) in (None, *stand_ins):
        folders[here.name] = _of_folder(here, context.home)
    # A clone's transcripts are filed under the stand-in that has its remote.
    for clone in checkouts.by_root(store).values():
        if clone.project in stand_ins and os.path.isdir(clone.root):  # noqa: PTH112 (never raises)
            folders[clone.root] = known[clone.project]
    for name in sorted(stand_ins):
        if root := _likest(known[name], folders):
            with store.transaction():
                if name in projects.names(store):
                    own_id = projects.ids(store).get(root)
                    with outbox.renaming(store, name, root):
                        rename(context, name, root)
                    projects.add_aliases(store, root, [root])
                    state.add_marks(store, root, [f"id:{each}" for each in (own_id, known[name].id) if each])
                    views.render(store, render_views)


def everywhere(context: Context) -> Context:
    return replace(context, project_folder=None, project_name=None)


def _likest(identity: Identity, among: dict[str, Identity]) -> str | None:
    scored = ((identity.likeness(other), identity.name == other.name, name) for name, other in among.items())
    likeness, _, name = max(scored, default=((), False, ""))
    return name if any(likeness) else None


def _of_folder(project: Project, home: Path) -> Identity:
    marks = {
        _folder_mark(project.name, home),
        *(f"remote:{each}" for each in project.aliases if is_remote(each)),
    }
    if repository_at(project.root) and len(marks) == 1 and (commit := git.first_commit(Path(project.name))):
        marks |= {f"commit:{commit}", f"id:{digest(f'commit {commit}', length=16)}"}
    return Identity("", _last_part(project.name), frozenset(marks))


def _folder_marks(folder: str, home: Path) -> list[str]:
    above = (_folder_mark(str(parent), home) for parent in Path(folder).parents)
    return [_folder_mark(folder, home), *(each.replace("folder:", "within:") for each in above)]


def _folder_mark(folder: str, home: Path) -> str:
    """The home folder is left out, since it differs between systems."""
    path = Path(folder)
    return f"folder:{digest(path.relative_to(home).as_posix() if path.is_relative_to(home) else folder)}"


def _is_remote(alias: str, project: str) -> bool:
    """A bare name from a log can look like one."""
    return alias != project and is_remote(alias)


def _last_part(name: str) -> str:
    return next(reversed(layouts.parts(name)), name)
