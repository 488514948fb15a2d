"""What a report is about: one result or a whole study."""

from agreement.result import Result
from agreement.study.findings import Study

Reported = Result | Study


def results_of(reported: Reported) -> list[Result]:
    return [reported] if isinstance(reported, Result) else list(reported.results())
