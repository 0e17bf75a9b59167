"""Chooses the rules and facts that a prompt needs. It calls no model and reads no file."""

from __future__ import annotations

import re
from functools import cached_property

from consolidate.hook_files import answers
from consolidate.rewrite.prolog.solver import explain
from consolidate.rewrite.proposal import Addition, Proposal
from consolidate.rewrite.request import Request, is_only_pasted, without_approvals
from consolidate.rewrite.ruleset import FIRES_AT, PLAIN_MATCH, WEIGHTS
from consolidate.rewrite.stance import Stance
from consolidate.text.markers import CONTEXT_MARKER
from consolidate.text.patterns import lazy
from consolidate.text.words import content

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from consolidate.rewrite.prolog.solver import Proof
    from consolidate.rewrite.ruleset import RuleSet

MAX_RULES = 3
MAX_FACTS = 3
MAX_PROMPT = 20_000
"""Characters. Any part of a prompt can override a rule, so one too long to read quickly is left alone."""
MAX_EXAMINED = 40
REPEAT_DIVISOR = PLAIN_MATCH // FIRES_AT
"""A rule that a session has been given is in its context, so it needs this many times the weight."""

OVERRIDDEN = "the prompt says otherwise"
ALREADY_SAID = "the prompt already says it"
KNOWN_TO_HARM = "it is known to harm such a request"
APPROVED = "the prompt gives the approval that it asks for"
AMBIGUOUS = "the facts disagree"

_ASKS_APPROVAL = (
    r"(?i)\b(?:approv|sign.?off|go.ahead|confirm|permission|(?:present|propose|show)\b.* (?:plan|first))"
)
_COMMAND = lazy(r"\s*(?:/[\w:-]+(?:\s|$)|!)")
"""A tool's own command, where added text would become an argument."""


def propose(
    prompt: str,
    rules: RuleSet,
    *,
    project: str = "",
    model: str = "",
    kinds: Iterable[str] = (),
    brought: Collection[str] = (),
    only: Collection[str] | None = None,
) -> Proposal:
    """Propose a rewrite. Raises `RuleError` if a rule cannot be evaluated.

    `kinds` adds to what the classifier finds, `brought` names the rules that the session already has, and
    `only` limits the choice to those rules and no facts.
    """
    proposal = Proposal(prompt)
    if (
        len(prompt) > MAX_PROMPT
        or CONTEXT_MARKER in prompt
        or _COMMAND.match(prompt)
        or answers.parse(prompt)
    ):
        return proposal
    rest = without_approvals(prompt)
    request = Request(rest, kinds=kinds, model=model, project=project)
    proposal.kinds = request.kinds
    if not request.is_chatter:
        chooser = _Chooser(proposal, request, rules, approves=rest != prompt)
        if only is None:
            chooser.add_facts()
        chooser.add_rules(brought, only)
    # Tested last, because it is slow to import.
    if proposal.additions and not kinds and is_only_pasted(prompt):
        return Proposal(prompt)
    return proposal


class _Chooser:
    def __init__(self, proposal: Proposal, request: Request, rules: RuleSet, *, approves: bool) -> None:
        self._proposal = proposal
        self._approves = approves
        self._request = request
        self._rules = rules
        self._solver = rules.solver(request)

    def add_rules(self, brought: Collection[str], only: Collection[str] | None) -> None:
        def discounted(rule: str, weight: int) -> int:
            return weight // REPEAT_DIVISOR if rule in brought else weight

        ranked = sorted(
            (-discounted(rule, ceiling), rule)
            for rule, ceiling in self._rules.ceilings(self._request, only).items()
            if ceiling >= FIRES_AT
        )
        chosen = self._proposal.rules
        for negated, rule in ranked[:MAX_EXAMINED]:
            if -negated < FIRES_AT or (len(chosen) == MAX_RULES and -negated <= chosen[-1].weight):
                break
            weight, proof = self._weigh(rule)
            if (weight := discounted(rule, weight)) < FIRES_AT:
                continue
            head, _, _, origin = self._rules.clauses("rule/3", rule)[0]
            text = _one_line(head[3])
            if reason := self._objection(rule, text):
                self._proposal.withheld[rule] = reason
            elif all(other.text != text for other in chosen):
                version = self._rules.versions[rule]
                chosen.append(Addition(rule, text, self._source(rule, origin), proof, weight, version))
                chosen.sort(key=lambda addition: -addition.weight)
                del chosen[MAX_RULES:]

    def _weigh(self, rule: str) -> tuple[int, list[str]]:
        """Add up the clauses that hold for a rule, each once."""
        total, lines = 0, []
        for name, fixed in WEIGHTS.items():
            for head, body, variables, origin in self._rules.clauses(name, rule):
                if answer := next(self._solver.solve(body, variables, origin), None):
                    total += fixed or head[2]
                    steps = [(depth + 1, goal, place) for depth, goal, place in answer[1]]
                    lines += self._explain([(0, head, origin), *steps])
        return total, lines

    def _objection(self, rule: str, text: str) -> str | None:
        if next(self._solver.solve(("harms", rule)), None):
            return KNOWN_TO_HARM
        if self._approves and re.search(_ASKS_APPROVAL, text):
            return APPROVED
        if self._stance.overrides(Stance(text)):
            return OVERRIDDEN
        said = f" {' '.join(Request(text).stems)} "
        return ALREADY_SAID if said in f" {' '.join(self._request.stems)} " else None

    def add_facts(self) -> None:
        found: dict[tuple[int | None, str], list[tuple[str, str, str, Proof]]] = {}
        for fact in self._rules.facts_named(self._request)[:MAX_EXAMINED]:
            if answer := next(self._solver.solve(("needed", fact, [0], [1], [2]), 3), None):
                (_, _, subject, relation, value), proof = answer
                found.setdefault((self._request.find(subject), relation), []).append(
                    (fact, subject, value, proof)
                )
        for (end, relation), rivals in found.items():
            # Of "api" and "billing api", the longer is what the prompt names.
            longest = max(len(subject.split()) for _, subject, _, _ in rivals)
            rivals = [rival for rival in rivals if len(rival[1].split()) == longest]
            fact, subject, value, proof = rivals[0]
            if len({value for _, _, value, _ in rivals}) > 1:
                self._proposal.withheld.update({rival[0]: AMBIGUOUS for rival in rivals})
            elif self._contradicts(subject, relation, value, end or 0):
                self._proposal.withheld[fact] = OVERRIDDEN
            elif value.lower() in self._request.text.lower():
                self._proposal.withheld[fact] = ALREADY_SAID
            elif len(self._proposal.facts) < MAX_FACTS:
                text = (
                    f'"{subject}" means {value}' if relation == "means" else f"{subject}, {relation}: {value}"
                )
                source = self._source(fact, proof[1][2])
                addition = Addition(fact, _one_line(text), source, self._explain(proof), PLAIN_MATCH)
                self._proposal.facts.append(addition)

    def _contradicts(self, subject: str, relation: str, value: str, end: int) -> bool:
        """Whether the prompt itself says what the subject refers to, or refuses the stored value."""
        text = self._request.text
        if any(phrase <= content(value).keys() - content(subject).keys() for phrase in self._stance.refused):
            return True
        if value.lower() in text.lower():
            return False
        defined = (
            r"\s*(?:repo\w*\s*)?"
            r"(?:\(|=|,? (?:i mean|meaning|which is|that is|i\.e)|is (?:now|in|at)\b|(?:has )?moved)"
        )
        if re.match(defined, text[end:], re.IGNORECASE):
            return True
        if re.search(rf"\b{re.escape(relation)} (?:is|=) (?:now )?(?!what|who)\w", text, re.IGNORECASE):
            return True
        # A name of the form owner/name, with no file extension, is another repository.
        other = (
            r"(?:github|gitlab|bitbucket)\.\w+[/:]|(?<![\w./@-])(?!and/or)[\w-]{2,}/[\w-]{2,}(?![\w/-]|\.\w)"
        )
        return relation == "repository" and re.search(other, text) is not None

    @cached_property
    def _stance(self) -> Stance:
        return Stance(self._request.text)

    def _source(self, id: str, origin: str) -> str:
        stated = self._rules.clauses("source/2", id)
        return str(stated[0][0][2]) if stated else origin

    def _explain(self, proof: Proof) -> list[str]:
        """A proof that passes through a private fact could show its value at any step, so it is cut short."""
        for _, goal, origin in proof:
            if goal[0] == "fact" and len(goal) == 5 and self._rules.clauses("private/1", goal[1]):
                return [*explain(proof[:1]), f"  % rests on a private fact at {origin}"]
        return explain(proof)


def _one_line(text: str) -> str:
    """Stored text cannot start a new line of the prompt, or steer a terminal."""
    line = " ".join(text.split())
    return "".join(character for character in line if character >= " " and not "\x7f" <= character <= "\x9f")
