"""Data files become data frames, with a note on everything that was skipped or assumed."""

from agreement.data.files.reader import read

__all__ = ["read"]
