"""The sections of a study's summary.

A table lists its estimates downwards, under a heading for each score, so its width does not grow with the study.
"""

from collections.abc import Iterable, Sequence

from agreement.data.layout import Preview
from agreement.data.scores import KINDS
from agreement.errors import counted
from agreement.report import numbers
from agreement.report.document import Block, Facts, Grid, Notes, Prose, Row, Section, grid, sections_of
from agreement.report.result_summary import bootstrap_in_words, other_names
from agreement.report.tables import (
    Excerpt,
    columns_of,
    estimates_grid,
    figures,
    interval_header,
    second_intervals,
    statistic,
    supporting_grids,
)
from agreement.report.wording import MISSING_DATA, MOST_NAMES, interval_name, series
from agreement.result import Estimate, Result, Table
from agreement.study.findings import Note, Score, Study

Found = list[tuple[Score, Result]]

# The estimators with a section of their own. All others give coefficients.
_SECTIONS = {
    "MeasurementError": "error",
    "BlandAltman": "bland-altman",
    "SignalDetection": "signal-detection",
    "Deming": "regression",
    "PassingBablok": "regression",
}
_OTHER_ERRORS = ("sem_residual", "sdc_residual", "sem_pooled_sd", "sdc_pooled_sd", "within_sd", "repeatability")
_DESCRIPTIVE = ("descriptives", "changes")


def study_sections(study: Study) -> list[Section]:
    """Keys: layout, verdicts, continuous, ordinal, categorical, icc, error, bland-altman, signal-detection,
    regression, diagnosis, comparisons, descriptives, checks, settings and notes. Empty sections are left out.
    """
    found: dict[str, Found] = {key: [] for key in (*KINDS, *_SECTIONS.values(), "diagnosis", "icc")}
    for score in study.scores.values():
        for metric, result in score.results.items():
            key = "diagnosis" if metric == "diagnosis" else _SECTIONS.get(result.estimator, score.kind)
            found[key].append((score, result))
            if result.estimator == "ICC":
                found["icc"].append((score, result))
    scores = list(study.scores.values())
    layout = layout_section(study.layout)
    return sections_of(
        (layout.key, layout.title, [*layout.blocks, _types(scores)]),
        ("verdicts", "Verdicts", [_verdicts(scores, study.confidence)]),
        *((kind, f"{kind.capitalize()} scores", _coefficients(found[kind])) for kind in KINDS),
        ("icc", "Forms of the ICC", [*_in_full(found["icc"], ()), other_names(result for _, result in found["icc"])]),
        ("error", "Measurement error and change", _measurement_error(found["error"])),
        ("bland-altman", "Bland-Altman agreement", _bland_altman(found["bland-altman"])),
        ("signal-detection", "Signal detection", _in_full(found["signal-detection"])),
        ("regression", "Method regression", _in_full(found["regression"], titled=True)),
        ("diagnosis", "Rater diagnosis", _in_full(found["diagnosis"])),
        ("comparisons", "Comparisons", _comparisons(study.comparisons)),
        ("descriptives", "Descriptives", _checks(scores, descriptive=True)),
        ("checks", "Assumption checks", _checks(scores, descriptive=False)),
        ("settings", "Settings", [_settings(study)]),
        ("notes", "Notes", [Notes([_note(note) for note in study.grouped_notes()])]),
    )


def layout_section(preview: Preview) -> Section:
    def column(name: str | None, otherwise: str) -> str:
        return otherwise if name is None else f"in column {name}"

    n, complete, incomplete = map(numbers.count, (preview.n_subjects, preview.n_complete, preview.n_incomplete))
    conditions = f"{numbers.count(len(preview.conditions))}, {column(preview.condition, 'a column each')}"
    facts = [
        ("Subjects", f"{n}, {column(preview.subject, 'a row each')}: {complete} complete, {incomplete} incomplete"),
        ("Conditions", f"{conditions}: {series(preview.conditions, MOST_NAMES)}"),
        ("Occasions", column(preview.occasion, "")),
        ("Repeated pairs", _rows(preview.n_repeated_rows, "share a subject and a condition")),
        ("Dropped", _rows(preview.n_dropped_rows, "had no subject, condition or occasion")),
    ]
    return Section("layout", "Layout", [Facts([fact for fact in facts if fact[1]])])


def _rows(n: int, what: str) -> str:
    return f"{counted(n, 'row')} {what}" if n else "none"


def _types(scores: Sequence[Score]) -> Grid:
    names: dict[tuple[str, bool], list[str]] = {(kind, declared): [] for kind in KINDS for declared in (True, False)}
    for score in scores:
        names[score.kind, score.declared].append(score.name)
    rows = [
        Row([kind, "declared" if declared else "from the data", ", ".join(listed)])
        for (kind, declared), listed in names.items()
        if listed
    ]
    how = 'To change a type, use types={"SCORE": "ordinal"} in Python, or --type SCORE=ordinal as a command.'
    return Grid("", ["Type", "Source", "Scores"], "lll", rows, how)


def _verdicts(scores: Sequence[Score], confidence: float) -> Grid:
    rows, minimum = [], ""
    for score in scores:
        if (result := score.graded) is None or (verdict := score.verdict) is None:
            continue
        row, outcome = result.row(), ""
        if judgement := score.judgement:
            minimum, outcome = f"Minimum {judgement.minimum:g}", judgement.outcome
        term, words = result.terms[row.term], f"{verdict.span or verdict.band} ({verdict.scale})"
        rows.append(Row([score.name, verdict.coefficient, *figures(term, row), words, outcome]))
        if other := second_intervals(result).get(row.term):
            rows.append(Row(["", f"  {interval_name(other.interval)}", "", figures(term, other)[1], "", ""]))
    columns = [("Score", "l"), ("Coefficient", "l"), ("Estimate", "r"), (interval_header(confidence), "r")]
    footnote = (
        "The minimum is met if the interval's lower end reaches it, not met if its upper end falls short, and "
        "otherwise not shown."
    )
    return grid("", [*columns, ("Verdict (scale)", "l"), (minimum, "l")], rows, footnote * bool(minimum))


def _coefficients(found: Found) -> list[Block]:
    excerpts = [Excerpt(score.name, result, _brief(result)) for score, result in found]
    scales: dict[str, dict[str, None]] = {}
    for _, result in found:
        if verdict := result.verdict():
            scales.setdefault(verdict.scale, {})[verdict.coefficient] = None
    named = "; ".join(f"{scale} for {series(list(labels))}" for scale, labels in scales.items())
    details = _details([pair for pair in found if pair[1].estimator != "ICC"], titled=True)
    return [estimates_grid(excerpts, readings=True, footnote=f"Readings: {named}." * bool(named)), details]


def _brief(result: Result) -> list[Estimate]:
    """The estimates that a table of coefficients shows."""
    if result.estimator == "ICC":
        return [result.row()]
    return [row for row in result.estimates if row.term != "chance_agreement"]


def _details(found: Found, *, titled: bool = False) -> Facts:
    """Each choice once, and with its scores where they differ."""
    choices: dict[str, dict[str, list[str]]] = {}
    for score, result in found:
        for name, value in result.details.items():
            key = f"{result.title}, {name.lower()}" if titled else name
            choices.setdefault(key, {}).setdefault(str(value), []).append(score.name)
    return Facts(
        [
            (name, value if len(values) == 1 else f"{value} (for {series(scores, MOST_NAMES)})")
            for name, values in choices.items()
            for value, scores in values.items()
        ]
    )


def _in_full(found: Found, tables: Sequence[str] | None = None, *, titled: bool = False) -> list[Block]:
    """The choices, every estimate, and the named tables or else all the short ones."""
    headed = [(f"{score.name}: {result.title}" if titled else score.name, result) for score, result in found]
    excerpts = [Excerpt(heading, result, result.estimates, result.estimator == "ICC") for heading, result in headed]
    return [_details(found, titled=titled), estimates_grid(excerpts), *_supporting(headed, tables)]


def _supporting(headed: Iterable[tuple[str, Result]], wanted: Sequence[str] | None) -> list[Grid]:
    by_name: dict[str, list[tuple[str, Table]]] = {}
    for heading, result in headed:
        for name, table in result.tables.items():
            if not table.long and (wanted is None or name in wanted):
                by_name.setdefault(name, []).append((heading, table))
    return [
        block
        for name, tables in by_name.items()
        for block in supporting_grids(tables, f'study[SCORE, METRIC].tables["{name}"].to_frame()')
    ]


def _measurement_error(found: Found) -> list[Block]:
    excerpts = [Excerpt(score.name, result, [result.row("sem"), result.row("sdc")]) for score, result in found]
    others = (*_OTHER_ERRORS, "within_cv")
    rows = [
        Row([score.name, *(figures(result.terms[term], result.row(term))[0] for term in others)])
        for score, result in found
    ]
    header = [found[0][1].terms[term].label for term in others] if found else []
    return [
        _details(found),
        estimates_grid(excerpts),
        Grid("Other forms", ["Score", *header], "l" + "r" * len(header), rows),
        _changes([pair for pair in found if "beyond_threshold" in pair[1].tables]),
        *_supporting(((score.name, result) for score, result in found), None),
    ]


def _changes(found: Found) -> Grid:
    rows, level = [], ""
    for score, result in found:
        row, level = result.row("mean_change"), interval_header(result.confidence)
        beyond = len(columns_of(result.tables["beyond_threshold"])["subject"])
        cells = [f"{score.name}: {row.comparison}", numbers.count(row.n), *figures(result.terms[row.term], row)]
        rows.append(Row([*cells, statistic(result, row), numbers.p_value(row.p_value), numbers.count(beyond)]))
    columns = [("Score", "l"), *((name, "r") for name in ("N", "Mean", level, "Paired test", "p", "Beyond"))]
    footnote = "Beyond: the subjects whose change is further than the residual SDC from the mean change."
    return grid("Change", columns, rows, footnote)


def _bland_altman(found: Found) -> list[Block]:
    """The counts are shown only where N does not tell them all."""
    plain = all(result.settings["design"] == "pairs" for _, result in found)
    return _in_full(found, ("lines", "variances", "acceptability", *([] if plain else ["counts"])))


def _comparisons(results: Sequence[Result]) -> list[Block]:
    excerpts = [Excerpt(f"{result.variable}: {result.title}", result, result.estimates) for result in results]
    details = dict.fromkeys((name, str(value)) for result in results for name, value in result.details.items())
    return [Facts(list(details)), estimates_grid(excerpts)]


def _checks(scores: Sequence[Score], *, descriptive: bool) -> list[Block]:
    """The tables of each name together. A table too long to show leaves a line that says where it is."""
    by_name: dict[tuple[str, bool], list[tuple[str, Table]]] = {}
    for score in scores:
        for name, table in score.checks.tables.items():
            if (name in _DESCRIPTIVE) == descriptive:
                numeric = name != "descriptives" or score.kind == "continuous"
                by_name.setdefault((name, numeric), []).append((score.name, table))
    blocks: list[Block] = []
    for (name, _), tables in sorted(by_name.items(), key=lambda item: (item[0][0] == "changes", not item[0][1])):
        source = f'study[SCORE].table("{name}")'
        blocks += supporting_grids([pair for pair in tables if not pair[1].long], source)
        if long := [heading for heading, table in tables if table.long]:
            blocks.append(
                Prose(f"{tables[0][1].title} for {series(long, MOST_NAMES)}: too long to show; see {source}.")
            )
    return blocks


def _settings(study: Study) -> Facts:
    facts = [("Missing data", MISSING_DATA[study.options["missing"]])]
    bootstraps = {bootstrap_in_words(result.resampling): None for result in study.results() if result.resampling}
    return Facts(facts + [("Bootstrap", words) for words in bootstraps])


def _note(note: Note) -> str:
    variables = note.variables
    if len(variables) > 2 * MOST_NAMES:
        variables = (series(variables, MOST_NAMES),)
    return str(note._replace(variables=variables))
