"""The methods paragraph: the design, each method and its choices, missing data, intervals and scales."""

from collections.abc import Iterator, Sequence

from agreement import __version__
from agreement.bootstrap import BOOTSTRAPS
from agreement.data.scores import KINDS
from agreement.errors import counted
from agreement.report import numbers
from agreement.report.bibliography import citation
from agreement.report.scope import Reported, results_of
from agreement.report.wording import MISSING_DATA, MOST_NAMES, interval_methods, interval_name, scale_name, series
from agreement.result import Estimate, Result
from agreement.study.findings import Study

_BOOTSTRAP_SOURCES = {key for _, keys in BOOTSTRAPS.values() for key in keys}
_NAMED_INTERVALS = {
    "MeasurementError": ("sem", "sdc", "mean_change"),
    "BlandAltman": ("bias", "lower_limit", "upper_limit", "slope"),
    "PassingBablok": ("slope", "intercept", "bias"),
}
_WEIGHTS = {"none": "without weights", "custom matrix": "with a custom matrix of weights"}


def methods_paragraph(reported: Reported) -> str:
    results = results_of(reported)
    design = _study_design(reported) if isinstance(reported, Study) else _result_design(reported)
    closing = f"The analyses used the Python package agreement, version {__version__}."
    return " ".join(
        [*design, *_methods(results), *_missing_data(reported), *_intervals(results), *_scales(reported), closing]
    )


def _layout(n_subjects: int, conditions: Sequence[str], columns: Sequence[object]) -> str:
    subject, condition, occasion = (None if name is None else f"identified by {name}" for name in columns)
    subjects = counted(n_subjects, "subject") + f" ({subject})" * bool(subject)
    named = series(conditions, MOST_NAMES) + f", {condition}" * bool(condition)
    occasions = f", on occasions {occasion}" * bool(occasion)
    return f"The data covered {subjects} under {counted(len(conditions), 'condition')} ({named}){occasions}."


def _result_design(result: Result) -> Iterator[str]:
    if (ratings := result.ratings) is not None:
        yield _layout(ratings.n_subjects, list(map(str, ratings.conditions)), ratings.roles[:3])


def _study_design(study: Study) -> Iterator[str]:
    yield _layout(study.layout.n_subjects, study.layout.conditions, study.layout[:3])
    names = {kind: [name for name, score in study.scores.items() if score.kind == kind] for kind in KINDS}
    if len(study.scores) == 1:
        yield f"The score was treated as {next(iter(study.scores.values())).kind}."
    else:
        typed = [f"{series(listed, MOST_NAMES)} as {kind}" for kind, listed in names.items() if listed]
        yield f"We treated {'; '.join(typed)}."


def _methods(results: Sequence[Result]) -> Iterator[str]:
    """Each method once, with the scores that it served unless those are all."""
    served: dict[str, list[Result]] = {}
    for result in results:
        served.setdefault(_method(result), []).append(result)
    scores = {result.variable for result in results if result.ratings is not None}
    for text, users in served.items():
        keys = {key for result in users for key in result.references} - _BOOTSTRAP_SOURCES
        names = list(dict.fromkeys(result.variable for result in users))
        scope = f" This applied to {series(names, MOST_NAMES)}." if set(names) < scores else ""
        yield f"{text.removesuffix('.')}{citation(keys)}.{scope}"


def _method(result: Result) -> str:
    details, text = result.details, result.method or f"We estimated {result.title}."
    if result.estimator == "ICC" and "Test" in details:
        null = result.options.get("null")
        tested = f" and tested against {numbers.apa_number(null, bounded=True)}" if null else ""
        text = (
            f"Reliability was measured with the intraclass correlation {result.headline} ({details['Model']}), "
            f"estimated from {details['Estimation'].replace('REML', 'restricted maximum likelihood')}{tested}"
        )
    elif "Weights" in details and "similarity" in result.settings:
        weights = _WEIGHTS.get(details["Weights"], f"with {details['Weights']} weights")
        text = f"Agreement beyond chance was measured with {result.title}, {weights}"
    elif result.estimator == "Correlation":
        text = f"{result.title} served as a measure of consistency only, since it is blind to a shift"
    elif result.estimator == "BlandAltman":
        text = (
            f"To judge whether the conditions are interchangeable, a Bland-Altman analysis used {details['Scale']} "
            f"({details['Direction']}), with {details['Design']}. The limits of agreement were {details['Limits']}"
        )
    if convention := details.get("Convention"):
        text = f"{text.removesuffix('.')}, following the conventions of the R package {convention}"
    return text


def _missing_data(reported: Reported) -> Iterator[str]:
    if isinstance(reported, Study):
        rule = MISSING_DATA[reported.options["missing"]]
        yield f"Where ratings were missing, {rule}; each n counts the subjects behind its own estimate."
    elif (ratings := reported.ratings) is not None:
        n_subjects, n_conditions = ratings.roles.shape
        if ratings.frequency is None and (left_out := n_subjects - ratings.n_subjects) > 0:
            yield f"That leaves out {counted(left_out, 'subject')} with too few ratings."
        elif ratings.is_complete and ratings.n_conditions >= n_conditions:
            yield "No ratings were missing."
        if not ratings.is_complete:
            yield "Subjects with gaps contributed the ratings that they had, and nothing was imputed."


def _intervals(results: Sequence[Result]) -> Iterator[str]:
    if methods := interval_methods((result, row) for result in results for row in _reported_rows(result)):
        levels = series(list(dict.fromkeys(numbers.percent(result.confidence) for result in results)))
        yield f"Confidence intervals (CIs) were at the {levels} level ({methods})."
    for method, seed, n, unit in dict.fromkeys(result.resampling[:4] for result in results if result.resampling):
        name = interval_name(method) + citation(BOOTSTRAPS.get(method, ("", ()))[1])
        yield f"The {name} drew {numbers.count(n)} resamples of {unit}, with the seed {seed}."


def _reported_rows(result: Result) -> Sequence[Estimate]:
    """The estimates whose interval method the paragraph names."""
    terms = _NAMED_INTERVALS.get(result.estimator)
    return [row for row in result.estimates if row.term in terms] if terms else [result.row()]


def _scales(reported: Reported) -> Iterator[str]:
    scales = {result.bands: None for result in results_of(reported) if result.bands}
    if named := [scale_name(bands) + citation([bands.reference]) for bands in scales]:
        yield f"Verbal labels follow {series(named)}, read at the estimate and at both ends of its interval."
    if isinstance(reported, Study) and (minimum := reported.options["minimum"]) is not None:
        least = numbers.apa_number(minimum, bounded=True)
        yield f"A minimum reliability of {least} was set beforehand, which the interval's lower end had to reach."
