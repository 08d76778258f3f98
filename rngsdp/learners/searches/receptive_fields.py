"""The structure detection procedure: receptive fields on Gaussian-replaced bit-images."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.learners.base import PROMISING
from rngsdp.learners.leads import Lead
from rngsdp.learners.search import Search, doubled
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.lenses.views import View
from rngsdp.proof.witnesses.sdp import FIELDS, MEAN_LIMIT, VARIANCE_LIMITS, SdpWitness, whole_images
from rngsdp.sdp.bases import leading_eigenfields
from rngsdp.sdp.bitgrid import BitGrid
from rngsdp.sdp.replacement import replace_bits
from rngsdp.sdp.rotation import refine

Fields = NDArray[np.float32]
FIRST_IMAGES = 256
"""A quarter of the images are held out, to fit the templates."""
MOST_IMAGES = 1 << 14
"""They take 64 MiB as floats."""
NOISE_NATS = 33
"""Taken off the held-out fit, which on a random stream is about gamma(FIELDS): promising once in 10,000."""


@dataclass(eq=False)
class ReceptiveFields(Search):
    """Starts from the eigenbasis of the newest images, and refines fields that showed promise by planar rotations."""

    grid: BitGrid
    promising: Fields | None = field(default=None, init=False, repr=False)

    def size(self, level: int) -> int:
        return doubled(min(FIRST_IMAGES << level, MOST_IMAGES) * self.grid.image_bytes)

    def work(self, level: int, size: int) -> float:
        images = size / self.grid.image_bytes
        side = min(0.75 * images, self.grid.pixels)
        return 2000 + side**3 / 8000 + images * (6 + side / 60)

    def run(self, sample: Block, level: int) -> Lead:
        bits = self.grid.unpack(whole_images(self.grid, sample, sample.origin))
        kept = len(bits) // 4
        # As the paper found, training needs no Gaussian replacement, which would only add noise.
        training = 2 * bits[kept:].astype(np.float32) - 1
        held_out = replace_bits(bits[:kept], sample.rng("sdp learn"))
        bases = [leading_eigenfields(training, FIELDS)]
        if self.promising is not None:
            bases.append(refine(self.promising, training[-FIRST_IMAGES:], gain=1.3))
        nats, fields, means, variances = max((_fit(fields, held_out) for fields in bases), key=lambda fit: fit[0])
        self.promising = fields if nats - NOISE_NATS >= PROMISING else None
        return Lead(nats - NOISE_NATS, partial(SdpWitness, self.grid, fields, means, variances))


def searches(layout: Layout) -> Iterator[Search]:
    word = layout.word or 32
    yield ReceptiveFields(View(word // 8), 1, BitGrid.fitting(word, layout.filler, word - layout.filler))


def _fit(fields: Fields, held_out: Fields) -> tuple[float, Fields, NDArray[np.float64], NDArray[np.float64]]:
    """How much better than the null the fields' own normal laws fit, in nats. Then the fields, strongest first, and
    the means and variances to bet on."""
    responses = (held_out @ fields.T).astype(float)
    means, variances = responses.mean(axis=0), responses.var(axis=0)
    nats = len(responses) / 2 * (means**2 + variances - 1 - np.log(variances))
    # Shrink what chance could explain towards a slight excess of energy, for which the fields were chosen.
    trust = 1 - 2 / np.maximum(nats, 2)
    shrunk_means = trust * means * (1 - 1 / np.maximum(len(responses) * means**2 / variances / 4, 1))
    variances = trust * (means**2 + variances - shrunk_means**2) + (1 - trust) * 1.05
    order = np.argsort(-(shrunk_means**2 + variances), kind="stable")
    means, variances = shrunk_means.clip(-MEAN_LIMIT, MEAN_LIMIT), variances.clip(*VARIANCE_LIMITS)
    return float(nats.sum()), fields[order], means[order], variances[order]
