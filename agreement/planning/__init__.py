"""How many subjects or raters a study needs, and what a given number would show."""

from agreement.planning.categorical import kappa
from agreement.planning.differences import limits
from agreement.planning.intraclass import RaterPlan, icc, raters
from agreement.planning.plan import Plan

__all__ = ["Plan", "RaterPlan", "icc", "kappa", "limits", "raters"]
