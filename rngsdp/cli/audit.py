"""`rngsdp audit`."""

import itertools
import re
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from rngsdp.cli.options import one_source, option, settings_options, source_options, with_options
from rngsdp.cli.outputs import Outputs, output_options
from rngsdp.cli.progress import progress_bar
from rngsdp.cli.streams import announce_compiling, say_compiling
from rngsdp.compiling import skip_blas_probe
from rngsdp.errors import RngsdpError
from rngsdp.result import Outcome
from rngsdp.running.batch import plan, run_batch
from rngsdp.running.settings import Settings
from rngsdp.sources.spec import SourceSpec


@with_options(source=source_options, settings=settings_options, outputs=output_options)
def audit(
    *,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE", help='Captures to audit; "-" is standard input.')
    ] = None,
    source: dict[str, Any],
    seeds: Annotated[str | None, option("LIST", "One audit for each seed: 0..99, or 1,5,9.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Run a batch on this Dask cluster.")] = None,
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
    outcome: Outcome
    if len(files) > 1 or seeds is not None:
        sources = plan(source, files, None if seeds is None else _parse_seeds(seeds))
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


def _parse_seeds(text: str) -> Iterator[int]:
    spans = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(-?\d{1,100})\s*(?:\.\.\s*(-?\d{1,100})\s*)?", part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise RngsdpError(f"--seeds takes a rising range such as 0..99, or a list such as 1,5,9, not {text!r}")
        spans.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return itertools.chain(*spans)
