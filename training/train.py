"""Train the clause scorer and the cluster ranker, and write src/consolidate/mining/weights.npz.

usage: python training/train.py CORPUS
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from data import Example, Project, invented_examples, invented_lines, read_projects
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import consolidate.mining
from consolidate.inference.static import StaticEmbedder
from consolidate.mining.clustering import blocks_of
from consolidate.mining.evaluation.scoring import LabelledProject, cited_by, judge
from consolidate.mining.miner import Miner, Weights
from consolidate.mining.moments import find_moments
from consolidate.mining.scorer import FEATURES, features
from consolidate.text.headline import headline_of

SCORER_C, RANKER_C = 1.0, 0.02
SAMPLES, SAMPLE_SHARE = 4, 0.6
USUAL_GROUPS = 150
HIT_SHARE = 0.75

embed = StaticEmbedder().embed


class RatedGroup(NamedTuple):
    family: str
    signals: dict[str, float]
    target: float
    weight: float


def samples(project: LabelledProject) -> Iterator[LabelledProject]:
    """Yield the project as it might have been with fewer sessions, and the rules that then still recur."""
    sessions = sorted({turn.session for turn in project.turns})
    for seed in range(SAMPLES):
        kept = set(random.Random(seed).sample(sessions, int(SAMPLE_SHARE * len(sessions))))
        rules = [r._replace(evidence=frozenset(e for e in r.evidence if e[0] in kept)) for r in project.rules]
        yield project._replace(
            turns=[turn for turn in project.turns if turn.session in kept],
            rules=[rule for rule in rules if len(dict(rule.evidence)) >= 3],
        )


def invented() -> Iterator[Example]:
    for kind in ("rules", "chatter"):
        for language, wordings in invented_lines(kind):
            yield from invented_examples(language, wordings, is_rule=kind == "rules")


def fit_scorers(projects: Sequence[Project]) -> dict[str | None, np.ndarray]:
    """Return the scorer that each family is left out of, and under None the one that has them all."""
    owned = [("", each) for each in invented()] + [(p.family, each) for p in projects for each in p.examples]
    families, examples = np.array([family for family, _ in owned]), [example for _, example in owned]
    clauses = [example.text for example in examples]
    rows, columns, values = features(clauses, list(map(headline_of, clauses)))
    matrix = sparse.csr_matrix((values.astype(np.float32), (rows, columns)), shape=(len(examples), FEATURES))
    labels, weights = np.array([e.is_rule for e in examples]), np.array([e.weight for e in examples])

    def fit(kept: np.ndarray) -> np.ndarray:
        model = LogisticRegression(
            C=SCORER_C, solver="liblinear", dual=True, tol=0.01, max_iter=1000, random_state=0
        )
        model.fit(matrix[kept], labels[kept], sample_weight=weights[kept])
        # Rounding drops the faint traces of single clauses, and makes the file small.
        rounded = np.round(np.append(model.coef_[0], model.intercept_) * 20) / 20
        return rounded.astype(np.float16).astype(np.float32)

    return {family: fit(families != family) for family in (None, *sorted({p.family for p in projects}))}


def rated_groups(project: Project, scorer: np.ndarray) -> Iterator[RatedGroup]:
    """Yield each group that linkage proposes. Its target is mostly whether it hits, and partly how pure it is."""
    labelled, miner = project.labelled, Miner(Weights(scorer, defaultdict(float)))
    moments = find_moments(labelled.turns, miner)
    vectors = embed([miner.readable(moment.headline) for moment in moments])
    rules = [rule.evidence for rule in (*labelled.rules, *project.rare) if not rule.decoy]
    for sample in (labelled, *samples(labelled)):
        sessions = {turn.session for turn in sample.turns}
        rows = [row for row, moment in enumerate(moments) if moment.session in sessions]
        groups = [
            (group.signals, cited_by(block.wordings.members(group.rows)))
            for block in blocks_of([moments[row] for row in rows], vectors[rows], miner)
            for group in block.proposals()
        ]
        for signals, cited in groups:
            hit = judge([cited], sample.rules)[0].verdict == "hit"
            purity = max((len(cited & evidence) / len(cited) for evidence in rules), default=0)
            # A large project has many groups, but is still one person's way of talking.
            yield RatedGroup(
                project.family,
                signals,
                HIT_SHARE * hit + (1 - HIT_SHARE) * purity,
                (USUAL_GROUPS / len(groups)) ** 0.5,
            )


def fit_ranker(groups: Sequence[RatedGroup]) -> dict[str, float]:
    names = list(groups[0].signals)
    matrix = np.array([[group.signals[name] for name in names] for group in groups])
    mean, spread = matrix.mean(axis=0), matrix.std(axis=0) + 1e-9
    # A target between 0 and 1 is the same group given once as a rule and once as none.
    weights = [g.weight * g.target for g in groups] + [g.weight * (1 - g.target) for g in groups]
    model = LogisticRegression(C=RANKER_C, solver="newton-cholesky")
    model.fit(
        np.tile((matrix - mean) / spread, (2, 1)), np.repeat([1, 0], len(groups)), sample_weight=weights
    )
    return (
        dict(zip(names, model.coef_[0] / spread, strict=True))
        | {f"typical {name}": value for name, value in zip(names, mean, strict=True)}
        | {"intercept": model.intercept_[0]}
    )


def train(projects: Sequence[Project]) -> dict[str | None, Weights]:
    """Return the weights that each family is left out of, and under None those that have them all."""
    scorers = fit_scorers(projects)
    # The ranker must learn from the confidences that the scorer gives to projects that it has not seen.
    groups = [group for project in projects for group in rated_groups(project, scorers[project.family])]
    return {
        family: Weights(scorer, fit_ranker([group for group in groups if group.family != family]))
        for family, scorer in scorers.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    weights = train(list(read_projects(parser.parse_args().corpus)))[None]
    weights.save(Path(consolidate.mining.__file__).parent)
    print("Written. Raise MINER_VERSION, so that stored moments are rebuilt.")


if __name__ == "__main__":
    main()
