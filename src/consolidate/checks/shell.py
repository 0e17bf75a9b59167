"""Reads a shell command line into the steps that it would run. Nothing is run, and nothing on disk is looked at."""

from __future__ import annotations

import sys

from consolidate.checks import flat_lines
from consolidate.checks.commands import Call, calls_in
from consolidate.checks.paths import absolute
from consolidate.text.programs import SCRIPT_OPTIONS, SHELLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from tree_sitter import Node, Parser

MAX_CHARACTERS = 200_000
"""The rest of a longer command line is not looked at."""
_MAX_DEPTH = 150
_MAX_VALUE = 1000
_MANY_PIPES = 500
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_BRANCHING = ("if_statement", "while_statement", "for_statement", "case_statement", "negated_command")
_ACTING = frozenset(("cd", "pushd", "popd", "set", "eval", *SHELLS, *SCRIPT_OPTIONS))
_QUOTING = frozenset("\"'$`")
_parsers: list[Parser] = []


class Step:
    """One simple command."""

    __slots__ = ("after", "calls", "failure_hidden", "folder", "input", "reads", "writes")

    def __init__(self, folder: str | None, after: list[Step], piped: str) -> None:
        self.calls: list[Call] = []
        """The command, and those that it launches."""
        self.folder = folder
        """Absolute, or relative to where the line started. None if that cannot be known."""
        self.after = after
        """The steps that must have succeeded for this one to run."""
        self.input = piped
        """The text that a here-document, or an `echo` before a pipe, feeds to it."""
        self.reads: list[str] = []
        self.writes: list[str] = []
        self.failure_hidden = False
        """True if the line succeeds although this step fails, as before `|| true`."""


def steps_of(text: str) -> list[Step]:
    reader = _Reader()
    reader.script(text, [])
    return reader.steps


def parser() -> Parser:
    if not _parsers:
        from tree_sitter import Language, Parser

        _parsers.append(Parser(Language(_grammar().language())))
    return _parsers[0]


def _takes_long(source: bytes) -> bool:
    """The grammar needs quadratic time for one long pipeline, and no signal could interrupt it."""
    rounds = iter(range(2000))
    try:
        parser().parse(
            lambda at, _: source[at : at + 4096], progress_callback=lambda *_: next(rounds, None) is None
        )
    except ValueError:
        parser().reset()
        return True
    return False


def _grammar() -> ModuleType:
    """Load the grammar without its package, whose imports take longer than all the rest of a hook call."""
    from importlib.machinery import PathFinder

    package = PathFinder.find_spec("tree_sitter_bash", sys.path)
    spec = package and PathFinder.find_spec("_binding", package.submodule_search_locations or [])
    if spec and spec.loader and (module := spec.loader.create_module(spec)):
        spec.loader.exec_module(module)
        return module
    import tree_sitter_bash

    return tree_sitter_bash


class _Reader:
    """Each method takes the steps that have succeeded before a node, and returns those that have after it."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._folder: str | None = ""
        self._variables: dict[str, str] = {}
        self._exits_on_error = False
        self._piped = ""
        self._depth = 0
        self._characters_left = 4 * MAX_CHARACTERS
        """For the line and the scripts in it together."""

    def script(self, text: str, after: list[Step]) -> list[Step]:
        text = text[:MAX_CHARACTERS]
        self._characters_left -= len(text)
        if self._characters_left < 0 or self._depth > _MAX_DEPTH:
            return after
        self._depth += 1
        if commands := flat_lines.split(text):
            after = self._flat(commands, after)
        else:
            source = text.encode("utf-8", "replace")
            if source.count(b"|") <= _MANY_PIPES or not _takes_long(source):
                after = self._sequence(parser().parse(source).root_node, after)
        self._depth -= 1
        return after

    def _flat(self, commands: list[tuple[str, list[str]]], after: list[Step]) -> list[Step]:
        held = after
        for joint, words in commands:
            before = after if joint == ";" and not self._exits_on_error else held
            step = Step(self._folder, before, output_of(self.steps[-1]) if joint == "|" else "")
            held = self._add(step, calls_in(words))
        return held

    def _visit(self, node: Node, after: list[Step], redirects: tuple[Node, ...] = ()) -> list[Step]:
        if self._depth > _MAX_DEPTH:
            return after
        self._depth += 1
        kind = node.type
        if kind == "command":
            after = self._command(node, after, redirects)
        elif kind == "list":
            after = self._list(node, after, redirects)
        elif kind == "pipeline":
            after = self._pipeline(node, after, redirects)
        elif kind == "redirected_statement":
            after = self._redirected(node, after, redirects)
        elif kind in _REDIRECTS or redirects:
            self._command(None, after, redirects or (node,))
            after = self._visit(node, after) if redirects else after
        elif kind == "variable_assignment":
            name, _, value = self._word(node, after).partition("=")
            self._variables[name] = value[:_MAX_VALUE]
        elif kind in _SUBSHELLS:
            folder, exits = self._folder, self._exits_on_error
            after = self._sequence(node, after)
            self._folder, self._exits_on_error = folder, exits
        elif kind in _BRANCHING:
            self._branching(node, after)
        else:
            after = self._sequence(node, after)
        self._depth -= 1
        return after

    def _sequence(self, node: Node, after: list[Step]) -> list[Step]:
        last = after
        for child in node.named_children:
            last = self._visit(child, last if self._exits_on_error else after)
        return last

    def _branching(self, node: Node, after: list[Step]) -> None:
        """The body of an `if` runs after its condition has succeeded, and an `else` does not."""
        held = last = after
        for child in node.children:
            if child.type == "then":
                held = last
            elif child.is_named:
                last = self._visit(child, after if child.type.endswith("_clause") else held)

    def _list(self, node: Node, after: list[Step], redirects: tuple[Node, ...]) -> list[Step]:
        # A chain leans left, so it is unwound here, and its length is no depth.
        links = []
        while node.type == "list":
            # Comments, and whatever the grammar could not place, stand between the two sides as well.
            node, *between, right = node.children
            links.append(("||" if any(each.type == "||" for each in between) else "&&", right))
        first, held = len(self.steps), self._visit(node, after)
        while links:
            joint, right = links.pop()
            held = self._link(joint, right, first, after, held, () if links else redirects)
        return held

    def _link(
        self,
        joint: str,
        right: Node,
        first: int,
        before: list[Step],
        held: list[Step],
        redirects: tuple[Node, ...],
    ) -> list[Step]:
        if joint == "&&":
            return self._visit(right, held, redirects)
        left = self.steps[first:]
        self._visit(right, before, redirects)
        if self.steps[-1:] and self.steps[-1].calls[:1] and self.steps[-1].calls[0].program == "exit":
            return held
        for step in left:
            step.failure_hidden = True
        return before

    def _pipeline(self, node: Node, after: list[Step], redirects: tuple[Node, ...]) -> list[Step]:
        held, parts = after, node.named_children
        for part in parts:
            held = self._visit(part, held, redirects if part is parts[-1] else ())
            self._piped = output_of(self.steps[-1]) if self.steps else ""
        self._piped = ""
        return held

    def _redirected(self, node: Node, after: list[Step], outer: tuple[Node, ...]) -> list[Step]:
        """The grammar hangs a redirection on a whole chain, and the rest of a line on its here-document."""
        body, first = node.child_by_field_name("body"), len(self.steps)
        own = tuple(child for child in node.named_children if child.type in _REDIRECTS)
        held = self._visit(body, after, own + outer) if body else self._command(None, after, own + outer)
        for redirect in own:
            if redirect.type != "heredoc_redirect":
                continue
            for child in redirect.named_children:
                if child.type == "pipeline":
                    self._piped = output_of(self.steps[-1]) if self.steps else ""
                    held = self._visit(child, held)
            if (right := redirect.child_by_field_name("right")) and (joint := right.prev_sibling):
                held = self._link(joint.type, right, first, after, held, ())
        return held

    def _command(self, node: Node | None, after: list[Step], redirects: tuple[Node, ...]) -> list[Step]:
        step, words, assignments = Step(self._folder, after, self._piped), [], []
        self._piped = ""
        for child in (*node.named_children, *redirects) if node else redirects:
            kind = child.type
            if kind in _REDIRECTS:
                words += self._redirect(child, step)
            elif kind == "variable_assignment":
                assignments.append(self._word(child, after))
            elif kind == "command_name" and child.children[0].type == "simple_expansion":
                words += self._word(child, after).split()
            else:
                words.append(self._word(child, after))
        return self._add(step, calls_in(words, tuple(assignments)))

    def _add(self, step: Step, calls: list[Call]) -> list[Step]:
        step.calls = calls
        self.steps.append(step)
        if not calls:
            return step.after
        held, last = [*step.after[-50:], step], calls[-1]
        return self._act(step, held) if last.program in _ACTING or "-C" in last.words else held

    def _act(self, step: Step, held: list[Step]) -> list[Step]:
        """Follow a command that changes the shell, or that starts another."""
        call = step.calls[-1]
        program, operands = call.program, call.operands
        if program in ("cd", "pushd"):
            self._folder = absolute(self._folder, operands[0] if operands else "~")
        elif program == "popd":
            self._folder = ""
        elif program == "set":
            self._exits_on_error |= call.has("-e") or call.has("errexit")
        elif program == "git":
            # Only a -C before the subcommand names a folder.
            leading = call.words[: call.places[0]] if call.places else []
            for option, value in zip(leading, leading[1:], strict=False):  # noqa: RUF007 - spares an import
                step.folder = absolute(step.folder, value) if option == "-C" else step.folder
        elif program == "eval":
            return self.script(" ".join(call.words[1:]), step.after)
        elif script := _script_of(call, step):
            folder, exits = self._folder, self._exits_on_error
            self._exits_on_error = program in SHELLS and call.has("-e")
            held = self.script(script, step.after)
            self._folder, self._exits_on_error = folder, exits
        return held

    def _redirect(self, node: Node, step: Step) -> list[str]:
        """Note a redirection on its step, and return the arguments that follow it."""
        words, operator = [], ""
        for child in node.children:
            kind = child.type
            if not child.is_named:
                operator = operator or kind
            elif kind == "file_redirect":
                words += self._redirect(child, step)
            elif kind == "heredoc_body":
                self._sequence(child, step.after)
                step.input = _text(child)
            elif kind in ("word", "string", "raw_string", "concatenation", "number") or "expansion" in kind:
                words.append(self._word(child, step.after))
            elif kind.endswith("substitution"):
                self._visit(child, step.after)
        if node.type == "heredoc_redirect" or not words:
            return words
        if operator == "<<<":
            step.input = words[0]
        elif operator == "<":
            step.reads.append(words[0])
        elif words[0] != "/dev/null" and not (operator.endswith("&") and words[0].isdigit()):
            step.writes.append(words[0])
        return words[1:]

    def _word(self, node: Node, after: list[Step]) -> str:
        """Return a word without its quoting. What only running could tell stays as it is written."""
        kind, text = node.type, _text(node)
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return text[2:-1].replace("\\n", "\n").replace("\\'", "'")
        if kind in ("simple_expansion", "expansion"):
            return self._variables.get(name := text.strip("${}"), "~" if name == "HOME" else text)
        if kind in _SUBSHELLS:
            self._visit(node, after)
            return text
        if _QUOTING.isdisjoint(text):
            return _unescaped(text, None)
        if kind == "string":
            return self._string(node, after)
        if kind == "string_content" or not node.child_count or self._depth > _MAX_DEPTH:
            return _unescaped(text, None)
        return "".join(self._word(child, after) for child in node.children)

    def _string(self, node: Node, after: list[Step]) -> str:
        source, at, parts = node.text or b"", 1, []
        self._depth += 1
        for child in node.named_children:
            if child.type != "string_content":
                # The grammar gives white space before an expansion to the expansion.
                start = child.end_byte - node.start_byte - len((child.text or b"").lstrip())
                parts += [_unescaped(source[at:start].decode(), '"\\$`'), self._word(child, after).lstrip()]
                at = child.end_byte - node.start_byte
        self._depth -= 1
        return "".join([*parts, _unescaped(source[at:-1].decode(errors="replace"), '"\\$`')])


def _script_of(call: Call, step: Step) -> str:
    """Return the command line that a call hands to another shell."""
    if call.program in SHELLS and not call.has("-n"):
        return call.operands[0] if call.operands and call.has("-c") else step.input
    options = SCRIPT_OPTIONS.get(call.program, "").split()
    start = next((at + 1 for at, word in enumerate(call.words) if word.lower() in options), len(call.words))
    return " ".join(call.words[start:])


def output_of(step: Step) -> str:
    """Return what a step prints, where its own words say so."""
    if step.calls and step.calls[-1].program in ("echo", "printf"):
        return " ".join(step.calls[-1].operands)
    return step.input if not step.calls or step.calls[-1].program in ("cat", "tee") else ""


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _unescaped(text: str, special: str | None) -> str:
    """Drop each backslash that escapes one of `special`, or with None any character."""
    if "\\" not in text:
        return text
    parts, at = [], 0
    while (found := text.find("\\", at)) >= 0:
        escaped = text[found + 1 : found + 2]
        kept = escaped if special is None or escaped in special else "\\" + escaped
        parts += [text[at:found], "" if escaped == "\n" else kept]
        at = found + 2
    return "".join([*parts, text[at:]])
