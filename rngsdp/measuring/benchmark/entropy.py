"""The sections of reports/entropy.md: `rngsdp entropy` beside NIST's `ea_non_iid`, and its bound on known sources."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rngsdp.assessing.api import entropy
from rngsdp.measuring.benchmark.stopwatch import RNGSDP, Command, Timing, timed
from rngsdp.measuring.known_entropy import KNOWN_SOURCES
from rngsdp.pages import Section
from rngsdp.reporting.entropy_wording import format_bits
from rngsdp.units import format_size

NIST_NAMES = {
    "Most Common Value": "most_common_value",
    "Collision": "collision",
    "Markov": "markov",
    "Compression": "compression",
    "t-Tuple": "t_tuple",
    "LRS": "lrs",
    "MultiMCW": "multi_mcw",
    "Lag": "lag",
    "MultiMMC": "multi_mmc",
    "LZ78Y": "lz78y",
}
GENERATORS = ("java", "drand48", "lehmer64", "mwc256", "xorshift32", "mt19937", "pcg64", "philox")
SCALING = ("uniform", "period 1,000", "constant")
LOOSE_LEVEL = 0.5
"""So that a bound which is not one would show in few trials."""


class EntropyPlan(NamedTuple):
    samples: int
    trials: int
    trial_samples: int


FULL, QUICK = EntropyPlan(1_000_000, 40, 4000), EntropyPlan(50_000, 3, 2000)


def entropy_sections(plan: EntropyPlan, scratch: Path, peer: str | None, files: Sequence[Path]) -> Iterator[Section]:
    """Those that need `peer`, the path of NIST's tool, are left out without it."""
    if peer:
        yield _speed(plan, scratch, peer)
    yield _scaling(plan, scratch)  # Before this process grows, since a child's peak memory starts from its parent's.
    if peer and files:
        yield _agreement(files, peer)
    yield _generators(plan)
    yield _coverage(plan)


def _capture(kind: str, size: int, scratch: Path) -> Path:
    rng, path = np.random.default_rng(1), scratch / "samples.bin"
    draws = {
        "uniform": lambda: rng.integers(256, size=size, dtype=np.uint8),
        "normal": lambda: rng.normal(128, 15, size).clip(0, 255),
        "80% one value": lambda: rng.integers(256, size=size) * (rng.random(size) > 0.8),
        "period 1,000": lambda: np.resize(rng.integers(256, size=1000, dtype=np.uint8), size),
        "constant": lambda: np.full(size, 200, np.uint8),
    }
    draws[kind]().astype(np.uint8).tofile(path)
    return path


def _ours(path: Path) -> Command:
    return [*RNGSDP, "entropy", path, "--bits", "8"]


def _warm(command: Command, cores: int | None) -> Timing:
    """The faster of two runs, since the first may compile."""
    return min(timed(command, cores=cores) for _ in range(2))


def _speed(plan: EntropyPlan, scratch: Path, peer: str) -> Section:
    rows = []
    for kind in ("uniform", "normal", "80% one value"):
        path = _capture(kind, plan.samples, scratch)
        theirs, one, every = timed([peer, path, "8"]), _warm(_ours(path), 1), _warm(_ours(path), None)
        times = (theirs.cpu_seconds, one.cpu_seconds, theirs.seconds, every.seconds)
        ratios = (theirs.cpu_seconds / one.cpu_seconds, theirs.seconds / every.seconds)
        rows.append([kind, *(f"{seconds:.1f} s" for seconds in times), *(f"{ratio:.1f}" for ratio in ratios)])
    note = (
        f"Whole processes on {plan.samples:,} 8-bit samples, with kernels already compiled. rngsdp's time includes its "
        "proven bound. CPU time is on one core, and wall time on all."
    )
    header = ["samples", "NIST, CPU", "rngsdp, CPU", "NIST, wall", "rngsdp, wall", "CPU ratio", "wall ratio"]
    return Section("Speed", note, header, rows)


def nist_figures(output: str) -> dict[tuple[str, str], float]:
    """From `ea_non_iid -vv`, by "Literal" or "Bitstring" and our name for the estimator."""
    lines = re.findall(rf"^(Literal|Bitstring) ({'|'.join(NIST_NAMES)}) .*: min entropy = (\S+)", output, re.MULTILINE)
    return {(track, NIST_NAMES[name]): float(figure) for track, name, figure in lines}


def _agreement(files: Sequence[Path], peer: str) -> Section:
    rows = []
    for path in files:
        result, output = entropy(path, format="raw"), timed([peer, "-vv", path]).output
        theirs = nist_figures(output)
        ours = {("Literal", name): figure for name, figure in result.symbol_estimates.items()}
        ours |= {("Bitstring", name): figure / result.bits for name, figure in result.bit_string_estimates.items()}
        worst = max(abs(ours.get(key, np.inf) - theirs.get(key, np.inf)) for key in ours | theirs)
        assessed = float(output.rpartition("Assessed min entropy:")[2])
        figures = [f"{assessed:.9f}", f"{result.sp800_90b:.9f}", f"{len(theirs)}", f"{worst:.0e}"]
        rows.append([path.stem, str(result.bits), *figures, _up(result.proven_at_most)])
    header = ["file", "bits", "NIST", "rngsdp", "estimates", "largest difference", "proven at most"]
    return Section("Agreement", "The assessed figure, and every estimate on symbols and bits.", header, rows)


def _scaling(plan: EntropyPlan, scratch: Path) -> Section:
    rows, sizes = [], (plan.samples, 10 * plan.samples)
    for kind in SCALING:
        short = _warm(_ours(_capture(kind, sizes[0], scratch)), 1)
        long = timed(_ours(_capture(kind, sizes[1], scratch)), cores=1)
        rows.append([kind, *(f"{one.cpu_seconds:.1f} s, {format_size(one.peak_bytes)}" for one in (short, long))])
    note = "CPU time and peak memory for 8-bit samples, on one core."
    return Section("Longer captures", note, ["samples", *(f"{size:,}" for size in sizes)], rows)


def _generators(plan: EntropyPlan) -> Section:
    results = {name: entropy(gen=name, word=8, max_bytes=plan.samples) for name in GENERATORS}
    rows = [[name, format_bits(one.sp800_90b or 0), _up(one.proven_at_most)] for name, one in results.items()]
    note = f"Bits a byte in {plan.samples:,} bytes. Once its seed is known, none of these has any entropy."
    return Section("Deterministic generators", note, ["generator", "SP 800-90B", "proven at most"], rows)


def _coverage(plan: EntropyPlan) -> Section:
    rows, rng = [], np.random.default_rng(1)
    for source in KNOWN_SOURCES:
        trials = (source.draw(rng, plan.trial_samples) for _ in range(plan.trials))
        loose = [entropy(trial, bits=source.bits, false_alarm=LOOSE_LEVEL) for trial in trials]
        misses = sum(min(one.bounds.values()) < source.min_entropy for one in loose)
        long = entropy(source.draw(rng, plan.samples), bits=source.bits)
        figures = [f"{source.min_entropy:.4f}", format_bits(long.sp800_90b or 0), _up(long.proven_at_most)]
        rows.append([source.name, *figures, f"{misses} of {plan.trials}"])
    note = (
        f"The figures are for {plan.samples:,} samples. The last column counts bounds that fell below the truth, on "
        f"{plan.trial_samples:,} samples at `--false-alarm {LOOSE_LEVEL}`, which allows half of them to."
    )
    return Section(
        "Sources of known entropy", note, ["source", "truth", "SP 800-90B", "proven at most", "misses"], rows
    )


def _up(bound: float | None) -> str:
    return "-" if bound is None else format_bits(bound, up=True)
