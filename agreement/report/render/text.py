"""Plain text for a terminal of 100 columns."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from agreement.report.document import Block, Facts, Grid, Notes, Prose, Row, Section, clean

WIDTH = 100
_GAP = "  "
_NARROWEST_WRAPPED = 16
_WIDEST_NAME = 30
_NUMBER = re.compile(r"-?[\d,]+(\.\d+)?")


def render(title: str, sections: Sequence[Section]) -> str:
    parts = ["\n".join([*_wrap(clean(title), WIDTH), "=" * WIDTH])] if title else []
    for section in sections:
        if heading := _wrap(clean(section.title), WIDTH) if section.title else []:
            heading.append("=" * max(map(cell_len, heading)))
        body = "\n\n".join("\n".join(line.rstrip() for line in _lines(block)) for block in section.blocks)
        parts.append("\n".join([*heading, body]))
    return "\n\n".join(parts)


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Prose(text):
            yield from _wrap(clean(text), WIDTH)
        case Notes(items):
            for item in items:
                yield from _hanging("- ", clean(item))
        case Facts(items):
            width = min(max(cell_len(clean(name)) for name, _ in items), _WIDEST_NAME) + 1
            for name, value in items:
                yield from _side_by_side([clean(name) + ":", clean(value)], [width, WIDTH - width - len(_GAP)], "ll")
        case Grid():
            yield from _table(block)


def _wrap(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    # textwrap counts characters, and some take two cells.
    return [part for line in textwrap.wrap(text, width, break_on_hyphens=False) for part in chop_cells(line, width)]


def _hanging(lead: str, text: str) -> Iterator[str]:
    for at, line in enumerate(_wrap(text, WIDTH - len(lead))):
        yield (" " * len(lead) if at else lead) + line


def _table(grid: Grid) -> Iterator[str]:
    header = [clean(name) for name in grid.header]
    rows = [Row([clean(cell) for cell in row.cells], row.style) for row in grid.rows]
    margin = "  " if any(row.style != "plain" for row in rows) else ""
    columns = grid._replace(rows=rows).columns()
    cells = [_on_points(column) if side == "r" else column for column, side in zip(columns, grid.align, strict=True)]
    if grid.caption:
        yield from _wrap(clean(grid.caption), WIDTH)
    for panel in _panels(_widths(header, cells, grid.align, WIDTH - len(margin)), WIDTH - len(margin)):
        widths, align = list(panel.values()), "".join(grid.align[at] for at in panel)
        rule = "-" * (len(margin) + _extent(widths))
        yield rule
        yield from (margin + line for line in _side_by_side([header[at] for at in panel], widths, align))
        yield rule
        body = zip(*(cells[at] for at in panel), strict=True)
        for row in rows:
            if row.style == "group":
                yield from _wrap(row.cells[0], WIDTH)
                continue
            for at, line in enumerate(_side_by_side(next(body), widths, align)):
                yield ("> " if row.style == "strong" and not at else margin) + line
    yield rule
    if grid.footnote:
        yield from _wrap(clean(grid.footnote), WIDTH)


def _on_points(column: Sequence[str]) -> Sequence[str]:
    """Pad a column of plain numbers so that their decimal points line up."""
    fractions = {cell: len(found[1] or "") for cell in column if (found := _NUMBER.fullmatch(cell))}
    if any(cell not in fractions and any(map(str.isdigit, cell)) for cell in column):
        return column
    longest = max(fractions.values(), default=0)
    return [cell + " " * (longest - fractions.get(cell, longest)) for cell in column]


def _widths(header: Sequence[str], cells: Sequence[Sequence[str]], align: str, room: int) -> list[int]:
    """Natural widths if they fit. Otherwise headers wrap, and then the widest columns of words."""
    content = [max(map(cell_len, column)) for column in cells]
    widths = [max(width, cell_len(name)) for width, name in zip(content, header, strict=True)]
    if _extent(widths) > room:
        words = [min(max(map(cell_len, name.split()), default=1), _WIDEST_NAME) for name in header]
        widths = [min(max(pair), room) for pair in zip(content, words, strict=True)]
    wordy = [at for at, side in enumerate(align) if side == "l"]
    for cap in range(room, _NARROWEST_WRAPPED - 1, -1) if _extent(widths) > room else ():
        capped = [min(width, cap) if at in wordy else width for at, width in enumerate(widths)]
        if _extent(capped) <= room:
            return capped
    return (
        widths
        if _extent(widths) <= room
        else [min(w, _WIDEST_NAME) if a == "l" else w for w, a in zip(widths, align, strict=True)]
    )


def _panels(widths: Sequence[int], room: int) -> list[dict[int, int]]:
    """Share out the columns among tables that fit, each with the first column."""
    panels = [{0: widths[0]}]
    for at, width in enumerate(widths[1:], 1):
        if len(panels[-1]) > 1 and _extent([*panels[-1].values(), width]) > room:
            panels.append({0: widths[0]})
        panels[-1][at] = width
    return panels


def _extent(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _side_by_side(cells: Sequence[str], widths: Sequence[int], align: str) -> Iterator[str]:
    for parts in zip_longest(*map(_wrap, cells, widths), fillvalue=""):
        yield _GAP.join(map(_pad, parts, widths, align))


def _pad(text: str, width: int, side: str) -> str:
    space = " " * (width - cell_len(text))
    return text + space if side == "l" else space + text
