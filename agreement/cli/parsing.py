"""Options that hold lists, or a value for each score."""

import csv
from collections.abc import Callable, Sequence
from typing import Any

from agreement.errors import DataError


def items(text: str) -> list[str]:
    """A comma-separated list, in which double quotes keep a name with a comma whole."""
    return [item.strip() for item in next(csv.reader([text], skipinitialspace=True))]


def numbers(option: str, text: str) -> list[float]:
    try:
        return [float(item) for item in items(text)]
    except ValueError:
        raise DataError(f"{option} takes numbers separated by commas, not {text!r}.") from None


def by_score(option: str, entries: Sequence[str], parse: Callable[[str], Any], columns: Sequence[str] = ()) -> Any:
    """One value for all scores, or a mapping from entries of the form SCORE=VALUE."""
    found = {}
    for entry in entries:
        name, sign, value = entry.rpartition("=") if parse is str.strip else entry.partition("=")
        if not (name and sign) or ("," in name and parse is items) or set(items(entry)) <= set(columns):
            if len(entries) > 1:
                raise DataError(f"With {option} given more than once, each must name its score: SCORE={entry}.")
            return parse(entry)
        if name in found:
            raise DataError(f"{option} names {name!r} twice.")
        found[name] = parse(value)
    return found
