"""The experiment of Hosseini and Bethge."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from rngsdp.papers.comparison import Comparison
from rngsdp.papers.populations.base import Progress
from rngsdp.papers.populations.photographs import Photographs
from rngsdp.papers.redundancy.reduction import PATCHES, Redundancy, measure_redundancy

POSTER_LAYERS = (0.162, 0.081, 0.034, 0.021, 0.013, 0.009, 0.006, 0.004, 0.003, 0.002)
POSTER_RADIAL = (0.342, 0.073)
QUICK_SIZES = (8, 20_000)
LAYERS = 12
"""Two more than the poster lists, to see whether the model then declines."""


def run(photographs: Sequence[str | Path], quick: bool, seed: int, progress: Progress) -> Redundancy:
    size, patches = QUICK_SIZES if quick else (12, PATCHES)
    population = Photographs(photographs, size, log_intensity=True)
    return measure_redundancy(population, patches=patches, layers=LAYERS, seed=seed, progress=progress)


def note(result: Redundancy) -> str:
    rows, columns = result.filters.shape[1:]
    return f"Bits per pixel; fitted to {result.patches:,} patches of {rows} x {columns}, judged on {result.held_out:,}."


def rows(result: Redundancy) -> Iterator[Comparison]:
    for layer, (ours, theirs) in enumerate(zip_longest(result.ica_layers, POSTER_LAYERS), 1):
        yield Comparison(f"ICA, layer {layer}", f"{theirs or ''}", f"{ours:.3f}")
    listed = len(POSTER_LAYERS)
    later = sum(result.ica_layers[listed:])
    yield Comparison("ICA declines after layer ten", "yes", f"{'yes' if later < 0 else 'no'} ({later:+.4f})")
    yield Comparison("radial Gaussianization", f"{POSTER_RADIAL[0]}", f"{result.radial:.3f}")
    yield Comparison("ICA after it", f"{POSTER_RADIAL[1]}", f"{result.ica_after_radial:.3f}")
    deep, shallow = sum(result.ica_layers[:listed]), result.radial + result.ica_after_radial
    yield Comparison("total, ten layers of ICA", f"{sum(POSTER_LAYERS):.3f}", f"{deep:.3f}")
    yield Comparison("total, radial and ICA", f"{sum(POSTER_RADIAL):.3f}", f"{shallow:.3f}")
    yield Comparison("the two-layer model is ahead", "yes", "yes" if shallow > deep else "no")
    yield Comparison("symmetric whitening's share of both", "", f"{result.whitening:.3f}")
