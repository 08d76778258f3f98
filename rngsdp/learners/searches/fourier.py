"""Lines in the spectrum, and correlation at any lag, of each bit lane and of the number of ones in a word."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.learners.leads import Lead, strongest, table_lead
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.searches.bit_rows import single_bits
from rngsdp.learners.training import trained_line
from rngsdp.learners.views import likely_views, views_with_odds
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.lenses.lens import Lens, parity_lens, plain_lens
from rngsdp.proof.lenses.mixes import Xor
from rngsdp.proof.lenses.readouts import Weight
from rngsdp.proof.lenses.views import View
from rngsdp.proof.witnesses.line import LineWitness

Spectrum = NDArray[np.complex64]
Power = NDArray[np.float32]
BATCH = 8
POOL = 16
LONGEST = 1 << 20
"""Words in a spectrum. A batch of them takes about 100 MiB."""


def _signals(sample: Block, view: View, masks: list[int], pooled: bool = False) -> NDArray[np.float32]:
    """The number of ones under each mask, in each word or each POOL of them, with mean 0 and variance 1 if random."""
    words, sizes = view.words(sample), np.array([[mask.bit_count()] for mask in masks], np.float32)
    if pooled:
        words, sizes = words.view(np.uint64), sizes * POOL
        pools = (np.bitwise_count(words & view.lanes(mask)).reshape(-1, POOL * view.width // 8) for mask in masks)
        signals = np.array([np.einsum("ij->i", pool, dtype=np.uint16) for pool in pools], np.float32)
    else:
        signals = np.bitwise_count(words & np.array(masks, words.dtype)[:, None]).astype(np.float32)
    signals -= sizes / 2
    signals *= 2 / np.sqrt(sizes)
    return signals


def _spectra(sample: Block, view: View, masks: list[int], pooled: bool) -> Iterator[tuple[Spectrum, Power]]:
    """Each entry has mean power 1. Several lanes at a time share the FFT's set-up and its vector instructions."""
    for at in range(0, len(masks), BATCH):
        for spectrum in np.fft.rfft(_signals(sample, view, masks[at : at + BATCH], pooled), norm="ortho"):
            yield spectrum, spectrum.real**2 + spectrum.imag**2


def _highest_line(spectrum: Spectrum, power: Power) -> tuple[float, int]:
    """Its power and its bin. A line between two bins is split over both, with opposite signs."""
    peaks = np.flatnonzero(power[1:-1] > min(6, power[1:-1].max() / 2)) + 1
    beside = [np.abs(spectrum[peaks] - spectrum[peaks + side]) ** 2 / 2 for side in (-1, 1)]
    heights = np.append(np.max([power[peaks], *beside], axis=0), power[-1] / 2)
    return float(heights.max()), int(np.append(peaks, len(power) - 1)[heights.argmax()])


def _line(sample: Block, view: View, mask: int, peak: int) -> LineWitness:
    """Refines the frequency between the bins beside `peak`."""
    signal = _signals(sample, view, [mask])[0]
    length = len(signal) // 32
    turns = -2 * np.pi * peak / len(signal) * np.arange(length)
    pieces = signal[: 32 * length].reshape(32, -1) @ np.array([np.cos(turns), np.sin(turns)], np.float32).T @ [1, 1j]
    pieces *= np.exp(-2j * np.pi * peak * length / len(signal) * np.arange(32))
    shifts = np.linspace(-1, 1, 41)
    shift = shifts[np.abs(np.exp(-2j * np.pi * np.outer(shifts, np.arange(32) / 32)) @ pieces).argmax()]
    frequency = 0.5 if 2 * peak == len(signal) else min(float(peak + shift) / len(signal), 0.5)
    return trained_line(sample, view, mask, frequency, [len(signal) / part for part in (2, 8, 64)])


def _strongest_lag(power: Power, count: int) -> tuple[float, int]:
    """From a power spectrum whose entries have mean 1: half the squared z-score of the best lag, and that lag."""
    correlations = np.abs(np.fft.irfft(power, count)[1 : count // 2])
    lag = int(correlations.argmax())
    return float(correlations[lag]) ** 2 * count / 2 - math.log(count / 2), lag + 1


def _masks(layout: Layout, view: View) -> list[int]:
    """Each bit of a word, and last the whole word."""
    filler = view.filler(layout)
    return [*single_bits(filler, view.bits), view.ones >> filler << filler]


def _line_lead(sample: Block, view: View, mask: int, spectrum: Spectrum, power: Power, tried: int) -> Lead:
    height, peak = _highest_line(spectrum, power)
    return Lead(height - math.log(8 * len(spectrum) * tried), partial(_line, sample, view, mask, peak))


@dataclass(eq=False)
class Spectra(Search):
    """Lines and lags of the number of ones under each mask. Single bits are also pooled, for a lag that they share."""

    masks: list[int]
    first: int = 1 << 10

    def size(self, level: int) -> int:
        return doubled(min(self.first << 2 * level, LONGEST) * self.view.width)

    def work(self, level: int, size: int) -> float:
        count = size / self.view.width
        return len(self.masks) * (35 + count * math.log2(count) / 1500)

    def run(self, sample: Block, level: int) -> Lead | None:
        view, masks, count = self.view, self.masks, len(sample.data) // self.view.width
        together, lanes = np.zeros(count // 2 + 1, np.float32), [mask for mask in masks if mask.bit_count() == 1]
        leads = []
        for mask, (spectrum, power) in zip(masks, _spectra(sample, view, masks, pooled=False), strict=True):
            leads.append(_line_lead(sample, view, mask, spectrum, power, len(masks)))
            score, lag = _strongest_lag(power, count)
            if mask in lanes:
                together += power
                lens = partial(parity_lens, view, {0: mask, lag: mask})
                leads.append(table_lead(score - math.log(len(masks)), lens, sample))
            else:
                leads.append(table_lead(score, partial(plain_lens, view, Weight(mask), (lag,)), sample))
        if len(lanes) > 1:
            score, lag = _strongest_lag(together / np.float32(math.sqrt(len(lanes))), count)
            lens = partial(Lens, view, Xor.of_words([0, lag], view.bits), Weight(sum(lanes)))
            leads.append(table_lead(score, lens, sample))
        return strongest(leads)


@dataclass(eq=False)
class SlowLines(Search):
    """Lines with a period of some dozens of words or more, in far more data than a full spectrum can afford."""

    def size(self, level: int) -> int:
        return doubled(1024 * POOL * self.view.width, level)

    def work(self, level: int, size: int) -> float:
        return (self.view.bits + 1) * (35 + size / 12_000 + size / self.view.width / POOL / 200)

    def run(self, sample: Block, level: int) -> Lead | None:
        masks = _masks(sample.layout, self.view)
        spectra = zip(masks, _spectra(sample, self.view, masks, pooled=True), strict=True)
        return strongest(_line_lead(sample, self.view, mask, *pair, len(masks)) for mask, pair in spectra)


def searches(layout: Layout) -> Iterator[Search]:
    likely = likely_views(layout)[0]
    yield SlowLines(likely, 1)
    for view, odds in views_with_odds(layout, swaps=False, offsets=False):
        yield Spectra(view, odds * (1 if view == likely else 4), _masks(layout, view))
        yield Spectra(view, odds * 2, _masks(layout, view)[-1:])


def deep_searches(layout: Layout) -> Iterator[Search]:
    """The lowest bit alone, on far longer samples. In a sum of generators it has the shortest period."""
    view = likely_views(layout)[0]
    yield Spectra(view, 1, _masks(layout, view)[:1], first=1 << 16)
