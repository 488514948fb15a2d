"""Ordinary least squares."""

from typing import Any

import numpy as np
import pandas as pd

from agreement.numerics.arrays import Codes, Floats


def fit_line(x: Floats, y: Floats, cluster: Codes | None = None) -> Any:
    """Regress y on x less its mean, which keeps large x accurate. Clusters give CR1 errors on their df."""
    from statsmodels.regression.linear_model import OLS

    model = OLS(y, np.column_stack([np.ones(len(x)), x - x.mean()]), hasconst=True)
    model.exog_names[:] = ["centre", "slope"]
    if cluster is None:
        return model.fit()
    return model.fit(cov_type="cluster", cov_kwds={"groups": cluster}, use_t=True)


def fit_two_way(subject: Codes, condition: Codes, score: Floats) -> tuple[Any, Floats]:
    """The additive two-way model, and its mean squares for subjects, conditions and residual."""
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    data = pd.DataFrame({"subject": subject, "condition": condition, "score": score})
    fitted = ols("score ~ C(subject) + C(condition)", data).fit()
    return fitted, anova_lm(fitted)["mean_sq"].to_numpy()
