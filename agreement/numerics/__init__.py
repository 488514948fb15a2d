"""Formulas on arrays, with a leading batch axis for resamples or score variables."""
