"""Lines in the spectrum, and correlation at any lag, of each bit lane and of the number of ones in a word."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.lens import Lens, parity_lens, plain_lens
from rngsdp.detectors.lenses.mixes import Xor
from rngsdp.detectors.lenses.readouts import Weight
from rngsdp.detectors.lenses.views import View
from rngsdp.detectors.searches.bit_rows import single_bits
from rngsdp.detectors.searching import Lead, table_lead
from rngsdp.detectors.witnesses.line import LineWitness


def _signal(sample: Block, view: View, mask: int) -> NDArray[np.float32]:
    """The number of ones under `mask`, with mean 0 and variance 1 if they are random."""
    signal = np.bitwise_count(view.words(sample) & mask).astype(np.float32)
    signal -= mask.bit_count() / 2
    signal *= 2 / math.sqrt(mask.bit_count())
    return signal


def _line(sample: Block, view: View, mask: int, peak: int) -> LineWitness:
    """Refines the frequency between the bins beside `peak`."""
    signal = _signal(sample, view, mask)
    times = np.arange(len(signal)) / len(signal)
    pieces = (signal * np.exp(-2j * np.pi * peak * times))[: len(signal) // 32 * 32].reshape(32, -1).sum(axis=1)
    shifts = np.linspace(-1, 1, 41)
    shift = shifts[np.abs(np.exp(-2j * np.pi * np.outer(shifts, np.arange(32) / 32)) @ pieces).argmax()]
    frequency = 0.5 if 2 * peak == len(signal) else min(float(peak + shift) / len(signal), 0.5)
    return LineWitness.trained(sample, view, mask, frequency, [len(signal) / part for part in (2, 8, 64)])


def _strongest_lag(power: NDArray[np.float32], count: int) -> tuple[float, int]:
    """From a power spectrum whose entries have mean 1: half the squared z-score of the best lag, and that lag."""
    correlations = np.abs(np.fft.irfft(power, count)[1 : count // 2])
    lag = int(correlations.argmax())
    return float(correlations[lag]) ** 2 * count / 2 - math.log(count / 2), lag + 1


def lines_and_lags(sample: Block, view: View, *, lanes: bool = True, lane_lags: bool = False) -> Lead:
    filler = view.filler(sample.layout)
    whole = view.ones >> filler << filler
    masks = [whole, *(single_bits(filler, view.bits) if lanes else [])]
    count, price = len(view.words(sample)), math.log(len(masks))
    pooled = np.zeros(count // 2 + 1, np.float32)
    leads = []
    for mask in masks:
        spectrum = np.fft.rfft(_signal(sample, view, mask))
        power = (spectrum.real**2 + spectrum.imag**2) / np.float32(count)
        peak = int(power[1:].argmax()) + 1
        height = float(power[peak]) / (2 if 2 * peak == count else 1)
        leads.append(Lead(height - math.log(count) - price - 1, partial(_line, sample, view, mask, peak)))
        if mask == whole:
            score, lag = _strongest_lag(power, count)
            leads.append(table_lead(score, partial(plain_lens, view, Weight(whole), (lag,)), sample))
            continue
        pooled += power
        if lane_lags:
            score, lag = _strongest_lag(power, count)
            leads.append(table_lead(score - price, partial(parity_lens, view, {0: mask, lag: mask}), sample))
    if lanes:
        score, lag = _strongest_lag(pooled / np.float32(math.sqrt(len(masks) - 1)), count)
        leads.append(table_lead(score, partial(Lens, view, Xor.of_words([0, lag], view.bits), Weight(whole)), sample))
    return max(leads, key=lambda lead: lead.score)
