"""How likely two lines are a duplicate, and a conflict. benchmarks/audit_weights.py fits this logistic regression."""

import math

from consolidate.lessons.comparing.measures import Measures

_WEIGHTS = {
    "shorter_covered": (0.82, 0.39),
    "less_covered": (2.03, 1.0),
    "opening_covered": (2.34, 2.04),
    "subjects_covered": (0.73, 1.02),
    "shared": (1.45, 0.95),
    "likeness": (5.62, 4.26),
    "likeness_of_rest": (4.2, 2.33),
    "margin": (1.39, 0.16),
    "runner_up": (-2.43, -3.02),
    "size": (0.02, -0.42),
    "excess": (-2.68, -6.12),
    "directive": (1.16, 0.55),
    "both_describe": (0.85, 0.65),
    "entry": (-1.76, -1.86),
    "shorter_is_sentence": (1.37, 1.48),
    "no_sentence": (-0.99, -3.19),
    "one_section": (-1.61, -1.31),
    "same_frame": (-2.55, -0.21),
    "parallel": (-3.3, -2.95),
    "shorter_names_more": (-1.88, -0.66),
    "longer_names_more": (-1.1, -0.75),
    "other_fact": (-0.66, 0.19),
    "same_number": (2.15, 0.45),
    "other_numbers": (-2.76, 3.46),
    "other_choices": (-2.13, 2.65),
    "wanted_by_both": (1.87, 0.17),
    "denied_by_both": (3.7, -0.29),
    "denied_by_one": (-0.23, 2.1),
    "denied_by_each": (-2.17, -0.34),
    "ban_explained": (-1.46, -1.4),
    "name_denied": (0.47, 1.68),
    "one_negates": (-0.22, 0.41),
    "one_is_lenient": (-0.5, 1.8),
    "opposed": (0.93, 1.94),
    "no_difference": (0.45, 0.11),
}
_BIASES = (-10.11, -6.54)


def chances(measures: Measures) -> tuple[float, float]:
    same, reverse = (
        math.exp(bias + sum(getattr(measures, name) * weights[at] for name, weights in _WEIGHTS.items()))
        for at, bias in enumerate(_BIASES)
    )
    return same / (1 + same + reverse), reverse / (1 + same + reverse)
