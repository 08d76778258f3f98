"""`rngsdp audit`."""

from typing import Annotated, Any

import typer

from rngsdp.cli.options import flags_of, one_source, settings_options, source_options, with_options
from rngsdp.cli.outputs import Outputs, output_options
from rngsdp.cli.progress import progress_bar
from rngsdp.cli.streams import announce_compiling, say_compiling
from rngsdp.compiling import skip_blas_probe
from rngsdp.errors import RngsdpError
from rngsdp.options import BatchOptions
from rngsdp.result import Outcome
from rngsdp.running.batch import plan, run_batch
from rngsdp.running.config import read_options
from rngsdp.running.settings import Settings
from rngsdp.sources.spec import SourceSpec


@with_options(source=source_options, batch=flags_of(BatchOptions), settings=settings_options, outputs=output_options)
def audit(
    *,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE", help='Captures to audit; "-" is standard input.')
    ] = None,
    source: dict[str, Any],
    batch: dict[str, Any],
    settings: Settings,
    outputs: Outputs,
) -> int:
    """Look for flaws in a generator, file, pipe or program.

    \b
      rngsdp audit --gen lcg
      rngsdp audit capture.bin
      ./mygen | rngsdp audit --word 32
      rngsdp audit --cmd './mygen {seed}' --seeds 0..99

    A report's PATH may be "-", which sends it alone to standard output.
    Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 inconclusive.
    """
    files = files or []
    outputs.check(files)
    seeds, scheduler = read_options(batch, BatchOptions).get("seeds"), batch["scheduler"]
    outcome: Outcome
    if len(files) > 1 or seeds is not None:
        sources = plan(source, files, seeds)
        with progress_bar("auditing", in_bytes=False) as progress:
            outcome = run_batch(sources, settings, scheduler, progress, say_compiling)
    elif scheduler is not None:
        raise RngsdpError("--scheduler runs a batch: give several files, or --seeds")
    else:
        outcome = _audit_one(one_source(source, files[0] if files else None), settings)
    return outputs.deliver(outcome)


def _audit_one(spec: SourceSpec, settings: Settings) -> Outcome:
    from rngsdp.sources.opening import open_source

    with progress_bar("auditing") as progress:
        source = open_source(spec)
        from rngsdp.running.engine import run_audit

        announce_compiling()
        skip_blas_probe()
        return run_audit(source, settings, progress)
