"""Each kind of witness alone, with stake 1. In a whole audit, small stakes would hide one whose bets are unfair."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rngsdp.measuring.calibration.checks import Check
from rngsdp.measuring.calibration.streams import noise
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.health.bursts import BurstWitness, ProportionWitness
from rngsdp.proof.health.copies import CopyWitness
from rngsdp.proof.health.lanes import LaneWitness
from rngsdp.proof.lenses.lens import Lens, parity_lens, plain_lens
from rngsdp.proof.lenses.mixes import Sum, Xor
from rngsdp.proof.lenses.readouts import Field, Range, Residue, Weight
from rngsdp.proof.lenses.views import View
from rngsdp.proof.witnesses.base import Witness
from rngsdp.proof.witnesses.birthday import BirthdayWitness
from rngsdp.proof.witnesses.census import CensusWitness
from rngsdp.proof.witnesses.echo import EchoWitness
from rngsdp.proof.witnesses.line import LineWitness
from rngsdp.proof.witnesses.sdp import SdpWitness
from rngsdp.proof.witnesses.spacing import SpacingWitness, WindowShape
from rngsdp.proof.witnesses.table import TableWitness
from rngsdp.sdp.bases import orthonormalised
from rngsdp.sdp.bitgrid import BitGrid

LEVELS = (0.01, 0.001)
BLOCKS, BLOCK = 8, 512
SPREAD = 1.2
"""Nats by which a table's wealth moves in a block: about what brings it to the levels most often."""


class Specimen(NamedTuple):
    make: Callable[[], Witness]
    block: int = BLOCK
    layout: Layout = Layout()
    cost: int = 1
    """A witness that needs long runs gets this many times fewer."""


def _table(lens: Lens, ordered: bool = False) -> Specimen:
    """Its template follows the number of ones if `ordered`, and is otherwise arbitrary."""
    contexts, responses = lens.shape
    shape = np.random.default_rng(0).normal(size=lens.shape)
    if ordered:
        shape = np.outer(np.arange(contexts) - (contexts - 1) / 2 if lens.given else [1], np.arange(responses))
    shape = shape - (shape @ lens.null)[:, None]
    variance = (shape**2 @ lens.null) @ (lens.null if contexts == responses else np.full(contexts, 1 / contexts))
    ratios = np.exp(shape * SPREAD / math.sqrt(variance * BLOCK / lens.view.width / lens.period))
    return Specimen(lambda: TableWitness(lens, ratios, recurrence=False))


def _sdp() -> Witness:
    grid = BitGrid.fitting(32, 1, 31)
    fields = orthonormalised(np.random.default_rng(0).normal(size=(4, grid.pixels)))
    return SdpWitness(grid, fields, np.array([0.3, 0, 0, 0]), np.array([1, 1.5, 1.3, 0.7]))


WORDS, ONES = View(4), (1 << 32) - 1
SPECIMENS = {
    "sdp": Specimen(_sdp, layout=Layout(32, 1)),
    "byte histogram": _table(plain_lens(View(1), Field(0, 8))),
    "field given earlier ones": _table(plain_lens(WORDS, Field(0, 2), (1, 2))),
    "field given its place": _table(replace(plain_lens(WORDS, Field(0, 1), (1,)), cycle=4)),
    "parity, every other word": _table(parity_lens(WORDS, {0: 5, 1: 1, 3: 1 << 31}, 2, 1)),
    "ones in an XOR difference": _table(Lens(WORDS, Xor.of_words([0, 1], 32), Weight(ONES)), ordered=True),
    "ones in a shifted XOR": _table(Lens(WORDS, Xor(((0, 0, ONES), (0, 3, ONES))), Weight(ONES - 7)), ordered=True),
    "ones given earlier ones": _table(plain_lens(View(8), Weight(2**64 - 1), (1,)), ordered=True),
    "sum with an even factor": _table(Lens(View(1), Sum(((0, 12), (1, 5), (2, -3))), Range(2, 6, 60, 20))),
    "sum of offset, swapped words": _table(Lens(View(4, 3, True), Sum(((0, 1), (1, -2), (2, 1))), Field(24, 3))),
    "residue given earlier ones": _table(plain_lens(View(1), Residue(255), (1, 3))),
    "equal bytes": _table(Lens(View(1), Xor.of_words([0, 1], 8), Range(0, 8, 0, 1))),
    "line": Specimen(lambda: LineWitness(View(1), 128, 0.1, 200, 0.7)),
    "drift": Specimen(lambda: LineWitness(WORDS, ONES, 0, 30, 0.8)),
    "census": Specimen(CensusWitness),
    # Only with few counted bits do echoes come by chance.
    "echo": Specimen(EchoWitness, layout=Layout(8, 7), cost=2),
    "spacing": Specimen(lambda: SpacingWitness(WindowShape(View(1), 1, 6, 16), 200)),
    "birthday": Specimen(BirthdayWitness, block=1 << 16, cost=4),
    "copy": Specimen(CopyWitness, layout=Layout(8, 5), cost=4),
    "lane": Specimen(LaneWitness, cost=4),
    "burst": Specimen(BurstWitness, layout=Layout(16, 4), cost=4),
    "proportion": Specimen(lambda: ProportionWitness(4), cost=4),
}


def peak_wealth(name: str, seed: object) -> float:
    """The log of the most that a fresh witness ever holds over a sound stream."""
    specimen = SPECIMENS[name]
    witness, data = specimen.make(), noise((name, seed), BLOCKS * specimen.block)
    stops = range(specimen.block, len(data) + 1, specimen.block)
    blocks = (Block(data[:stop], stop - specimen.block, stop, specimen.layout, repr(seed).encode()) for stop in stops)
    return float(np.cumsum([witness.score(block) for block in blocks]).max())


def witness_checks(name: str, seed: int, runs: int) -> list[Check]:
    peaks = np.array([peak_wealth(name, (seed, run)) for run in range(runs // SPECIMENS[name].cost)])
    return [Check(name, level, len(peaks), int((peaks >= -math.log(level)).sum())) for level in LEVELS]
