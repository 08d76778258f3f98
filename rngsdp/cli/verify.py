"""`rngsdp verify`."""

from typing import Annotated, Any

import typer

from rngsdp.cli.options import flags_of, one_source, source_options, with_options
from rngsdp.cli.outputs import Outputs, output_options
from rngsdp.cli.progress import progress_bar
from rngsdp.cli.streams import announce_compiling
from rngsdp.options import LimitOptions
from rngsdp.reporting import witness_file
from rngsdp.running.config import make_settings


@with_options(source=source_options, limits=flags_of(LimitOptions), outputs=output_options)
def verify(
    witnesses: Annotated[str, typer.Argument(metavar="WITNESSES", help="A file from `rngsdp audit --witness`.")],
    file: Annotated[str | None, typer.Argument(metavar="FILE", help='A capture; "-" is standard input.')] = None,
    *,
    source: dict[str, Any],
    limits: dict[str, Any],
    outputs: Outputs,
) -> int:
    """Apply saved witnesses, frozen, to another seed or a fixed build.

    \b
      rngsdp audit --gen lcg --witness lcg.witness
      rngsdp verify lcg.witness --gen lcg --seed 7

    Exit codes: 0 the flaw is gone, 1 it is still there, 2 bad usage or input, 3 too little data to tell.
    """
    settings = make_settings(limits)
    outputs.check([witnesses, file or "-"])
    saved = witness_file.load(witnesses)
    spec = one_source(source, file)

    with progress_bar("verifying") as progress:
        from rngsdp.running.verification import open_for, run_verification

        opened = open_for(saved, spec)
        announce_compiling()
        result = run_verification(saved, opened, settings, progress)
    return outputs.deliver(result)
