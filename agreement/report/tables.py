"""Results as tables of text: estimates, and the supporting tables."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from agreement.errors import counted
from agreement.report import numbers
from agreement.report.document import Grid, Row, grid
from agreement.report.wording import interval_methods, interval_name, label
from agreement.result import Estimate, Result, Table, Term

MOST_ROWS = 24

_HEADERS = {
    "p_value": "p",
    "n": "N",
    "sd": "SD",
    "sem": "SEM",
    "rho": "ρ",
    "kappa": "κ",
    "ci_low": "CI low",
    "ci_high": "CI high",
    "non_positive_pairs": "Non-positive pairs",
}
_SYMBOLS = ("df", "z", "t", "F")
# The first column of these tables holds our own identifiers, not a user's labels.
_OWN_LABELS = ("outcome", "line")


class Excerpt(NamedTuple):
    """Some of a result's estimates, under a heading. `marked` says whether its headline stands out."""

    heading: str
    result: Result
    rows: Sequence[Estimate]
    marked: bool = False


def is_coefficient(term: Term) -> bool:
    """Whether a term has no unit and cannot exceed 1."""
    return term.high <= 1 and term.low >= -1 if math.isfinite(term.low) else term.high == 1


def figures(term: Term, row: Estimate) -> tuple[str, str]:
    """An estimate and its interval, to the same decimals."""
    values = row.estimate, row.ci_low, row.ci_high
    decimals = 3 if is_coefficient(term) else numbers.decimals_for(values)
    estimate, low, high = (numbers.number(value, decimals) for value in values)
    if math.isnan(row.ci_low) and math.isnan(row.ci_high):
        return estimate, numbers.UNDEFINED if row.interval and not math.isnan(row.estimate) else ""
    return estimate, f"[{low}, {high}]"


def statistic(result: Result, row: Estimate, number: Callable[[float], str] = numbers.number) -> str:
    """A test, as in "F(59, 59) = 9.00"."""
    if math.isnan(row.statistic):
        return ""
    df = ", ".join(numbers.degrees(value) for value in (row.df1, row.df2) if not math.isnan(value))
    return f"{result.statistic_name or 'statistic'}{f'({df})' if df else ''} = {number(row.statistic)}"


def second_intervals(result: Result) -> dict[str, Estimate]:
    """The absolute-agreement ICCs with the interval that is always shown beside McGraw and Wong's."""
    if "agreement_intervals" not in result.tables:
        return {}
    columns = columns_of(result.tables["agreement_intervals"])
    method = "mls" if "mls_low" in columns else "fixed"
    return {
        term: Estimate(term, estimate=estimate, ci_low=low, ci_high=high, interval=method)
        for term, estimate, low, high in zip(
            *(columns[name] for name in ("term", "estimate", f"{method}_low", f"{method}_high")), strict=True
        )
    }


def interval_header(confidence: float) -> str:
    return f"{numbers.percent(confidence)} CI"


def estimates_grid(excerpts: Sequence[Excerpt], *, readings: bool = False, footnote: str = "") -> Grid:
    """A row per estimate. With `readings`, each headline's verbal band takes the place of the test statistic."""
    rows, heading = [], ""
    for excerpt in excerpts:
        result = excerpt.result
        headline, second = result.row(), second_intervals(result)
        # Where every estimate is about some pair of conditions, the pairs become headings.
        by_pair = len(excerpt.rows) > 1 and all(row.comparison for row in excerpt.rows)
        for row in excerpt.rows:
            own = ": ".join(filter(None, (excerpt.heading, row.comparison if by_pair else "")))
            if own != heading:
                rows.append(Row([heading := own], "group"))
            term, is_headline = result.terms[row.term], row.key == headline.key
            verdict = result.verdict() if readings and is_headline else None
            cells = [term.label if by_pair else label(result, row), numbers.count(row.n), *figures(term, row)]
            cells += ["" if readings else statistic(result, row), numbers.p_value(row.p_value)]
            cells.append(verdict.span or verdict.band if verdict else "")
            rows.append(Row(cells, "strong" if excerpt.marked and is_headline else "plain"))
            if other := second.get(row.term):
                rows.append(Row([f"  {interval_name(other.interval)}", "", "", figures(term, other)[1], "", "", ""]))
    level = interval_header(excerpts[0].result.confidence) if excerpts else ""
    columns = [("", "l"), ("N", "r"), ("Estimate", "r"), (level, "r"), ("Test", "r"), ("p", "r"), ("Reading", "l")]
    methods = interval_methods((excerpt.result, row) for excerpt in excerpts for row in excerpt.rows)
    return grid("", columns, rows, (f"Intervals: {methods}. " * bool(methods) + footnote).strip())


def columns_of(table: Table) -> Mapping[Any, Any]:
    """A table's columns, without the cost of a DataFrame."""
    return table.columns() if callable(table.columns) else table.columns


def supporting_grids(tables: Iterable[tuple[str, Table]], source: str) -> list[Grid]:
    """Tables under their headings, stacked while they have the same columns. `source` says where all rows are."""
    found = [(heading, table.title, columns_of(table)) for heading, table in tables]
    grids = []
    for (title, names), run in groupby(found, lambda each: (each[1], tuple(each[2]))):
        rows, align, cut = [], "", False
        for heading, _, columns in run:
            listed = [
                list(column[: MOST_ROWS + 1] if np.ndim(column) else [column])
                for column in map(_sliceable, columns.values())
            ]
            if not listed[0]:
                continue
            cells = [
                _cells(name, values[:MOST_ROWS], first=at == 0)
                for at, (name, values) in enumerate(zip(names, listed, strict=True))
            ]
            align = "l" + "".join("l" if isinstance(values[0], str) else "r" for values in listed[1:])
            rows += [Row([heading], "group")] * bool(heading) + [Row(row) for row in zip(*cells, strict=True)]
            if len(listed[0]) > MOST_ROWS:
                cut, rest = True, len(columns[names[0]]) - MOST_ROWS
                rows.append(Row([f"and {counted(rest, 'more row')}", *[""] * (len(names) - 1)]))
        # The columns of a cross-table are the user's categories, which stay as they are.
        header = list(map(str if " \\ " in str(names[0]) else _header, names))
        footnote = f"All rows are in {source}." if cut else ""
        grids.append(Grid(title, header, align, rows, footnote))
    return grids


def _sliceable(column: Any) -> Any:
    return column.to_numpy() if hasattr(column, "to_numpy") else column


def _header(name: object) -> str:
    text = str(name)
    return _HEADERS.get(text, text if text in _SYMBOLS else text[:1].upper() + text[1:].replace("_", " "))


def _cells(name: object, values: Sequence[Any], *, first: bool) -> list[str]:
    if first or not all(isinstance(value, Real) and not isinstance(value, bool) for value in values):
        return [str(value).replace("_", " ") if name in _OWN_LABELS else str(value) for value in values]
    if all(isinstance(value, Integral) for value in values):
        return list(map(numbers.count, values))
    shown = numbers.p_value if name == "p_value" else numbers.degrees if name == "df" else _to_suit(name, values)
    return [numbers.ABSENT if math.isnan(value) else shown(value) for value in values]


def _to_suit(name: object, values: Sequence[float]) -> Callable[[float], str]:
    """The same decimals down a column, and more for a value that they would round to nothing."""
    decimals = 3 if name in ("share", "kappa", "rho", "skewness") else numbers.decimals_for(values)
    noise = 1e-12 * max((abs(value) for value in values if math.isfinite(value)), default=0)
    return lambda value: numbers.number(value, decimals if round(value, decimals) or abs(value) <= noise else None)
