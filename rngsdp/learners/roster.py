"""Which learners and ready-made witnesses each detector has, and each learner's share of the work."""

from collections.abc import Callable, Collection, Iterable

from rngsdp.learners.ladder import Ladder
from rngsdp.learners.scheduler import Member
from rngsdp.learners.search import Search
from rngsdp.learners.searches import (
    bit_relations,
    differences,
    fourier,
    histograms,
    linear,
    long_lags,
    matches,
    periodic_bits,
    receptive_fields,
    reduction,
    repeats,
    residues,
    shifts,
    weights,
    windows,
)
from rngsdp.learners.watching import Watcher
from rngsdp.proof.block import Layout
from rngsdp.proof.witnesses.base import Witness
from rngsdp.proof.witnesses.birthday import BirthdayWitness
from rngsdp.proof.witnesses.census import CensusWitness
from rngsdp.proof.witnesses.echo import EchoWitness

LADDERS: list[tuple[str, float, Callable[[Layout], Iterable[Search]]]] = [
    ("sdp", 0.10, receptive_fields.searches),
    ("frequency", 0.01, windows.value_searches),
    ("lattice", 0.12, reduction.searches),
    ("lattice", 0.04, long_lags.searches),
    ("lattice", 0.02, residues.searches),
    ("parity", 0.22, linear.searches),
    ("parity", 0.20, bit_relations.searches),
    ("parity", 0.02, shifts.searches),
    ("parity", 0.04, windows.searches),
    ("difference", 0.07, differences.searches),
    ("difference", 0.03, periodic_bits.searches),
    ("repeat", 0.01, matches.searches),
    ("repeat", 0.01, repeats.searches),
    ("spectrum", 0.11, fourier.searches),
]
"""The shares sum to 1."""
WATCHERS: list[tuple[str, type[Watcher]]] = [
    ("repeat", repeats.RecentRepeats),
    ("repeat", matches.EqualNeighbours),
    ("spectrum", weights.WeightProducts),
    ("frequency", histograms.UnevenBytes),  # last, when the census has counted the block's bytes
]


def learners_of(detectors: Collection[str], layout: Layout) -> list[Member]:
    ladders = [Member(name, Ladder(make(layout)), share) for name, share, make in LADDERS if name in detectors]
    return ladders + [Member(name, watcher(), 0) for name, watcher in WATCHERS if name in detectors]


def opening_witnesses(detector: str, layout: Layout) -> list[Witness]:
    """Those that need no learning. They bet from the first byte and are never retired."""
    if detector == "repeat":
        return [EchoWitness(), *(BirthdayWitness(offset) for offset in range(1 if layout.filler else 4))]
    return [CensusWitness()] if detector == "frequency" else []
