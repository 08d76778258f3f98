"""`rngsdp report`."""

from typing import Annotated

import typer

from rngsdp.cli.options import with_options
from rngsdp.cli.outputs import Outputs, output_options
from rngsdp.reporting.json_report import load_report


@with_options(outputs=output_options)
def report(file: Annotated[str, typer.Argument(metavar="FILE", help="A report from --json.")], outputs: Outputs) -> int:
    """Show a stored JSON report, or write it in other formats. Exits with the code of its verdict."""
    outputs.check([file])
    return outputs.deliver(load_report(file))
