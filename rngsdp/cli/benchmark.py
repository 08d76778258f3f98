"""`rngsdp benchmark`."""

import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from rngsdp.cli.long_runs import Out, prepare_folder, progress_bar, show
from rngsdp.cli.streams import say
from rngsdp.errors import RngsdpError
from rngsdp.files import write_whole
from rngsdp.pages import Section, render_page


def benchmark(
    only: Annotated[
        Literal["speed", "detection", "composed", "entropy"] | None, typer.Option(help="Make just one of the reports.")
    ] = None,
    samples: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Compare with ea_non_iid on the .bin files here.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Use 32 MiB in place of 1 GiB.")] = False,
    out: Out = "reports",
) -> None:
    """Measure speed and bytes to detection, beside PractRand if its RNG_test is on the PATH. Needs an idle machine.

    The entropy report compares with NIST's ea_non_iid, if that is on the PATH.
    """
    if sys.platform != "linux":
        raise RngsdpError("the benchmark pins processes to cores, which it can do only on Linux")
    from rngsdp.measuring.benchmark import stopwatch, suite

    files = sorted(Path(samples).glob("*.bin")) if samples else []
    if samples and not files:
        raise RngsdpError(f"--samples: there are no .bin files in {samples}")
    folder, plan, peer = prepare_folder(out), suite.QUICK if quick else suite.FULL, stopwatch.find_practrand()
    version = "no PractRand"
    if peer:
        version = stopwatch.timed([peer, "-version"]).output.splitlines()[0].rpartition("using ")[2]
    elif only != "entropy":
        say("RNG_test is not on the PATH, so PractRand's columns stay empty")

    def write(name: str, title: str, sections: list[Section], version: str = version) -> None:
        method = (
            f"Made by `rngsdp benchmark{' --quick' * quick}` on {len(os.sched_getaffinity(0))} cores of {_processor()},"
            f" with Python {platform.python_version()} and {version}."
        )
        page = folder / f"{name}{'-quick' * quick}.md"
        write_whole(page, render_page(title, [method], sections).encode())
        print(f"The tables are in {page}.\n")

    if only in (None, "speed"):
        with tempfile.TemporaryDirectory() as scratch:
            write("speed", "Speed", [show(one, folder) for one in suite.speed_sections(plan, Path(scratch), peer)])
    if only in (None, "detection"):
        with progress_bar() as step:
            section = suite.detection_section(plan, peer, step("generators"))
        write("detection", "Detection", [show(section, folder)])
    if only in (None, "composed"):
        from rngsdp.measuring.benchmark.composed import composed_sections

        with progress_bar() as step:
            shown = [show(one, folder) for one in composed_sections(plan.composed, plan.size // 32, peer, step)]
        write("composed", "Composed generators", shown)
    if only in (None, "entropy"):
        from rngsdp.measuring.benchmark import entropy

        nist = shutil.which("ea_non_iid")
        version = stopwatch.timed([nist, "--version"]).output.split()[1] if nist else ""
        with tempfile.TemporaryDirectory() as scratch:
            sections = entropy.entropy_sections(entropy.QUICK if quick else entropy.FULL, Path(scratch), nist, files)
            shown = [show(one, folder) for one in sections]
        write("entropy", "Entropy", shown, f"NIST's ea_non_iid {version}" if nist else "no ea_non_iid")


def _processor() -> str:
    names = [line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name")]
    return names[0].partition(": ")[2] if names else platform.machine()
