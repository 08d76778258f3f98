"""`rngsdp calibrate`."""

from typing import Annotated

import typer

from rngsdp.cli.long_runs import Out, prepare_folder, progress_bar, show
from rngsdp.cli.streams import FAIL, PASS
from rngsdp.files import write_whole
from rngsdp.pages import render_page


def calibrate(
    quick: Annotated[bool, typer.Option("--quick", help="Run a small slice: about a minute.")] = False,
    out: Out = "reports",
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Seed of all the streams.")] = 0,
) -> int:
    """Audit sound streams to check the false-alarm bound and the rejection rates. Exits with 1 if one is broken."""
    from rngsdp.measuring.calibration import suite

    folder = prepare_folder(out)
    with progress_bar() as step:
        results = [
            (show(section, folder), holds)
            for section, holds in suite.calibrate(suite.QUICK if quick else suite.FULL, seed, step)
        ]
    method = (
        f"Made by `rngsdp calibrate{' --quick' * quick} --seed {seed}`. Sound streams come from numpy's PCG64DXSM."
        " The bands of each table are exact binomial ones, and hold together with probability 99.9%."
    )
    page = folder / f"calibration{'-quick' * quick}.md"
    write_whole(page, render_page("Calibration", [method], [section for section, _ in results]).encode())
    print(f"The tables are in {page}.")
    return PASS if all(holds for _, holds in results) else FAIL
