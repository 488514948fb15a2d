"""The intraclass correlation."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from agreement.bands import KOO_LI
from agreement.base import select_subjects, without_interval
from agreement.bootstrap import BOOTSTRAPS, Kernel
from agreement.data.ratings import Ratings
from agreement.errors import DataError, check_between, check_whole
from agreement.estimators import icc_engines, icc_tables
from agreement.estimators.icc_adjusted import AdjustedModel, select_adjusted
from agreement.estimators.variance import FORMS, Decomposition, Form, VarianceEstimator, decomposer, design_notes
from agreement.numerics import intraclass
from agreement.numerics.anova import Design, MeanSquares, TwoWayAnova
from agreement.numerics.arrays import Codes, Floats
from agreement.result import Estimate, Result, Table, Term

_ALIASES = {
    "ICC(1,1)": "ICC(1); one-way, single measures",
    "ICC(2,1)": "ICC(A,1); absolute agreement, single measures",
    "ICC(3,1)": "ICC(C,1); consistency, single measures",
    "ICC(1,k)": "ICC(k); one-way, average measures",
    "ICC(2,k)": "ICC(A,k); absolute agreement, average measures",
    "ICC(3,k)": "ICC(C,k); consistency, average measures",
}
_UNITS = ("1", "k")


class ICC(VarianceEstimator):
    """The six intraclass correlations of Shrout and Fleiss. The options pick the headline.

    Args:
        model: "two-way-random", "two-way-mixed" (these very conditions are of interest) or "one-way" (each
            subject has its own raters).
        definition: "agreement" or "consistency". By default, consistency for the mixed model only.
        unit: "single" for one rating, "average" for the mean of a subject's ratings.
        null: The value that the F tests test against.
        engine: "statsmodels" also fits OLS or MixedLM, and keeps the fit as `model_`.
        convention: "psych" or "irr" gives that R package's numbers where they differ from ours.

    Intervals are "f" (exact, or McGraw-Wong for absolute agreement), "mls" (modified large sample), "fixed"
    (the same for fixed conditions), or a bootstrap. Tables are `anova_`, `variance_components_`,
    `agreement_intervals_` and `residuals_`, or with covariates or clusters `variance_components_` alone.
    """

    unit: str = "single"
    null: float = 0
    engine: str = "auto"
    convention: str | None = None

    title = "Intraclass correlation"
    terms = {name: Term(name, high=1, alias=alias) for name, alias in _ALIASES.items()}
    bands = KOO_LI
    intervals = ("f", "mls", "fixed", "smoothed")
    choices = VarianceEstimator.choices | {
        "unit": ("single", "average"),
        "engine": ("auto", "statsmodels"),
        "convention": (None, "psych", "irr"),
    }
    citations = ("shrout1979", "mcgraw1996")
    invariances = ("shift", "scale", "condition order")
    plots = ("forest", "profile", "scatter", "qq")

    def fit(
        self,
        data: Any,
        *,
        subject: Hashable = None,
        condition: Hashable = None,
        score: Hashable = None,
        wide: Sequence[Hashable] | None = None,
        covariates: Sequence[Hashable] | str = (),
        cluster: Hashable = None,
    ) -> Self:
        """As `Estimator.fit`, with `covariates` to adjust for and a `cluster` column that groups subjects."""
        covariates = [covariates] if isinstance(covariates, str) else list(covariates or ())
        roles = {"subject": subject, "condition": condition, "score": score, "wide": wide}
        return self._fit(data, covariates=covariates, cluster=cluster, **roles)

    @classmethod
    def from_mean_squares(
        cls,
        *,
        ms_subjects: float,
        ms_residual: float,
        ms_conditions: float | None = None,
        n_subjects: int,
        n_conditions: int,
        **options: Any,
    ) -> Self:
        """Fit from a paper's ANOVA table. For a one-way table, give the within mean square as the residual."""
        if ms_conditions is None:
            options.setdefault("model", "one-way")
        icc = cls(**options)
        icc.check_options()
        if icc.interval in BOOTSTRAPS or icc.engine != "auto" or icc.convention == "psych":
            raise DataError("A bootstrap, the statsmodels engine and the psych convention need the ratings.")
        if ms_conditions is None and icc.form != 1:
            raise DataError("A two-way model needs ms_conditions.")
        given = {"ms_subjects": ms_subjects, "ms_conditions": ms_conditions or 0, "ms_residual": ms_residual}
        for name, value in given.items():
            if value != 0:
                check_between(name, value, 0, math.inf)
        check_whole("n_subjects", n_subjects, 2)
        check_whole("n_conditions", n_conditions, 2)
        design = Design.crossed(n_subjects * n_conditions, n_subjects, n_conditions)
        subjects, conditions, residual = (np.array([value], float) for value in given.values())
        parts = Decomposition.of_anova(MeanSquares(subjects, conditions, residual, design))
        if ms_conditions is None:
            parts = parts._replace(one_way=parts.one_way._replace(conditions=residual, residual=residual), two_way=None)
        with np.errstate(all="ignore"):
            (result,) = icc._results(parts, n_subjects, "f" if icc.interval == "auto" else icc.interval)
        rows = [row for row in result.estimates if ms_conditions is not None or row.term.startswith("ICC(1")]
        rows = [row if icc.interval else without_interval(row) for row in rows]
        icc.result_ = replace(result, estimates=tuple(rows), options=icc.get_params(), plots=("forest",))
        return icc

    def check_options(self) -> None:
        super().check_options()
        if self.null != 0:
            check_between("null", self.null, 0, 1)

    def select(self, ratings: Ratings) -> Ratings:
        if ratings.context is not None:
            if self.convention or self.null or self.interval in self.intervals:
                raise DataError("With covariates or clusters there is no convention, test or closed-form interval.")
            ratings = select_adjusted(ratings)
        ratings = super().select(ratings)
        return select_subjects(ratings, "complete") if self.convention == "irr" else ratings

    def default_interval(self, ratings: Ratings) -> str:
        return "f" if ratings.context is None else "expanded"

    def clusters(self, ratings: Ratings) -> Codes | None:
        return None if ratings.context is None else AdjustedModel.clusters(ratings)

    def kernel(self, ratings: Ratings) -> Kernel:
        decompose = self._decomposer(ratings)
        return lambda weights: _coefficients(decompose(weights))

    def evaluate(self, ratings: Ratings, method: str | None) -> Result:
        if ratings.context is not None:
            return self._evaluate_adjusted(ratings)
        parts, model = self._decomposer(ratings)(ratings.weights), None
        notes: list[str] = []
        if self.engine == "statsmodels":
            parts, model, notes = icc_engines.refit_with_statsmodels(ratings, parts)
        (result,) = self._results(parts, ratings.n_subjects, method, [ratings])
        if self.convention != "psych":
            notes += design_notes(ratings, parts)
            if parts.reml and parts.two_way:
                notes.append(
                    "psych::ICC takes its degrees of freedom and k from the full table, which overstates "
                    'precision, and irr::icc drops incomplete subjects. convention="psych" or "irr" matches them.'
                )
        return replace(result, model=model, notes=(*notes, *result.notes))

    def fit_many(self, variables: Sequence[Ratings]) -> list[Result | DataError]:
        """As `Estimator.fit_many`, with the complete scores of one table along the kernel's batch axis."""
        self.check_options()
        first = next((ratings for ratings in variables if _is_plain(ratings) and ratings.is_complete), None)
        method = "f" if self.interval == "auto" else self.interval
        if first is None or first.n_subjects < 2 or first.n_conditions < 2 or not self._is_closed_form:
            return super().fit_many(variables)
        batch = [ratings for ratings in variables if ratings.subject is first.subject and _is_plain(ratings)]
        tables = np.array([ratings.score for ratings in batch]).reshape(len(batch), first.n_subjects, -1)
        with np.errstate(all="ignore"):
            parts = Decomposition.of_anova(TwoWayAnova(tables)(first.weights))
            results = self._results(parts, first.n_subjects, method, batch)
            done = {
                ratings: self._finish(result, ratings, ratings, method)
                for ratings, result in zip(batch, results, strict=True)
            }
        rest = iter(super().fit_many([ratings for ratings in variables if ratings not in done]))
        return [done.get(ratings) or next(rest) for ratings in variables]

    @property
    def _is_closed_form(self) -> bool:
        return self.interval not in BOOTSTRAPS and self.engine == "auto" and self.convention != "psych"

    @property
    def _headline(self) -> str:
        return f"ICC({self.form},{_UNITS[self.unit == 'average']})"

    @property
    def _in_words(self) -> str:
        return f"{self.model_in_words}, {self.unit} measures"

    def _decomposer(self, ratings: Ratings) -> Any:
        if ratings.context is not None:
            return AdjustedModel(ratings).decompose
        return icc_engines.psych_decomposer(ratings) if self.convention == "psych" else decomposer(ratings)

    def _evaluate_adjusted(self, ratings: Ratings) -> Result:
        adjusted = AdjustedModel(ratings)
        components, model, notes = adjusted.fit(require_statsmodels=self.engine == "statsmodels")
        values = _coefficients(adjusted.decompose(ratings.weights, components))
        rows = [Estimate(term, "", float(value[0]), n=ratings.n_subjects) for term, value in values.items()]
        table = icc_tables.shares(components, clustered=ratings.roles.cluster is not None)
        return self.make_result(
            rows,
            headline=self._headline,
            details={"Model": self._in_words, "Estimation": f"REML, {adjusted.in_words}"},
            settings={"form": self.form, "reml": True},
            tables={"variance_components": Table("Variance components", table)},
            notes=tuple(notes),
            method=f"The intraclass correlation ({self._in_words}) came from a mixed model, {adjusted.in_words}.",
            references=(*self.citations, "patterson1971", "seabold2010"),
            plots=("forest", "profile", "scatter"),
            model=model,
        )

    def _results(self, parts: Decomposition, n: int, method: str | None, batch: Sequence[Ratings] = ()) -> list[Result]:
        """A result for each variable along the batch axis."""
        rows = [self._rows(parts, form, n, method) for form in FORMS]
        by_variable = zip(*(units[unit] for unit in (0, 1) for units in rows), strict=True)
        estimation = "REML" if parts.reml else "ANOVA mean squares"
        beside = "fixed" if self.model == "two-way-mixed" else "mls"
        compares = self.form == 2 and parts.two_way is not None and method == "f"
        references = self.citations + ("patterson1971",) * parts.reml
        shared = {
            "headline": self._headline,
            "details": {"Model": self._in_words, "Estimation": estimation, "Test": f"ICC above {self.null:g}"}
            | ({"Convention": self.convention} if self.convention else {}),
            "settings": {"form": self.form, "reml": parts.reml, "two_way": parts.two_way is not None},
            "method": f"The intraclass correlation was {self._headline} ({self._in_words}), from {estimation}.",
            "references": references + ("cappelleri2003",) * (compares or method in ("mls", "fixed")),
            "statistic_name": "F",
        }
        tables = icc_tables.Tables(parts, self.form, self.confidence, beside if compares else None)
        standing_notes = self._standing_notes(beside) if compares else ()
        results = []
        for index, estimates in enumerate(by_variable):
            made = tables.of(index, estimates)
            if batch:
                made["residuals"] = Table("Residuals", partial(icc_tables.residuals, batch[index]), long=True)
            notes = tables.notes(index, estimates, self.convention) + standing_notes
            results.append(self.make_result(estimates, tables=made, notes=notes, **shared))
        return results

    def _standing_notes(self, beside: str) -> tuple[str, ...]:
        answers = {
            "mls": "the modified large-sample interval holds its level for new conditions drawn like these",
            "fixed": "the fixed-conditions interval is about these very conditions",
        }
        notes = (
            f"McGraw-Wong, as R and SPSS print it, is too narrow when a few conditions differ; {answers[beside]}.",
        )
        if self.convention == "irr":
            return notes
        return (
            *notes,
            "irr::icc 0.84.1 takes the degrees of freedom of its agreement test and ICC(2,k) interval at other "
            'values than it should; convention="irr" matches it.',
        )

    def _rows(self, parts: Decomposition, form: Form, n: int, method: str | None) -> list[list[Estimate]]:
        """One form's single and average rows, for each variable."""
        squares, agreement = parts.form(form)
        k = parts.k_average
        single = intraclass.estimate(squares, agreement=agreement)
        as_irr = agreement and self.convention == "irr"
        name = "f"
        if agreement:
            name = method if method in ("mls", "fixed") else "mcgraw-wong"
        rows = []
        for unit, value, null in (
            ("1", single, self.null),
            ("k", _average(single, k), self.null / (k - (k - 1) * self.null)),
        ):
            df_at = value if as_irr else None
            if unit == "1" or as_irr or self.null:
                test = intraclass.f_test(squares, null, agreement=agreement, df_at=df_at)
            if method is None or method in BOOTSTRAPS:
                ends: intraclass.Limits = (np.nan, np.nan)
            elif name in ("mls", "fixed"):
                ends = intraclass.mls_interval(squares, self.confidence, fixed=name == "fixed")
            elif unit == "1" or as_irr:
                ends = intraclass.f_interval(squares, self.confidence, agreement=agreement, df_at=df_at)
            # The approximation's degrees of freedom vanish with the subjects' mean square.
            sound = (ends[0] <= single + 1e-12) & (single <= ends[1] + 1e-12) & ~np.isnan(value)
            low, high = (
                np.where(sound, end if unit == "1" else intraclass.spearman_brown(end, k), np.nan) for end in ends
            )
            tested = [np.where(np.isnan(test.p_value), np.nan, column) for column in test]
            columns = (column.tolist() for column in np.broadcast_arrays(value, low, high, sound, *tested))
            term = f"ICC({form},{unit})"
            rows.append(
                [
                    Estimate(term, "", estimate, math.nan, lower, upper, name if ok else "", f, df1, df2, p, n)
                    for estimate, lower, upper, ok, f, df1, df2, p in zip(*columns, strict=True)
                ]
            )
        return rows


def _is_plain(ratings: Ratings) -> bool:
    return ratings.labels is None and ratings.context is None and ratings.frequency is None


def _average(single: Floats, k: Floats) -> Floats:
    average = intraclass.spearman_brown(single, k)
    return np.where(np.isinf(average), np.nan, average)


def _coefficients(parts: Decomposition) -> dict[str, Floats]:
    singles = {}
    for form in FORMS:
        squares, agreement = parts.form(form)
        singles[form] = intraclass.estimate(squares, agreement=agreement)
    averages = {f"ICC({form},k)": intraclass.spearman_brown(value, parts.k_average) for form, value in singles.items()}
    return {f"ICC({form},1)": value for form, value in singles.items()} | averages
