"""Every tolerance of the validation, with its reason."""

from typing import NamedTuple


class Tolerance(NamedTuple):
    """The error allowed: `relative` to the reference, or `absolute` where the reference is near zero."""

    name: str
    relative: float
    absolute: float
    reason: str


CLOSED_FORM = Tolerance(
    "closed form", 1e-10, 1e-12, "Rounding alone. A value that is zero in theory has no relative error."
)
REML = Tolerance("REML", 1e-6, 1e-6, "Both sides maximise a likelihood, which is flat at its peak.")
