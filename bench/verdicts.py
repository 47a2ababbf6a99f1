"""Tells a change in speed from noise."""

from typing import NamedTuple

import numpy as np
from scipy import stats

CONFIDENCE = 0.95
RESAMPLES = 20_000


class Comparison(NamedTuple):
    old_ms: float
    new_ms: float
    low: float
    high: float
    verdict: str


def verdict_of(low: float, high: float, margin: float) -> str:
    least, most = 1 / (1 + margin), 1 + margin
    if low > most:
        return "slower"
    if high < least:
        return "faster"
    return "same" if least <= low and high <= most else "inconclusive"


def compare_times(old: list[float], new: list[float], cases: int, margin: float) -> Comparison:
    """A bootstrap interval for new / old, widened so that those of all the cases hold together."""
    low, high = stats.bootstrap(
        (old, new),
        lambda a, b, axis: np.median(b, axis=axis) / np.median(a, axis=axis),
        vectorized=True,
        method="percentile",
        n_resamples=RESAMPLES,
        confidence_level=1 - (1 - CONFIDENCE) / cases,
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return Comparison(float(np.median(old)), float(np.median(new)), low, high, verdict_of(low, high, margin))
