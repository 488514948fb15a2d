"""Which raters, categories and subjects a lack of agreement comes from."""

from agreement.diagnostics.diagnosis import RaterDiagnosis, diagnose

__all__ = ["RaterDiagnosis", "diagnose"]
