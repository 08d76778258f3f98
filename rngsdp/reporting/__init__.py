"""The table of reports. Each is rendered from a result and nothing else; reading the table imports none of them."""

import pkgutil
from pathlib import Path
from typing import NamedTuple

from rngsdp.errors import RngsdpError, unknown_name
from rngsdp.estimating.result import EntropyResult
from rngsdp.files import write_whole
from rngsdp.result import Outcome


class Report(NamedTuple):
    location: str
    """A function from an outcome to text, or to None if that outcome has no such report."""
    summary: str
    suffix: str
    opening: str
    """How every such file starts."""


REPORTS = {
    "json": Report("rngsdp.reporting.json_report:render", "the whole result as JSON", ".json", '{\n  "schema"'),
    "junit": Report("rngsdp.reporting.junit:render", "JUnit XML", ".xml", "<?xml"),
    "markdown": Report("rngsdp.reporting.markdown:render", "Markdown for a job summary", ".md", "## rngsdp"),
    "html": Report("rngsdp.reporting.html:render", "one self-contained page with charts", ".html", "<!doctype html>"),
    "csv": Report("rngsdp.reporting.csv_report:render", "a CSV row for each audit", ".csv", "name,verdict,"),
    "text": Report("rngsdp.reporting.terminal:render", "the terminal report as plain text", ".txt", "rngsdp "),
    "svg": Report("rngsdp.reporting.svg:render", "a picture of the terminal report", ".svg", "<svg"),
    "witness": Report(
        "rngsdp.reporting.witness_file:render",
        "the witnesses of a failure, for `verify`",
        ".witness",
        '{"rngsdp_witness"',
    ),
}
ENTROPY_REPORTS = {name: f"rngsdp.reporting.entropy:render_{name}" for name in ("json", "html", "text")}
"""The formats that an entropy assessment has."""


def try_render(outcome: Outcome | EntropyResult, format: str) -> str | None:
    if isinstance(outcome, EntropyResult):
        if format not in ENTROPY_REPORTS:
            raise unknown_name("entropy report format", format, ENTROPY_REPORTS)
        return pkgutil.resolve_name(ENTROPY_REPORTS[format])(outcome)
    if format not in REPORTS:
        raise unknown_name("report format", format, REPORTS)
    return pkgutil.resolve_name(REPORTS[format].location)(outcome)


def render(outcome: Outcome | EntropyResult, format: str = "text") -> str:
    """A result in one of the formats that REPORTS names, such as "json" or "html"."""
    text = try_render(outcome, format)
    if text is None:
        raise RngsdpError(f"a verdict of {outcome.verdict} has no {format} to save")
    return text


def save(outcome: Outcome | EntropyResult, path: str | Path, format: str | None = None) -> None:
    """Write a report, whole or not at all. The format defaults to the one that the suffix of `path` names."""
    by_suffix = {report.suffix: name for name, report in REPORTS.items()}
    suffix = Path(path).suffix.lower()
    if format is None and suffix not in by_suffix:
        raise unknown_name("report suffix", suffix, by_suffix)
    write_whole(path, render(outcome, format or by_suffix[suffix]).encode())
