"""Follows a bias that swings at one frequency, or wanders, and bets that it goes on."""

import cmath
import math
import operator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.base import Witness
from rngsdp.detectors.block import HISTORY, Block, Layout
from rngsdp.detectors.lenses.lens import plain_lens
from rngsdp.detectors.lenses.readouts import Weight
from rngsdp.detectors.lenses.views import View
from rngsdp.detectors.lenses.wording import bit_names, sentence
from rngsdp.detectors.witnesses.images import MOST_RESPONSES, image_p_values
from rngsdp.jit import kernel
from rngsdp.result import Picture


@kernel
def _track(
    ones: NDArray[np.uint8], bits: int, turn: complex, memory: float, trust: float, skip: int, bets: NDArray[np.float64]
) -> tuple[float, float, float]:
    """Bets theta on each surplus s of ones over zeros, from a fading estimate of the swing in the words before it.

    As cosh(theta) <= exp(theta^2 / 2), exp(theta s - bits theta^2 / 2) has mean at most 1. The first `skip` words only
    warm the estimate up. Returns the log e-value, and the sums of theta s and of bits theta^2. `bets` gets the
    first thetas.
    """
    swing, fade = 0j, turn * (1 - 1 / memory)
    step = (1 if abs(turn.imag) * memory < 0.5 else 2) / (memory * bits)
    won = staked = 0.0
    for t in range(len(ones)):
        surplus = 2.0 * ones[t] - bits
        if t >= skip:
            theta = trust * swing.real
            won, staked = won + theta * surplus, staked + bits * theta * theta
            if t - skip < len(bets):
                bets[t - skip] = theta
        swing = (swing + step * surplus) * fade
    return won - staked / 2, won, staked


class LineWitness(Witness):
    def __init__(self, view: View, mask: int, frequency: float, memory: float, trust: float = 1.0) -> None:
        """`frequency` is in cycles per word, and `memory` in words."""
        if not (0 <= frequency <= 0.5 and 1 < memory <= HISTORY and 0 < trust <= 1):
            raise ValueError("the line's frequency, memory or trust is out of range")
        self.lens = plain_lens(view, Weight(mask))
        self.frequency, self.memory, self.trust = frequency, memory, trust
        self.swings = frequency * memory > 3
        """With less than a few periods in memory, it follows a wandering bias."""
        self.power = np.zeros(2)
        """Sums from which the size of the swing is estimated: of bet times outcome, and of bits bet on."""

    @classmethod
    def trained(cls, sample: Block, view: View, mask: int, frequency: float, memories: list[float]) -> Self:
        """With the memory and the trust that do best on `sample`."""
        trials = []
        for memory in memories:
            _, won, staked = cls(view, mask, frequency, max(memory, 2))._run(sample, np.zeros(0))[0]
            trust = min(max(won / (staked or 1), 0.05), 1.0)
            trials.append((trust * won - trust**2 * staked / 2, max(memory, 2), trust))
        return cls(view, mask, frequency, *max(trials)[1:])

    @property
    def key(self) -> tuple[Any, ...]:
        return self.lens, self.frequency

    def _run(
        self, block: Block, bets: NDArray[np.float64], most: int = 1 << 62
    ) -> tuple[tuple[float, float, float], NDArray[np.uint8]]:
        view, readout = self.lens.view, self.lens.readout
        fresh = view.index_from(block.start)
        first = max(view.index_from(block.origin), fresh - min(int(3 * self.memory), 32 * most))
        ones = readout.read(view.words(block, first, max(fresh, min(view.index_until(block.stop), fresh + most))))
        turn, bits = cmath.rect(1, 2 * math.pi * self.frequency), readout.mask.bit_count()
        return _track(ones, bits, turn, float(self.memory), self.trust, fresh - first, bets), ones[fresh - first :]

    def score(self, block: Block) -> float:
        (log_e, won, _), ones = self._run(block, np.zeros(0))
        self.power += won / self.trust, len(ones) * self.lens.readout.mask.bit_count()
        return log_e

    def p_values(self, block: Block) -> NDArray[np.float64]:
        bets = np.zeros(MOST_RESPONSES)
        _, ones = self._run(block, bets, MOST_RESPONSES)
        null = self.lens.null
        against = np.where(bets[: len(ones)] >= 0, len(null) - 1 - ones, ones)
        return image_p_values((np.cumsum(null) - null)[against], null[against], block.rng("line"))

    @property
    def lanes(self) -> int:
        return self.lens.view.lanes(self.lens.readout.mask)

    @property
    def precedence(self) -> float:
        """A swing shows as correlation at many lags, but a steady bias shows as drift."""
        return 0.5 if self.swings else -1.0

    def describe(self, layout: Layout) -> str:
        view, mask = self.lens.view, self.lens.readout.mask
        units = "words" if view.width > 1 else "bytes"
        rms = 50 * math.sqrt(max(self.power[0], 0) / max(self.power[1], 1))
        share = (
            f"the share of ones in {'x[t]' if mask == view.ones else bit_names(mask, view.filler(layout)) + ' of x[t]'}"
        )
        if not self.swings:
            return sentence(
                f"{share} drifts by {rms:.2g} points (rms) over some {self.memory:,.0f} {units}", view, layout
            )
        size = rms * (1 if self.frequency == 0.5 else math.sqrt(2))
        return sentence(
            f"{share} swings by {size:.2g} points, with a period of {1 / self.frequency:.6g} {units}", view, layout
        )

    def pictures(self, layout: Layout) -> list[Picture]:
        return []

    def to_data(self) -> dict[str, Any]:
        view = self.lens.view
        numbers = {"frequency": self.frequency, "memory": self.memory, "trust": self.trust}
        return {"width": view.width, "mask": self.lens.readout.mask, **numbers}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        numbers = (float(data[name]) for name in ("frequency", "memory", "trust"))
        return cls(View(operator.index(data["width"])), operator.index(data["mask"]), *numbers)
