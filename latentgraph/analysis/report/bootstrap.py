"""Resampling claims. A resample is a row of weights: how often it drew each claim."""

import warnings

import numpy as np

RESAMPLES = 1000
CHUNK = 500  # claims


def resamples(claims: int, seed: int) -> np.ndarray:
    """[1 + RESAMPLES, claims]. Row 0 is the run itself, so one formula gives value and interval."""
    rng = np.random.default_rng(seed)
    weights = np.ones((1 + RESAMPLES, claims), np.float32)
    for row in weights[1:]:
        row[:] = np.bincount(rng.integers(claims, size=claims), minlength=claims)
    return weights


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Missing where there is nothing to divide by."""
    return above / np.where(below == 0, np.nan, below)


def totals(weights: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sums and counts [resamples, ...] of values [claims, ...], the missing ones left out."""
    sums, counts = np.zeros((2, len(weights), *values.shape[1:]))
    for start in range(0, len(values), CHUNK):
        drawn, chunk = weights[:, start : start + CHUNK], values[start : start + CHUNK]
        known = ~np.isnan(chunk)
        sums += np.tensordot(drawn.astype(float), np.where(known, chunk, 0), 1)
        counts += np.tensordot(drawn, known, 1)
    return sums, counts


def means(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    return ratio(*totals(weights, values))


def interval(estimates: np.ndarray, claims: np.ndarray | int) -> np.ndarray:
    """The low and high end of the middle 95% of the resamples. One claim gives no interval."""
    if estimates.size == 0:
        return np.empty((2, 0))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all missing
        ends = np.nanpercentile(estimates[1:], [2.5, 97.5], axis=0)
    return np.where(np.asarray(claims) > 1, ends, np.nan)
