"""Splitting a study by a grouping column, and comparing the coefficients of two of its scores."""

from collections.abc import Sequence
from dataclasses import replace

from agreement import limits
from agreement.comparison import compare_results
from agreement.data.labels import MISSING, RENAME, code_labels
from agreement.data.ratings import Ratings
from agreement.errors import DataError, counted
from agreement.result import Result
from agreement.study.findings import Score
from agreement.study.metrics import Metric


def split_by(ratings: Ratings) -> list[Ratings]:
    """A score for each group of the `by` column, or the score itself if there is none."""
    by = ratings.roles.by
    if by is None or ratings.context is None:
        return [ratings]
    codes, labels, notes = code_labels(ratings.context[by], RENAME)
    limits.GROUPS.check(len(labels))
    if n_lost := (codes == MISSING).sum():
        notes += (f"Left out {counted(n_lost, 'rating')} with no {by!r}.",)
    others = ratings.context.drop(columns=[by])
    whole = replace(ratings, context=others if others.shape[1] else None).noted(*notes)
    groups = []
    for code, label in enumerate(labels):
        group = whole.where(codes == code)
        roles = group.roles._replace(by=None, shape=(len(group.subjects), group.n_conditions))
        groups.append(replace(group, name=f"{ratings.name} ({by} {label})", roles=roles))
    return groups or [whole]


def compare_scores(first: Score, second: Score, metrics: Sequence[Metric]) -> list[Result]:
    """The difference in each coefficient with a verbal scale that both scores have."""
    if first.kind != second.kind:
        raise DataError(
            f"{first.name!r} is {first.kind} and {second.name!r} {second.kind}, so they cannot be compared."
        )
    comparisons = []
    for metric in metrics:
        results = [score.results.get(metric.name) for score in (first, second)]
        if results[0] and results[1] and results[0].verdict() and results[1].verdict():
            estimator = metric.estimators[first.ratings.kind]
            comparisons.append(compare_results((estimator, results[0]), (estimator, results[1])))
    return comparisons
