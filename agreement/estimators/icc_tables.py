"""The ICC's supporting tables and its notes on degenerate results."""

import math
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from scipy import special

from agreement.data.ratings import Ratings
from agreement.estimators.variance import Decomposition, Form
from agreement.numerics import intraclass
from agreement.numerics.anova import Components, additive_residuals
from agreement.numerics.arrays import Floats
from agreement.result import Columns, Estimate, Table


class Tables:
    """The tables of a batch of variables. `beside` names the interval shown with McGraw and Wong's."""

    def __init__(self, parts: Decomposition, form: Form, confidence: float, beside: str | None) -> None:
        self._parts, self._confidence, self._beside = parts, confidence, beside
        self._one_way = form == 1 or parts.two_way is None
        self._components = parts.form(1 if self._one_way else 2)[0].components()
        subject, condition, residual, _ = self._components
        self._flagged = ((subject <= 0) | (residual == 0) | ((condition <= 0) & (not self._one_way))).tolist()

    def of(self, index: int, estimates: Sequence[Estimate]) -> dict[str, Table]:
        title = "Mean squares implied by the REML fit" if self._parts.reml else "Analysis of variance"
        tables = {
            "anova": Table(title, partial(self._anova, index)),
            "variance_components": Table("Variance components", partial(self._variance_components, index)),
        }
        if self._beside:
            intervals = partial(self._agreement_intervals, index, estimates[1], estimates[4])
            tables["agreement_intervals"] = Table("Intervals for absolute agreement", intervals)
        return tables

    def notes(self, index: int, estimates: Sequence[Estimate], convention: str | None) -> tuple[str, ...]:
        notes = self._component_notes(index, convention) if self._flagged[index] else []
        for single, average in zip(estimates[:3], estimates[3:], strict=True):
            if average.ci_low == -math.inf:
                notes.append(
                    f"The interval of {average.term} has no lower bound: that of {single.term} reaches the pole "
                    "of the Spearman-Brown formula, beyond which R prints a lower limit above 1."
                )
            elif math.isnan(average.estimate) and not math.isnan(single.estimate):
                notes.append(f"{average.term} is undefined: {single.term} is at or below −1/(k − 1).")
            if not single.interval and single.estimate < 0:
                notes.append(f"{single.term} is negative, where its closed-form interval can be undefined.")
        return tuple(notes)

    def _component_notes(self, index: int, convention: str | None) -> list[str]:
        subject, condition, residual = (float(part[index]) for part in self._components[:3])
        if subject == residual == 0:
            what = "No score differs from another" if condition == 0 else "Scores vary only between conditions"
            return [f"{what}, so an ICC with no variance to share out is undefined."]
        notes = ["The residual variance is zero."] if residual == 0 else []
        named = {"subject": subject} if self._one_way else {"subject": subject, "condition": condition}
        for name, variance in named.items():
            if variance < 0 and convention is None:
                notes.append(
                    f"The ANOVA estimate of the {name} variance is negative and is kept so, as in SPSS and irr. "
                    'psych::ICC uses REML, which holds it at zero; convention="psych" matches it.'
                )
            elif variance == 0 and self._parts.reml:
                notes.append(f"The {name} variance is estimated at zero, the edge of its range.")
        return notes

    def _anova(self, index: int) -> Columns:
        one_way, two_way = self._parts.one_way, self._parts.two_way
        rows = {"subjects": (one_way.subjects, one_way.design.df_subjects, one_way)}
        if two_way is not None:
            rows["subjects"] = (two_way.subjects, two_way.design.df_subjects, two_way)
            rows["conditions"] = (two_way.conditions, two_way.design.df_conditions, two_way)
            rows["residual"] = (two_way.residual, two_way.design.df_residual, two_way)
        rows["within subjects"] = (one_way.residual, one_way.design.df_residual, one_way)
        square = np.array([row[0][index] for row in rows.values()])
        df = np.array([np.ravel(row[1])[0] for row in rows.values()])
        error = two_way or one_way
        with np.errstate(all="ignore"):
            f = np.where(np.isin(list(rows), ["subjects", "conditions"]), square / error.residual[index], np.nan)
        p = special.fdtrc(df, np.ravel(error.design.df_residual)[0], f)
        return {
            "source": list(rows),
            "df": df,
            "sum_of_squares": df * square,
            "mean_square": square,
            "F": f,
            "p_value": p,
        }

    def _variance_components(self, index: int) -> Columns:
        return shares(Components(*(part[[index]] for part in self._components[:3])), one_way=self._one_way)

    @cached_property
    def _beside_limits(self) -> Floats:
        with np.errstate(all="ignore"):
            single = intraclass.mls_interval(self._parts.form(2)[0], self._confidence, fixed=self._beside == "fixed")
            return np.array([single, [intraclass.spearman_brown(end, self._parts.k_average) for end in single]])

    def _agreement_intervals(self, index: int, single: Estimate, average: Estimate) -> Columns:
        low, high = self._beside_limits[:, :, index].T
        informative = (low < high) & ~np.isnan([single.estimate, average.estimate])
        return {
            "term": [single.term, average.term],
            "estimate": [single.estimate, average.estimate],
            "ci_low": [single.ci_low, average.ci_low],
            "ci_high": [single.ci_high, average.ci_high],
            f"{self._beside}_low": np.where(informative, low, np.nan),
            f"{self._beside}_high": np.where(informative, high, np.nan),
        }


def shares(components: Components, *, one_way: bool = False, clustered: bool = False) -> Columns:
    """Each variance of a single fit, and its share of their total."""
    names = ["cluster"] * clustered + ["subject"] + ["condition"] * (not one_way) + ["residual"]
    variances = np.array([getattr(components, name)[0] for name in names])
    total = variances.sum()
    return {"component": names, "variance": variances, "share": variances / (total if total > 0 else np.nan)}


def residuals(ratings: Ratings) -> Columns:
    """Each rating less its fixed subject and condition effects, with the normal quantile of its rank."""
    values = additive_residuals(ratings.subject, ratings.condition, ratings.numbers())
    # Rounding first keeps residuals that are equal on paper in the order of their rows.
    order = np.argsort((values / (np.abs(values).max() or 1)).round(9), kind="stable")
    offset = 3 / 8 if len(values) <= 10 else 1 / 2
    return {
        "subject": ratings.subjects[ratings.subject],
        "condition": ratings.conditions[ratings.condition],
        "residual": values,
        "normal_quantile": special.ndtri((order.argsort() + 1 - offset) / (len(values) + 1 - 2 * offset)),
    }
