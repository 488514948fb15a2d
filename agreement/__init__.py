"""Reliability and agreement statistics, checked against R."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `agreement --help` needs no numerical library.
_HOMES = {
    "BlandAltman": "estimators.bland_altman",
    "BrennanPrediger": "estimators.brennan_prediger",
    "Concordance": "estimators.concordance",
    "Correlation": "estimators.correlation",
    "DataError": "errors",
    "Deming": "estimators.deming",
    "Estimator": "base",
    "GwetAC": "estimators.gwet",
    "ICC": "estimators.icc",
    "Kappa": "estimators.kappa",
    "KendallW": "estimators.kendall",
    "KrippendorffAlpha": "estimators.alpha",
    "MeasurementError": "estimators.measurement_error",
    "PassingBablok": "estimators.passing_bablok",
    "PercentAgreement": "estimators.percent",
    "RaterDiagnosis": "diagnostics",
    "Ratings": "data.ratings",
    "Result": "result",
    "SignalDetection": "estimators.signal_detection",
    "Study": "study",
    "Term": "result",
    "analyze": "study",
    "as_ratings": "data.layout",
    "compare": "comparison",
    "diagnose": "diagnostics",
    "preview": "study",
    "read": "data.files",
    "wide_to_long": "data.reshape",
}
_MODULES = ("bands", "datasets", "planning", "testing")

__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"{__name__}.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return sorted(__all__)
