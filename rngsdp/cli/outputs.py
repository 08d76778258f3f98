"""Where a result goes: an option for each report format, checked before the run and written after it."""

import inspect
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from rngsdp.cli.options import keyword, option
from rngsdp.cli.streams import ERROR, FAIL, INCONCLUSIVE, PASS, say
from rngsdp.errors import RngsdpError
from rngsdp.estimating.result import EntropyResult
from rngsdp.files import check_writable, write_whole
from rngsdp.keywords import declare
from rngsdp.reporting import REPORTS, try_render, wording
from rngsdp.result import Outcome, rows_of

INPUT_SUFFIXES = (".csv", ".txt")
"""Suffixes that captures have too. A file with one of them is replaced only if it starts like a report."""


@dataclass(frozen=True)
class Outputs:
    paths: dict[str, str]
    """By report format. "-" is standard output."""

    def check(self, inputs: Iterable[str]) -> None:
        taken: dict[object, str] = {Path(name).resolve(): "an input" for name in inputs if name != "-"}
        for format, path in self.paths.items():
            place = path if path == "-" else Path(path).resolve()
            if place in taken:
                raise RngsdpError(f"--{format} cannot write to {path}, which is {taken[place]}")
            taken[place] = f"taken by --{format}"
            if path != "-":
                check_writable(path)
                _check_replaceable(Path(path), format)

    def deliver(self, outcome: Outcome) -> int:
        """Write every report and return the exit code."""
        self.write(outcome, "rngsdp.reporting.terminal:render_for", wording.headline(outcome))
        return exit_code(outcome)

    def write(self, outcome: Outcome | EntropyResult, on_terminal: str, headline: str) -> None:
        """If one report cannot be written, write the rest and then raise. `on_terminal` is imported only if needed."""
        problems: list[RngsdpError] = []
        shown = None
        for format, path in self.paths.items():
            try:
                text = try_render(outcome, format)
                if text is None:
                    say(f"no {format} was written, since nothing failed")
                elif path == "-":
                    shown = text
                else:
                    write_whole(path, text.encode())
            except RngsdpError as error:
                problems.append(error)
        if "-" not in self.paths.values():
            from rich.console import Console

            shown = pkgutil.resolve_name(on_terminal)(Console(), outcome)
        elif outcome.verdict == "inconclusive":
            say(f"inconclusive: {headline}")
        print(shown or "", end="", flush=True)
        if problems:
            raise problems[0]


def exit_code(outcome: Outcome) -> int:
    if outcome.verdict != "inconclusive":
        return PASS if outcome.verdict == "pass" else FAIL
    return ERROR if any(row.is_broken for row in rows_of(outcome)) else INCONCLUSIVE


def _check_replaceable(path: Path, format: str) -> None:
    """Refuse to overwrite a file that is not such a report, as when `--csv rolls.csv` was meant to read that file."""
    report = REPORTS[format]
    suffixes = {report.suffix, ".json"} if format == "witness" else {report.suffix}
    if not path.is_file() or path.suffix.lower() in suffixes.difference(INPUT_SUFFIXES) or path.parts[1:2] == ("dev",):
        return
    with path.open("rb") as file:
        if file.read(len(report.opening)) not in (b"", report.opening.encode()):
            raise RngsdpError(f"--{format} would overwrite {path}, which is not such a report; remove it first")


def _outputs(**paths: str | None) -> Outputs:
    return Outputs({format: path for format, path in paths.items() if path is not None})


def report_options(formats: Iterable[str]) -> Callable[..., Outputs]:
    """The group with an option for each of these formats."""
    paths = [keyword(name, str, option("PATH", f"Write {REPORTS[name].summary}.", f"--{name}")) for name in formats]
    return declare(lambda **given: _outputs(**given), inspect.Signature(paths))


output_options = report_options(REPORTS)
