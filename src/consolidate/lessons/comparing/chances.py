"""How likely two lines are a duplicate, and a conflict. benchmarks/audit_weights.py fits this logistic regression."""

import math

from consolidate.lessons.comparing.measures import Measures

_WEIGHTS = {
    "shorter_covered": (0.69, 0.32),
    "less_covered": (2.06, 1.04),
    "opening_covered": (2.03, 2.02),
    "subjects_covered": (0.75, 1.04),
    "shared": (1.52, 0.98),
    "likeness": (5.63, 4.21),
    "likeness_of_rest": (4.47, 2.29),
    "margin": (1.56, 0.14),
    "runner_up": (-2.36, -2.96),
    "size": (-0.05, -0.49),
    "excess": (-2.25, -5.94),
    "directive": (1.24, 0.56),
    "both_describe": (0.93, 0.65),
    "entry": (-1.71, -1.81),
    "shorter_is_sentence": (1.32, 1.45),
    "no_sentence": (-1.07, -3.21),
    "one_section": (-1.63, -1.32),
    "same_frame": (-2.55, -0.26),
    "parallel": (-3.38, -2.99),
    "shorter_names_more": (-1.91, -0.68),
    "longer_names_more": (-1.23, -0.77),
    "other_fact": (-0.71, 0.16),
    "same_number": (2.34, 0.72),
    "other_numbers": (-2.81, 3.46),
    "other_choices": (-2.16, 2.65),
    "wanted_by_both": (2.12, 0.39),
    "denied_by_both": (3.77, -0.23),
    "denied_by_one": (-0.14, 2.16),
    "denied_by_each": (-2.16, -0.37),
    "ban_explained": (-1.4, -1.3),
    "name_denied": (0.44, 1.66),
    "one_negates": (-0.21, 0.46),
    "one_is_lenient": (-1.23, 1.27),
    "opposed": (0.93, 1.88),
    "no_difference": (0.46, 0.11),
}
_BIASES = (-10.15, -6.46)


def chances(measures: Measures) -> tuple[float, float]:
    same, reverse = (
        math.exp(bias + sum(getattr(measures, name) * weights[at] for name, weights in _WEIGHTS.items()))
        for at, bias in enumerate(_BIASES)
    )
    return same / (1 + same + reverse), reverse / (1 + same + reverse)
