"""Makes turns from what a reader finds. Cleaning, redaction and identity happen here, for every format."""

import os
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from consolidate.records.turns import Distance, Omission, Project, Turn, UnmaskedTurn, UntypedPart, Via
from consolidate.sources.cleaning import clean
from consolidate.sources.conduct import Conduct
from consolidate.sources.injected import INTERRUPT_MARKER, Message, pasted_spans, take_apart
from consolidate.sources.projects import project_of
from consolidate.system.redaction import redact
from consolidate.text.digests import digest

if TYPE_CHECKING:
    from consolidate.records.moments import Moment

AGENT_SAID_CHARS = 600
# Far more than any key or token, so that none is cut in two before it is found.
_LONGEST_SECRET_CHARS = 16_000
_KEY_LENGTH = 16
_MAX_COUNT = 1 << 53


def without_spacing(text: str) -> str:
    """What stays the same when an export or a prompt history lays a message out in its own way."""
    return "".join(unicodedata.normalize("NFC", text).split())


def _tail(text: str) -> str:
    """Keep enough of a long text to find every secret that reaches into its last part."""
    text = text[-_LONGEST_SECRET_CHARS:]
    if "PRIVATE KEY" in text:  # The one kind of secret that spans lines.
        return text
    return text[text.rfind("\n", 0, max(0, len(text) - AGENT_SAID_CHARS - 100)) + 1 :]


@dataclass(slots=True)
class OpenTurn:
    """A turn whose reply may still be growing."""

    project: str
    session: str
    turn: int
    ts: str | None
    via: Via
    distance: int
    key: str = ""
    aliases: tuple[str, ...] = ()
    text: str = ""
    agent_said: str = ""
    untyped: tuple[UntypedPart, ...] = ()
    unmasked: UnmaskedTurn | None = None
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0

    def finish(self, tool: str) -> Turn:
        return Turn(
            key=self.key,
            aliases=self.aliases,
            project=self.project,
            session=self.session,
            turn=self.turn,
            ts=self.ts,
            text=self.text,
            agent_said=self.agent_said and redact(clean(self.agent_said))[-AGENT_SAID_CHARS:].strip(),
            via=self.via,
            tool=tool,
            distance=int(self.distance),
            untyped=self.untyped,
            unmasked=self.unmasked,
            model=self.model,
            input_tokens=min(self.input_tokens, _MAX_COUNT) or None,
            output_tokens=min(self.output_tokens, _MAX_COUNT) or None,
        )


@dataclass(slots=True)
class _Thread:
    """Where one session stands."""

    said: str = ""
    interrupted: bool = False
    last: OpenTurn | None = None
    replies: dict[object, tuple[int, int]] = field(default_factory=dict)


class ReadOptions(NamedTuple):
    """What a reading is to give."""

    project: Project | None = None
    """Takes the place of the projects that the file names."""
    headless: bool = False
    """Whether runs that a program started count. A script repeats its prompt in every session."""
    left_out: bool = False
    """Whether the messages that nobody typed come back too."""
    replies: bool = True
    """Whether turns get the agent's words, which are as costly to mask as the person's."""
    actions: Literal["stored", "whole"] | None = None
    """Whether the agent's actions come back too: as they are stored, or uncut and with what each edit added."""


class Dialogue:
    """Collects one file's turns. A reader sets `session` and `project`, then reports events in order."""

    def __init__(self, session: str, project: Project, options: ReadOptions) -> None:
        self.options = options
        self.session = session
        self.project = project
        self.folder = ""
        """Where the session started, as the transcript writes it."""
        self.conduct = Conduct(self, whole=options.actions == "whole") if options.actions else None
        self.distance = Distance.ORIGINAL
        self.turns: list[OpenTurn] = []
        self.left_out: list[tuple[OpenTurn, Omission]] = []
        self.moments: list[Moment] = []
        self.projects: dict[str, Project] = {}
        self.skipped: list[tuple[int | None, str]] = []
        """Each note, with its line if the file has lines."""
        self.counts: Counter[str] = Counter()
        """The turns so far in each session."""
        self.marks: list[str] = []
        """A digest of each turn's session and wording, from which repeats are numbered."""
        self._repeats: Counter[str] = Counter()
        self._checkouts: set[tuple[str, str, str]] = set()
        self._left_out_repeats: Counter[str] = Counter()
        self._threads: dict[str, _Thread] = {}
        self._folders: dict[str, Project] = {}
        self._keys: set[tuple[str, str]] = set()

    def resume(self, counts: dict[str, int], marks: list[str]) -> None:
        self.counts, self.marks, self._repeats = Counter(counts), list(marks), Counter(marks)

    def work_in(self, folder: str, remote: str | None = None) -> None:
        """Set the project from a folder as the transcript writes it.

        A recorded `remote` is what still ties a deleted worktree to its repository.
        """
        if folder not in self._folders:
            project = project_of(clean(folder))
            if remote and not os.path.isdir(clean(folder)):  # noqa: PTH112 (Path.is_dir raises on a foreign name)
                project = replace(project, aliases=_with(project.aliases, remote))
            self._folders[folder] = project
        self.folder, self.project = folder, self._folders[folder]

    def work_on(self, branch: str, commit: str = "") -> None:
        """Report a branch and a commit that the transcript recorded in the current folder."""
        if self.conduct:
            self.conduct.branch = branch
        seen = (self.project.name, branch, commit)
        if self.options.project is None and seen not in self._checkouts:
            self._checkouts.add(seen)
            project = self.projects[self.project_name()]
            self.projects[project.name] = replace(
                project, branches=_with(project.branches, branch), commits=_with(project.commits, commit)
            )

    def project_name(self) -> str:
        project = self.options.project or self.project
        name = clean(project.name)
        if name not in self.projects:
            self.projects[name] = project if name == project.name else Project(name=name)
        return name

    def person(
        self,
        text: str | list[str],
        *,
        ts: str | None = None,
        identity: str | None = None,
        via: Via = Via.PROMPT,
        turn: int | None = None,
        asked: str = "",
        pastes: tuple[str, ...] = (),
        reason: Omission | None = None,
    ) -> str | None:
        """Report a message in the person's role, or its parts. Return its key if they typed some of it.

        `identity` is what all copies of this utterance share besides their text, such as an id and a
        time. Without one, an utterance is known by its session, its wording and how often that came before.
        `pastes` and `reason` are what the format says was pasted, and why nobody typed the message.
        """
        thread, parts = self._thread(), [text] if isinstance(text, str) else text
        if any(part.lstrip().startswith(INTERRUPT_MARKER) for part in parts):
            thread.interrupted = True
        if reason is Omission.HEADLESS and self.options.headless:
            reason = None
        elif reason is Omission.HEADLESS and self.conduct:
            self.conduct.scripted.add(self.session)
        if reason and not self.options.left_out:
            return None
        message = take_apart(list(map(clean, parts)), headless=self.options.headless)
        reason = message.reason or reason
        if not message.whole or (reason and not self.options.left_out):
            return None
        session = clean(self.session)
        opened = OpenTurn(
            project=self.project_name(),
            session=session,
            turn=self.counts[session] if turn is None else turn,
            ts=ts,
            via=Via.INTERRUPT if thread.interrupted and via is Via.PROMPT else via,
            distance=self.distance,
        )
        if reason:
            mark = _fill(opened, Message(message.whole, message.whole), identity, self._left_out_repeats)
            self._left_out_repeats[mark] += 1
            self.left_out.append((opened, reason))
            return None
        if pastes:
            message = message._replace(pastes=tuple(clean(paste).strip() for paste in pastes))
        mark = _fill(opened, message, identity, self._repeats)
        if (session, opened.key) in self._keys:
            return None
        self._keys.add((session, opened.key))
        opened.agent_said = _tail(asked or thread.said) if self.options.replies else ""
        self.turns.append(opened)
        self.marks.append(mark)
        self._repeats[mark] += 1
        self.counts[session] += 1
        self._threads[self.session] = _Thread(last=opened)
        return opened.key

    def agent(self, text: str) -> None:
        """Report the agent's words. The last that it said goes with the next turn."""
        if text := text.strip():
            self._thread().said = text

    def interrupt(self) -> None:
        self._thread().interrupted = True

    def model(self, name: str) -> None:
        """Report the model that answers the last turn."""
        if name and (turn := self._thread().last) and turn.model is None:
            turn.model = clean(name)[:200]

    def usage(self, input_tokens: int, output_tokens: int, *, reply: object = None) -> None:
        """Add tokens to the last turn. Reports with the same `reply` count once, at their largest."""
        thread = self._threads.get(self.session)
        if thread is None or (turn := thread.last) is None:
            return
        counted_in = counted_out = 0
        if reply in thread.replies:
            counted_in, counted_out = thread.replies[reply]
            input_tokens, output_tokens = max(input_tokens, counted_in), max(output_tokens, counted_out)
        if reply:
            thread.replies[reply] = (input_tokens, output_tokens)
        turn.input_tokens += input_tokens - counted_in
        turn.output_tokens += output_tokens - counted_out

    def skip(self, line: int, cause: str) -> None:
        self.skipped.append((line, f"line {line}: {cause}"))

    def _thread(self) -> _Thread:
        return self._threads.get(self.session) or self._threads.setdefault(self.session, _Thread())


def _fill(opened: OpenTurn, message: Message, identity: str | None, repeats: Counter[str]) -> str:
    """Give a turn its text and its keys, and return its mark: the digest of its session and wording."""
    text = opened.text = redact(message.typed)
    whole = text if message.whole == message.typed else redact(message.whole)
    mark = digest(opened.session, without_spacing(text))

    def keys(*wordings: str) -> list[str]:
        marks = [mark if each is text else digest(opened.session, without_spacing(each)) for each in wordings]
        by_identity = [digest(identity, wordings[-1], length=_KEY_LENGTH)] if identity else []
        return by_identity + [digest(each, str(repeats[mark]), length=_KEY_LENGTH) for each in marks]

    opened.key, *aliases = keys(text) if whole == text else keys(text, whole)
    opened.aliases = tuple(aliases)
    if whole != message.whole:
        opened.unmasked = UnmaskedTurn(message.whole, tuple(keys(message.whole)))
    if message.pastes:
        opened.untyped = tuple(pasted_spans(text, Message(whole, text, tuple(map(redact, message.pastes)))))
    return mark


def _with(known: tuple[str, ...], new: str) -> tuple[str, ...]:
    return (*known, clean(new)) if new and new not in known else known
