"""The headline timings, side by side with PractRand."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from rngsdp.measuring.benchmark.stopwatch import RNGSDP, Command, Timing, emit, timed
from rngsdp.units import format_size

HEADER = ("work", "rngsdp", "PractRand", "ratio")
Line = tuple[str, str, str, str]


def _line(work: str, ours: float, theirs: float | None, memory: bool = False) -> Line:
    show = format_size if memory else "{:.2f} s".format
    return work, show(ours), show(theirs) if theirs else "", f"{ours / theirs:.2f}" if theirs else ""


def speed_lines(folder: Path, peer: str | None, size: int, repeats: int) -> Iterator[Line]:
    def race(ours: Command, theirs: Command, feed: Command, cores: int | None, code: int) -> list[Timing | None]:
        """The median run of each. They take turns, so that a change in the machine's speed affects both."""
        runs = [
            (timed([*RNGSDP, *ours], feed, cores, codes=[code]), peer and timed([peer, *theirs], feed, cores))
            for _ in range(repeats)
        ]
        return [statistics.median_low(side) or None for side in zip(*runs, strict=True)]

    def line(work: str, pair: list[Timing | None], memory: bool = False) -> Line:
        ours, theirs = (timing and (timing.peak_bytes if memory else timing.seconds) for timing in pair)
        return _line(work, ours or 0, theirs or None, memory)

    sound, weak = emit(folder / "sound.bin", "sfc64", size), emit(folder / "weak.bin", "java", 16 << 20)
    cold = timed([*RNGSDP, "audit", "--gen", "pcg32"], environment={"NUMBA_CACHE_DIR": str(folder / "cache")})
    timed([*RNGSDP, "audit", "--gen", "pcg32"])
    name, limit = format_size(size), f"{size >> 20}MB"
    for word, told in (("64", "told 64-bit words"), ("", "word size unknown")):
        ours = ["audit", "-", "--max-bytes", limit, *["--word", word] * bool(word)]
        theirs = [f"stdin{word}", "-tlmin", limit, "-tlmax", limit]
        yield line(f"{name} from a pipe, one core, {told}", race(ours, theirs, ["cat", sound], 1, 0))
        both = race(ours, [*theirs, "-multithreaded"], ["cat", sound], 2, 0)
        yield line(f"{name} from a pipe, two cores, {told}", both)
    yield line("launch to FAIL on `java`", race(["audit", "-"], ["stdin32", "-tlmin", "1KB"], ["cat", weak], None, 1))
    yield line(f"peak memory, {name}", both, memory=True)
    longer = timed([*RNGSDP, "audit", "-", "--max-bytes", str(10 * size)], [*RNGSDP, "emit", "--gen", "sfc64"])
    yield _line(f"peak memory, {format_size(10 * size)}", longer.peak_bytes, None, memory=True)
    yield _line("first run: compiling, and 256 MiB of `pcg32`", cold.seconds, None)
    yield _line("`--help`", timed([*RNGSDP, "--help"]).seconds, None)
