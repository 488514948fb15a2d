"""Which raters stand out, and why."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from agreement.diagnostics.traits import FEWEST_RATERS, FEWEST_SUBJECTS, Measure, RaterTraits
from agreement.errors import listing
from agreement.numerics.arrays import Floats
from agreement.numerics.distributions import t_critical


class Rules(NamedTuple):
    """A flag needs a test that is significant over the whole panel, and a departure large enough to matter."""

    confidence: float
    min_severity: float
    min_noise: float


class Flags(NamedTuple):
    """For each rater, the p-values times the number of raters, and whether each trait is flagged."""

    severity_p: Floats
    noise_p: Floats
    severe: Floats
    noisy: Floats

    @classmethod
    def of(cls, traits: RaterTraits, severity: Measure, noise: Measure, rules: Rules) -> "Flags":
        n_tests, alpha = max(traits.judged.sum(), 1), 1 - rules.confidence
        severity_p, noise_p = (
            np.where(traits.judged, np.minimum(n_tests * measure.p_value, 1), np.nan) for measure in (severity, noise)
        )
        shifted = (severity_p < alpha) & (np.abs(traits.size) >= rules.min_severity)
        noisy = (noise_p < alpha) & (traits.error_ratio >= rules.min_noise) & ~(shifted & traits.from_rounding)
        # Guessing pulls a rater toward the middle of the scale, so a noisy one is severe only beyond that.
        explained = np.clip(severity.estimate, np.minimum(traits.guessing, 0), np.maximum(traits.guessing, 0))
        margin = severity.std_error * t_critical(1 - alpha / n_tests, severity.df1)
        beyond = np.abs(severity.estimate - explained) > margin
        return cls(severity_p, noise_p, shifted & (~noisy | beyond), noisy)

    def names(self) -> list[str]:
        """For each rater: "severity", "noise", "severity and noise", or nothing."""
        pairs = zip(self.severe.tolist(), self.noisy.tolist(), strict=True)
        return [" and ".join(["severity"] * severe + ["noise"] * noisy) for severe, noisy in pairs]

    def reasons(self, traits: RaterTraits, severity: Floats, labels: pd.Index) -> list[str]:
        """For each rater, its flags in words."""
        reasons = []
        for at, shift in enumerate(severity):
            if traits.nominal:
                label, side = str(labels[traits.category[at]]), "more" if shift > 0 else "less"
                severe = f"gives {label!r} {side} often than the typical rater, by {100 * abs(shift):.0f} points in 100"
            else:
                side = "higher" if shift > 0 else "lower"
                severe = f"scores {abs(shift):.3g} {side} than the typical rater ({abs(traits.size[at]):.2f} SD)"
            what, ratio = "error rate" if traits.nominal else "error SD", traits.error_ratio[at]
            noisy = f"is noisy, with {ratio:.1f} times the typical {what}"
            if np.isinf(ratio):
                noisy = "is noisy, where the typical rater shows no error"
            reasons.append(", and ".join([severe] * int(self.severe[at]) + [noisy] * int(self.noisy[at])))
        return reasons


def notes_on(traits: RaterTraits, reasons: list[str], raters: pd.Index) -> list[str]:
    """The flags, and what the design keeps from being judged."""
    notes = [f"Rater {str(rater)!r} {reason}." for rater, reason in zip(raters, reasons, strict=True) if reason]
    if traits.judged.any() and not notes:
        notes.append("No rater stands out from the others in severity or noise.")
    if (few := traits.n < FEWEST_SUBJECTS).any():
        notes.append(f"Not tested, for sharing fewer than {FEWEST_SUBJECTS} subjects: {listing(raters[few])}.")
    if (alone := ~few & ~traits.judged).any():
        notes.append(
            f"It takes {FEWEST_RATERS} tested raters to tell which is off. Not judged: {listing(raters[alone])}."
        )
    if not traits.separable.all():
        notes.append(
            f"Noise is undefined for {listing(raters[~traits.separable])}: they fall into two sides that meet only "
            "each other, so their differences cannot be put down to either."
        )
    if n_others := traits.panel.max():
        notes.append(f"The raters form {n_others + 1} panels that share no subject. Each is judged within its own.")
    return notes
