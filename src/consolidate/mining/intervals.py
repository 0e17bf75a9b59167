"""How sure a measured share is."""

import math


def interval(successes: int, trials: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share, which stays sensible for small counts and for none."""
    z = 1.96
    middle = (successes + z * z / 2) / (trials + z * z)
    half = z * math.sqrt(successes * (trials - successes) / max(trials, 1) + z * z / 4) / (trials + z * z)
    return max(middle - half, 0), min(middle + half, 1)
