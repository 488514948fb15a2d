"""The Bland-Altman plot: each pair's difference against its mean."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from agreement.errors import DataError, listing
from agreement.report.numbers import apa_number
from agreement.report.plots import style
from agreement.report.plots.labels import LineLabels
from agreement.report.plots.lettering import plain
from agreement.result import Estimate, Result

_LINES = {
    "bias": ("Bias", style.INK, "solid"),
    "lower_limit": ("Lower limit", style.VERMILION, "dashed"),
    "upper_limit": ("Upper limit", style.VERMILION, "dashed"),
}
End = tuple[float, str, str]


def comparisons(result: Result) -> list[str]:
    """The comparisons that have limits to draw."""
    return list(style.table_of(result, "lines").index.unique())


def points(result: Result, comparison: str) -> pd.DataFrame:
    """The mean and difference of each pair, by subject."""
    table = style.table_of(result, "differences")
    return table[table["comparison"] == comparison]


def draw(result: Result, ax: Axes, comparison: str | tuple[object, object] | None = None) -> None:
    comparison = _choose(result, comparison)
    pairs = points(result, comparison)
    style.scatter_points(ax, pairs["mean"].to_numpy(), pairs["difference"].to_numpy())
    span = np.array(style.padded(pairs["mean"], share=0.04))
    ends = [
        *_limits(result, ax, comparison, span),
        *_trend(result, ax, comparison, span),
        *_acceptable(result, ax, span),
    ]

    heights = [line.get_ydata() for line in ax.lines] + [
        band.get_datalim(ax.transData).intervaly for band in ax.collections
    ]
    ax.set_ylim(style.padded(*heights))
    gutter = max(style.text_width(text, style.SMALL) for _, text, _ in ends) + 10 if ends else 0
    share = min(gutter / style.room(ax)[0], 0.5)
    ax.set_xlim(span[0], span[0] + np.ptp(span) / (1 - share))
    ax.spines["bottom"].set_bounds(*span)
    ax.set_xticks([tick for tick in ax.get_xticks() if span[0] <= tick <= span[1]])
    LineLabels(ax, span[1], ends)

    name = plain(comparison, 34)
    if result.options["log"]:
        x, y = "Mean of the pair (natural log units)", f"log({name})"
    else:
        x, y = "Mean of the pair", name + " (% of the mean)" * result.options["percentage"]
    style.name_axes(ax, style.titled(result, "Bland-Altman plot"), x, y)


def _choose(result: Result, comparison: str | tuple[object, object] | None) -> str:
    known = comparisons(result)
    if isinstance(comparison, tuple):
        comparison = (" / " if result.options["log"] else " - ").join(map(str, comparison))
    if comparison not in (None, *known):
        raise DataError(f"There is no comparison {comparison!r} to plot. There are {listing(known)}.")
    return comparison or known[0]


def _limits(result: Result, ax: Axes, comparison: str, span: Any) -> list[End]:
    """The bias and both limits, each with its interval: a band if it is level, else bars where it is known."""
    ends = []
    for term, intercept, slope in style.table_of(result, "lines").loc[[comparison]].itertuples(index=False):
        name, color, dashes = _LINES[term]
        if not math.isfinite(intercept + slope):
            continue
        row = result.row(term, comparison)
        ax.plot(span, intercept + slope * span, color=color, linestyle=dashes, linewidth=1.2, label=f"_{term}")
        if result.options["limits"] == "regression":
            value = f"{apa_number(intercept)} {'−' if slope < 0 else '+'} {apa_number(abs(slope))}x"
            _interval_bars(result, ax, row, color)
        else:
            value = apa_number(intercept) + f" (ratio {apa_number(row.estimate)})" * result.options["log"]
            _interval_band(result, ax, row, span, color)
        ends.append((intercept + slope * span[1], f"{name}\n{value}", color))
    return ends


def _interval_band(result: Result, ax: Axes, row: Estimate, span: Any, color: str) -> None:
    low, high = _on_axis(result, row.ci_low, row.ci_high)
    if not math.isnan(low) and not math.isnan(high):
        # An end that the sample cannot bound is shown as reaching no further than the line.
        low, high = np.where(np.isfinite([low, high]), [low, high], _on_axis(result, row.estimate))
        ax.fill_between(span, low, high, color=color, alpha=0.13, linewidth=0, label=f"_{row.term}")


def _interval_bars(result: Result, ax: Axes, row: Estimate, color: str) -> None:
    levels = {row.comparison: points(result, row.comparison)["mean"].mean()}
    levels |= {f"{row.comparison} at {level:g}": level for level in result.settings["at"]}
    for name, level in levels.items():
        at_level = result.row(row.term, name)
        ends = _on_axis(result, at_level.ci_low, at_level.ci_high)
        ax.plot([level, level], ends, color=color, alpha=0.3, linewidth=7, solid_capstyle="butt", label="_interval")


def _trend(result: Result, ax: Axes, comparison: str, span: Any) -> list[End]:
    intercept, slope = (result.row(term, comparison).estimate for term in ("intercept", "slope"))
    if result.options["limits"] == "regression" or math.isnan(slope):
        return []
    ax.plot(span, intercept + slope * span, color=style.INK, linestyle="dotted", linewidth=1.2, label="_trend")
    return [(intercept + slope * span[1], f"Trend\nslope {apa_number(slope)}", style.GREY)]


def _acceptable(result: Result, ax: Axes, span: Any) -> list[End]:
    ends = []
    for bound in result.settings.get("acceptable", ()):
        (height,) = _on_axis(result, bound)
        if math.isfinite(height):
            ax.plot(span, [height] * 2, color=style.GREEN, linestyle="dashdot", linewidth=1, label="_acceptable")
            ends.append((height, f"Acceptable\n{'ratio ' * result.options['log']}{apa_number(bound)}", style.GREEN))
    return ends


def _on_axis(result: Result, *values: float) -> Any:
    """Where reported values lie on the vertical axis, which shows ratios as their logarithms."""
    with np.errstate(all="ignore"):
        return np.log(values) if result.options["log"] else np.array(values)
