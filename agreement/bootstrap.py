"""The subject bootstrap that every estimator shares."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from agreement.data.ratings import Ratings
from agreement.numerics.arrays import Codes, Floats
from agreement.numerics.resampling import Draws, expanded_confidence, percentile_interval, replicate
from agreement.result import Estimate, Key

Kernel = Callable[[Floats], Mapping[str, Floats] | Mapping[Key, Floats]]

# Each method's name in prose, and its sources.
BOOTSTRAPS = {
    "percentile": ("percentile bootstrap", ("efron1993",)),
    "expanded": ("expanded percentile bootstrap", ("hesterberg2015",)),
    "smoothed": ("smoothed Bayesian bootstrap", ("rubin1981", "hesterberg2015")),
}

_MOST_ANCHORS = 12


class Prior(NamedTuple):
    """How many subjects' worth of agreeing and of disagreeing ratings the smoothed bootstrap adds."""

    agreeing: float = 1.0
    disagreeing: float = 0.6


class Plan(NamedTuple):
    """What is resampled and how. `unit` gives each subject's cluster, where whole clusters are drawn."""

    method: str
    sample: Ratings
    draws: Draws
    unit: Codes | None = None

    @classmethod
    def of(cls, method: str, sample: Ratings, seed: int, n_resamples: int, prior: Prior, unit: Codes | None) -> "Plan":
        if unit is not None:
            n_units = int(unit.max()) + 1
            return cls(method, sample, Draws(np.ones(n_units), n_units, seed, n_resamples), unit)
        total, smoothed = sample.n_subjects, method == "smoothed"
        sample = with_pseudo_subjects(sample, prior) if smoothed else sample
        return cls(method, sample, Draws(sample.weights[0], total, seed, n_resamples, smoothed))

    def weights(self) -> Floats:
        """The weight of each of `sample`'s subjects in each resample, for replaying them elsewhere."""
        return self._per_subject(self.draws.weights())

    def run(self, kernel: Kernel, keys: list[Key], cost: int, n_jobs: int | None) -> dict[Key, Floats]:
        def statistics(weights: Floats) -> Floats:
            values = keyed(kernel(self._per_subject(weights)))
            return np.array([values.get(key, np.full(len(weights), np.nan)) for key in keys])

        replicates = replicate(statistics, self.draws, cost, n_jobs)
        replicates.flags.writeable = False
        return dict(zip(keys, replicates, strict=True))

    def fill(self, row: Estimate, replicates: Floats, confidence: float) -> Estimate:
        """The row with its interval, and with the replicates' SD where it has no standard error."""
        plain = self.method == "percentile"
        level = confidence if plain else expanded_confidence(confidence, self.draws.total)
        low, high = percentile_interval(replicates, level)
        if np.isnan(low):
            return row._replace(ci_low=low, ci_high=high, interval="")
        if not plain:
            low, high = min(low, row.estimate), max(high, row.estimate)
        finite = replicates[np.isfinite(replicates)]
        spread = float(finite.std(ddof=1)) if np.isnan(row.std_error) and len(finite) > 1 else row.std_error
        return row._replace(ci_low=low, ci_high=high, interval=self.method, std_error=spread)

    def _per_subject(self, weights: Floats) -> Floats:
        return weights if self.unit is None else weights[:, self.unit]


def keyed(values: Mapping[str, Floats] | Mapping[Key, Floats]) -> dict[Key, Floats]:
    """A kernel's output under (term, comparison) keys."""
    return {(key, "") if isinstance(key, str) else key: value for key, value in values.items()}


def with_pseudo_subjects(sample: Ratings, prior: Prior) -> Ratings:
    """Add fractional subjects that agree on a score, or split between two neighbouring scores.

    A plain resample cannot hold a disagreement or a category that the sample lacks; these supply them.
    """
    sample, levels = _levels(sample)
    anchors = _anchors(len(levels))
    steps = _anchors(len(levels) - 1)
    width = min(sample.n_conditions, max(2, round(np.average(sample.per_subject, weights=sample.weights[0]))))
    # Splitting by each binary digit of its position sets every condition against every other.
    sides = (np.arange(width) >> np.arange((width - 1).bit_length())[:, None]) & 1
    agreeing = np.repeat(anchors[:, None], width, 1)
    disagreeing = (steps[:, None, None] + np.vstack([sides, 1 - sides])).reshape(-1, width)
    added = np.vstack([agreeing, disagreeing])
    shares = [
        np.full(len(group), total / len(group)) for group, total in zip((agreeing, disagreeing), prior, strict=True)
    ]

    n = len(sample.subjects)
    return replace(
        sample,
        subject=np.append(sample.subject, np.repeat(np.arange(n, n + len(added)), width)),
        condition=np.append(sample.condition, np.tile(np.arange(width), len(added))),
        score=np.append(sample.score, levels[added]),
        subjects=pd.RangeIndex(n + len(added)),
        occasion=None if sample.occasion is None else np.append(sample.occasion, np.zeros(added.size, np.intp)),
        frequency=np.concatenate([sample.weights[0], *shares]),
    )


def _levels(sample: Ratings) -> tuple[Ratings, Floats]:
    """The scores that pseudo-subjects can take, neighbours side by side. There are always two or more."""
    codes, labels, positions = sample.scale
    if sample.labels is None:
        values = labels.to_numpy(float)
        return sample, values if len(values) > 1 else np.append(values, values + 1)
    if len(labels) == 1:
        return replace(sample, labels=pd.Index([*labels, f"not {labels[0]}"])), np.arange(2.0)
    counts = np.bincount(codes, sample.weights[0][sample.subject], len(labels))
    return sample, np.argsort(-counts if positions is None else positions, kind="stable").astype(float)


def _anchors(count: int) -> Codes:
    """All of `count` positions, or a few spread evenly over them."""
    few = min(count, _MOST_ANCHORS)
    return ((np.arange(few) + 0.5) * count / few).astype(np.intp)
