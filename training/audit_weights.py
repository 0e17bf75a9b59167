"""Fit src/consolidate/lessons/comparing/weights.npz on the invented files in audit/, and on nothing else.

usage: python training/audit_weights.py
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from audit_data import CLASSES, FOLDER, cases_of
from sklearn.neural_network import MLPClassifier

import consolidate.lessons.comparing
from consolidate.lessons.comparing.chances import Weights
from consolidate.lessons.comparing.form import compare
from consolidate.lessons.comparing.measures import Measures

WEIGHT_OF_SOURCE = {"written": 2, "planted": 1, "short": 0.4}
WEIGHT_OF_VARIANT = {"neither": 2, "duplicate": 1.25, "conflict": 1}
"""There are fewer of the first kinds."""
SEEDS, UNITS = 8, 16


def examples() -> Iterator[tuple[Measures, int, float]]:
    """Yield the labelled pairs that an audit would weigh, each with its class and its weight."""
    for case in (case for path in sorted(FOLDER.glob("*.txt")) for case in cases_of(path)):
        for (one, other), kind in case.labels.items():
            is_near = other in case.lines.nearest(one) or one in case.lines.nearest(other)
            if is_near and (compared := compare(case.lines, one, other)):
                share = 1 if case.source == "written" else WEIGHT_OF_VARIANT[kind]
                yield compared.measures, CLASSES.index(kind), WEIGHT_OF_SOURCE[case.source] * share


def fit(measures: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> Weights:
    """Average several fits, since each depends on its seed. Side by side, they are one wider layer."""
    middle, spread = measures.mean(axis=0), measures.std(axis=0) + 0.1
    fits = [
        MLPClassifier((UNITS,), alpha=2, learning_rate_init=0.005, random_state=seed).fit(
            (measures - middle) / spread, classes, sample_weight=weights
        )
        for seed in range(SEEDS)
    ]
    inner = np.hstack([each.coefs_[0] for each in fits]) / spread[:, None]
    arrays = (
        inner,
        np.hstack([each.intercepts_[0] for each in fits]) - middle @ inner,
        np.vstack([each.coefs_[1] for each in fits]) / SEEDS,
        np.mean([each.intercepts_[1] for each in fits], axis=0),
    )
    return Weights(*(each.round(4).astype(np.float32) for each in arrays))


def main() -> None:
    measures, classes, weights = map(np.array, zip(*examples(), strict=True))
    path = Path(consolidate.lessons.comparing.__file__).with_name("weights.npz")
    np.savez_compressed(path, **fit(measures, classes, weights)._asdict())
    print(f"Fitted on {dict(zip(CLASSES, np.bincount(classes).tolist(), strict=True))}.")


if __name__ == "__main__":
    main()
