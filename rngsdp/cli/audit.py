"""`rngsdp audit`."""

from dataclasses import replace
from typing import Annotated

import typer

from rngsdp.auditing.settings import Settings
from rngsdp.cli.options import option, settings_options, source_options, with_options
from rngsdp.cli.streams import announce_compiling
from rngsdp.files import write_whole
from rngsdp.reporting import json_report
from rngsdp.sources.spec import SourceSpec


@with_options(spec=source_options, settings=settings_options)
def audit(
    spec: SourceSpec,
    settings: Settings,
    file: Annotated[str | None, typer.Argument()] = None,
    json: Annotated[str | None, option("PATH", "Write JSON.", "--json")] = None,
) -> int:
    """Look for flaws in a generator, file, pipe or program."""
    from rngsdp.auditing.engine import run_audit
    from rngsdp.sources.opening import open_source

    announce_compiling()
    result = run_audit(open_source(replace(spec, target=file)), settings)
    if json == "-":
        print(json_report.render(result), end="")
    else:
        print(result)
        if json:
            write_whole(json, json_report.render(result).encode())
    return {"pass": 0, "fail": 1, "inconclusive": 3}[result.verdict]
