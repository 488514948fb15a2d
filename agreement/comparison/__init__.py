"""The difference between two fitted coefficients, with an interval and a test."""

from agreement.comparison.difference import Comparison, compare, compare_results

__all__ = ["Comparison", "compare", "compare_results"]
