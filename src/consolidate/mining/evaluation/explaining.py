"""Measuring the miner on a labelled corpus, and explaining one candidate."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from consolidate.core.context import Context
from consolidate.inference.vectors import embed_cached
from consolidate.mining.drafting.identity import is_drafted
from consolidate.mining.evaluation.corpus import read_corpus
from consolidate.mining.evaluation.failures import missed_rules, wrong_questions
from consolidate.mining.evaluation.scoring import LabelledProject, Tally
from consolidate.mining.evaluation.trial import Trial, run_trial
from consolidate.mining.intervals import interval
from consolidate.mining.miner import REMOVED_ASSISTS, Miner, assists
from consolidate.mining.reasons import reasons
from consolidate.mining.scorer import score_clause
from consolidate.mining.similarity import Matrix
from consolidate.records.candidates import Candidate, Evidence, agreement
from consolidate.store import sessions
from consolidate.store.database import Store
from consolidate.text.clauses import split_clauses


def evaluate(context: Context, corpus: Path, *, ablate: bool, failures: bool) -> dict[str, Any]:
    """Score each project with the person's settings, and keep the vectors out of their store."""
    with TemporaryDirectory() as empty, Store.open_scratch(Path(empty)) as scratch:
        return _evaluate(replace(context, store=scratch), corpus, ablate=ablate, failures=failures)


def _evaluate(context: Context, corpus: Path, *, ablate: bool, failures: bool) -> dict[str, Any]:
    projects = read_corpus(corpus)
    trials = _trials(context, projects, Miner())
    report: dict[str, Any] = {
        "projects": [{"project": trial.project.name} | _figures(trial.tally) for trial in trials],
        "all": _figures(_total(trials)),
    }
    if failures:
        least = context.settings.gate.min_sessions
        for row, trial in zip(report["projects"], trials, strict=True):
            row["missed"] = [each._asdict() for each in missed_rules(trial, least)]
            row["wrong"] = [each._asdict() for each in wrong_questions(trial)]
    if ablate:
        report["without"] = {
            assist: _figures(_total(_trials(context, projects, Miner(off=frozenset({assist})))))
            for assist in assists()
        } | dict.fromkeys(REMOVED_ASSISTS, report["all"])
    return report


def explain(context: Context, candidate: Candidate) -> dict[str, Any]:
    gate, standing = context.settings.gate, candidate.standing
    trace = [
        f"gate: {candidate.sessions} sessions of {1 if candidate.outright else gate.min_sessions} needed, "
        f"agreement {agreement(candidate.moments):.2f} of {gate.min_agreement:.2f}",
        *(
            ["drafted by a model, so it is asked before local guesses"]
            if is_drafted(candidate)
            else candidate.trace
        ),
        *(f"opposites: {key} says the reverse" for key in standing.opposites),
    ]
    if not candidate.asked:
        trace.append('not likely enough to be asked, so it waits behind "more guesses"')
    if standing.contradicts:
        trace.append(f"opposites: contradicts lesson {standing.contradicts.lesson}")
    if standing.written:
        trace.append(f"already written in {standing.written.path}, so it is asked first")
    if standing.doubt:
        trace.append(f"resembles a rejected candidate, so it loses {standing.doubt:.0%} of its rank")
    evidence = [
        {
            "session": entry.moment.session,
            "turn": entry.moment.turn,
            "quote": entry.quote,
            "trace": _quote_trace(context, entry),
        }
        for entry in candidate.evidence
    ]
    named = {"id": candidate.id, "headline": candidate.headline, "rank": candidate.rank}
    return named | {
        "reasons": list(reasons(candidate, gate.min_sessions)),
        "trace": trace,
        "evidence": evidence,
    }


def _quote_trace(context: Context, entry: Evidence) -> list[str]:
    moment = entry.moment
    if moment.turn_key is None:
        return ["from a moment log"]
    _, text = sessions.exchange(context.store, moment.project, moment.turn_key) or ("", "")
    from_joint = set(split_clauses(text)).difference(split_clauses(text, joints=False))
    joints = ["joints: cut from a longer sentence"] if (moment.start, moment.end) in from_joint else []
    return [*joints, *score_clause(entry.quote, Miner()).trace]


def _trials(context: Context, projects: Sequence[LabelledProject], miner: Miner) -> list[Trial]:
    def embed(texts: Sequence[str]) -> Matrix:
        vectors, cache = embed_cached(context.store, context.embedding_model, texts, dry_run=context.dry_run)
        context.store.apply(cache)
        return vectors

    settings = context.settings
    return [run_trial(project, embed, miner, settings.clustering, settings.gate) for project in projects]


def _total(trials: Sequence[Trial]) -> Tally:
    return sum((trial.tally for trial in trials), Tally())


def _figures(tally: Tally) -> dict[str, Any]:
    def share(hits: int, slots: int) -> dict[str, Any]:
        return {"hits": hits, "of": slots, "interval": [round(end, 3) for end in interval(hits, slots)]}

    return {
        "top_5": share(tally.hits_in_top, tally.top_slots),
        "found_in_20": share(tally.found, tally.findable),
        "decoys_in_top_5": tally.decoys_in_top,
        "evidence_cited": round(tally.evidence_cited, 3),
    }
