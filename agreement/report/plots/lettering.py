"""Users' text on a plot: never read as mathtext, never too long, and in a font that has its characters."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from matplotlib import font_manager, rcParams

from agreement.report.document import clean


def plain(text: object, most: int = 30) -> str:
    """One line of at most `most` characters. The middle gives way, since names often differ at their ends."""
    line = clean(str(text))
    if len(line) > most:
        tail = (most - 1) // 2
        line = f"{line[: most - 1 - tail]}…{line[-tail:]}"
    return "".join(char if char.isascii() or _font_with(char) else f"<U+{ord(char):04X}>" for char in line)


def lettering(*texts: str) -> dict[str, Any]:
    """The text properties that show these texts as they are written."""
    fallbacks = {_font_with(char) for text in texts for char in text if not char.isascii()}
    families = [*rcParams["font.family"], *(name for name in _fonts() if name in fallbacks)]
    return {"fontfamily": families, "parse_math": False, "usetex": False}


def distinct(names: Iterable[object], most: int) -> list[str]:
    """Shortened names, numbered by position if shortening made any two the same."""
    short = [plain(name, most) for name in names]
    return short if len(set(short)) == len(short) else [f"{name} ({at})" for at, name in enumerate(short, 1)]


@cache
def _fonts() -> dict[str, str]:
    """The file of each upright font family, matplotlib's own first and its placeholder boxes last."""
    upright = [
        font
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and "emoji" not in font.name.lower()
    ]
    upright.sort(key=lambda font: (font.name != "DejaVu Sans", "Last Resort" in font.name, font.name, font.stretch))
    return {font.name: font.fname for font in upright}


@cache
def _font_with(char: str) -> str | None:
    for name, path in _fonts().items():
        try:
            if font_manager.get_font(path).get_char_index(ord(char)):
                return name
        except (OSError, RuntimeError):  # matplotlib's list outlives fonts that were removed
            continue
    return None
