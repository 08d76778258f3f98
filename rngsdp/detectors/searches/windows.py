"""The joint histogram of one small field over successive words, and its whole Walsh spectrum."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.lens import MOST_CELLS, parity_lens, plain_lens
from rngsdp.detectors.lenses.readouts import Field
from rngsdp.detectors.lenses.views import View
from rngsdp.detectors.searches.histograms import dense_nats, walsh_transform
from rngsdp.detectors.searches.leads import Lead, table_lead
from rngsdp.jit import kernel, load64


@kernel
def _count_windows(data: NDArray[np.uint8], width: int, low: int, bits: int, counts: NDArray[np.float32]) -> None:
    """The newest word's field is lowest in a window."""
    window, last = np.uint64(0), np.uint64(len(counts) - 1)
    field = np.uint64((1 << bits) - 1)
    for t in range((len(data) - 8) // width + 1):
        window = (window << np.uint64(bits) | load64(data, t * width) >> np.uint64(low) & field) & last
        counts[window] += np.float32(1)


def window_spectrum(sample: Block, view: View, *, bits: int, words: int, top: bool = False) -> Lead | None:
    """Looks at the lowest (or highest) `bits` of `words` successive words: any parity of them, or their whole table."""
    low = view.bits - bits if top else view.filler(sample.layout)
    if low < 0 or low + bits > view.bits:
        return None
    counts = np.zeros(1 << bits * words, np.float32)
    _count_windows(view.words(sample).view(np.uint8), view.width, low, bits, counts)
    total = float(counts.sum())
    counts -= total / len(counts)
    dense = -math.inf
    if len(counts) <= min(MOST_CELLS, total):
        freedom = len(counts) - (len(counts) >> bits)
        margin = counts.reshape(-1, 1 << bits).sum(axis=1)
        dense = dense_nats(float(counts @ counts - margin @ margin / (1 << bits)) * len(counts) / total, freedom) - 2
    walsh_transform(counts)
    np.abs(counts, out=counts)
    mask = int(counts[1:].argmax()) + 1
    sparse = float(counts[mask]) ** 2 / (2 * total) - math.log(len(counts))
    if dense > max(0, sparse):
        return table_lead(dense, partial(plain_lens, view, Field(low, bits), tuple(range(1, words))), sample)
    masks = {lag: (mask >> lag * bits & (1 << bits) - 1) << low for lag in range(words)}
    return table_lead(sparse, partial(parity_lens, view, masks), sample)
