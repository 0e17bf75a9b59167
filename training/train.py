"""Train the clause scorer and the cluster ranker, and write src/consolidate/mining/weights.npz.

usage: python training/train.py CORPUS
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from data import Example, invented_examples, invented_lines, labelled_clauses
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import consolidate.mining
from consolidate.inference.static import StaticEmbedder
from consolidate.mining.clustering import blocks_of
from consolidate.mining.evaluation.corpus import read_corpus
from consolidate.mining.evaluation.scoring import LabelledProject, cited_by, judge
from consolidate.mining.miner import Miner, Weights
from consolidate.mining.moments import find_moments
from consolidate.mining.scorer import FEATURES, features
from consolidate.text.headline import headline_of

SCORER_C, RANKER_C = 2.0, 0.01
SAMPLES, SAMPLE_SHARE = 4, 0.6

embed = StaticEmbedder().embed


def family(project: LabelledProject) -> str:
    """Projects named NAME-a, NAME-b and so on are one repository, and are left out together."""
    stem, _, suffix = project.name.rpartition("-")
    return stem if len(suffix) == 1 else project.name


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


def invented(unlike: Sequence[str] = ()) -> list[Example]:
    """Return the invented examples, without the English rules that resemble any of `unlike`."""
    avoided = embed(unlike)
    examples = []
    for kind in ("rules", "chatter"):
        for language, wordings in invented_lines(kind):
            near = kind == "rules" and language == "en" and (embed(wordings) @ avoided.T > 0.5).any()
            if not near:
                examples += invented_examples(language, wordings, is_rule=kind == "rules")
    return examples


def fit_scorer(projects: Sequence[LabelledProject], extra: Sequence[Example]) -> np.ndarray:
    examples = [*extra, *(example for project in projects for example in labelled_clauses(project))]
    clauses = [example.text for example in examples]
    rows, columns, values = features(clauses, list(map(headline_of, clauses)))
    matrix = sparse.csr_matrix((values.astype(np.float32), (rows, columns)), shape=(len(examples), FEATURES))
    model = LogisticRegression(C=SCORER_C, solver="liblinear", random_state=0)
    model.fit(matrix, [e.is_rule for e in examples], sample_weight=[e.weight for e in examples])
    weights = np.append(model.coef_[0], model.intercept_)
    # Rounding drops the faint traces of single clauses, and makes the file small.
    return (np.round(weights * 20) / 20).astype(np.float16).astype(np.float32)


def rated_groups(project: LabelledProject, miner: Miner) -> Iterator[tuple[dict[str, float], bool]]:
    moments = find_moments(project.turns, miner)
    vectors = embed([miner.readable(moment.headline) for moment in moments])
    for sample in (project, *samples(project)):
        sessions = {turn.session for turn in sample.turns}
        rows = [row for row, moment in enumerate(moments) if moment.session in sessions]
        for block in blocks_of([moments[row] for row in rows], vectors[rows], miner):
            for group in block.proposals():
                [judgement] = judge([cited_by(block.members(group.rows))], sample.rules)
                yield group.signals, judgement.verdict == "hit"


def fit_ranker(groups: Sequence[tuple[dict[str, float], bool]]) -> dict[str, float]:
    names = list(groups[0][0])
    matrix = np.array([[found[name] for name in names] for found, _ in groups])
    mean, spread = matrix.mean(axis=0), matrix.std(axis=0) + 1e-9
    model = LogisticRegression(C=RANKER_C).fit((matrix - mean) / spread, [hit for _, hit in groups])
    return (
        dict(zip(names, model.coef_[0] / spread, strict=True))
        | {f"typical {name}": value for name, value in zip(names, mean, strict=True)}
        | {"intercept": model.intercept_[0]}
    )


def train(projects: Sequence[LabelledProject], extra: Sequence[Example]) -> Weights:
    groups = []
    # The ranker must learn from the confidences that the scorer gives to projects that it has not seen.
    for name in sorted(set(map(family, projects))):
        scorer = fit_scorer([project for project in projects if family(project) != name], extra)
        for project in (project for project in projects if family(project) == name):
            groups += rated_groups(project, Miner(Weights(scorer, defaultdict(float))))
    return Weights(fit_scorer(projects, extra), fit_ranker(groups))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    weights = train(read_corpus(parser.parse_args().corpus), invented())
    weights.save(Path(consolidate.mining.__file__).parent)
    print("Written. Raise MINER_VERSION, so that stored moments are rebuilt.")


if __name__ == "__main__":
    main()
