"""The structure detection procedure as a detector: receptive fields on Gaussian-replaced bit-images."""

import base64
from collections.abc import Callable, Hashable
from dataclasses import asdict
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.base import Detector, Witness
from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.wording import bit_names
from rngsdp.result import Picture
from rngsdp.sdp.bases import leading_eigenfields, orthonormalised, orthonormality_error
from rngsdp.sdp.bitgrid import BitGrid
from rngsdp.sdp.replacement import replace_bits
from rngsdp.sdp.rotation import refine
from rngsdp.sdp.templates import MASSES, Templates, null_ratios

FIELDS = 16
BASIS_IMAGES = 192
TEMPLATE_IMAGES = 64
SCORED_IMAGES = 256
"""The most that a witness scores in one block."""
PROPOSAL_NATS = 36
"""The held-out fit that earns a proposal. On a random stream it is about gamma(FIELDS): past this once in 10,000."""
MEAN_LIMIT = 7.0
VARIANCE_LIMITS = (0.1, 100.0)


class SdpWitness(Witness):
    """Orthonormal fields, whose responses on a random stream are independent standard normals, and their own laws."""

    def __init__(
        self, grid: BitGrid, fields: NDArray[np.float32], means: NDArray[np.float64], variances: NDArray[np.float64]
    ) -> None:
        self.grid = grid
        self.fields = fields
        self.means = means
        self.variances = variances
        self.templates = Templates.normal(means, variances)

    @property
    def key(self) -> Hashable:
        return self.grid

    def score(self, block: Block) -> float:
        return float(self.templates.contributions(self._responses(block, SCORED_IMAGES, block.rng("sdp score"))).sum())

    def p_values(self, block: Block) -> NDArray[np.float64]:
        rng = block.rng("sdp rate")
        count = 128 if block.start < 64 << 10 else 32 if block.start < 1 << 20 else 4
        return self.templates.p_values(self._responses(block, count, rng), rng)

    def _responses(self, block: Block, limit: int, rng: np.random.Generator) -> NDArray[np.float32]:
        """To at most `limit` images, spread evenly over the fresh bytes."""
        images = _whole_images(self.grid, block, block.start)
        if len(images) > limit:
            images = images[np.arange(limit) * len(images) // limit]
        return replace_bits(self.grid.unpack(images), rng) @ self.fields.T

    @property
    def lanes(self) -> int:
        grid = self.grid
        return sum(1 << (at + grid.low + column) for column in self._columns() for at in range(0, 64, grid.word))

    def _columns(self) -> list[int]:
        """The bits on which the fields that matter put far more than an even share of weight; failing that, all."""
        excess = np.maximum(self.means**2 + self.variances - 1, 0) + 1e-9
        energy = (excess @ self.fields**2).reshape(self.grid.rows, -1).sum(axis=0)
        return np.flatnonzero(energy > 2.5 * np.median(energy)).tolist() or list(range(self.grid.columns))

    def describe(self, layout: Layout) -> str:
        grid, columns = self.grid, self._columns()
        subject = f"Runs of {grid.pixels} bits form"
        if len(columns) < grid.columns:
            verb = "form" if len(columns) > 1 else "forms"
            names = bit_names(sum(1 << column for column in columns)).capitalize()
            subject = f"{names} of {grid.rows} successive {grid.columns}-bit words {verb}"
        return (
            f"{subject} patterns: the strongest receptive field"
            f"{self._rhythm()} responds with {self.means[0] ** 2 + self.variances[0]:.1f} times the energy of noise."
        )

    def _rhythm(self) -> str:
        """A clause on the strongest field, if much of it is one wave down one bit."""
        rows = self.grid.rows
        power = np.abs(np.fft.rfft(self.fields[0].reshape(rows, -1), 16 * rows, axis=0)) ** 2 / rows
        line, column = np.unravel_index(power.argmax(), power.shape)
        if power[line, column] < 0.2:
            return ""
        period = 16 * rows / max(int(line), 1)
        habit = "stays the same" if period > rows else "alternates" if period < 2.05 else f"has period {period:.0f}"
        return f", in which bit {column} {habit},"

    def pictures(self, layout: Layout) -> list[Picture]:
        energies = self.means**2 + self.variances
        shown = [j for j in range(min(6, len(self.fields))) if j == 0 or energies[j] > 1.5]
        fields = self.fields.astype(float).round(4).reshape(len(self.fields), self.grid.rows, -1)
        pictures = [
            Picture("field", f"field {j + 1}: energy x{energies[j]:.1f}", tuple(map(tuple, fields[j].tolist())))
            for j in shown
        ]
        ratios = null_ratios(np.exp(self.templates.table[0]) * MASSES, 16)
        return [*pictures, Picture("template", "responses of field 1, low to high", (tuple(ratios.round(4).tolist()),))]

    def to_data(self) -> dict[str, Any]:
        weights = np.rint(127 * self.fields / np.abs(self.fields).max(axis=1, keepdims=True)).astype(np.int8)
        return {
            "grid": asdict(self.grid),
            "fields": [base64.b64encode(field.tobytes()).decode() for field in weights],
            "means": self.means.round(3).tolist(),
            "variances": self.variances.round(3).tolist(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        grid = BitGrid(**data["grid"])
        if not (
            all(type(number) is int for number in asdict(grid).values())
            and grid.word in (8, 16, 32, 64)
            and 0 <= grid.low < grid.low + grid.columns <= grid.word
            and 1 <= grid.rows <= 128
            and 1 <= len(data["fields"]) <= FIELDS
        ):
            raise ValueError("the bit-images or the number of fields are out of range")
        weights = np.array([np.frombuffer(base64.b64decode(text), np.int8) for text in data["fields"]], float)
        means, variances = np.array(data["means"], float), np.array(data["variances"], float)
        if weights.shape[1] != grid.pixels or not means.shape == variances.shape == (len(weights),):
            raise ValueError("the fields and templates do not fit the bit-images")
        if not orthonormality_error(weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1)) < 0.1:
            raise ValueError("the fields are not orthonormal")
        if not ((np.abs(means) <= MEAN_LIMIT).all() and (variances == variances.clip(*VARIANCE_LIMITS)).all()):
            raise ValueError("a template is out of range")
        return cls(grid, orthonormalised(weights), means, variances)


class Sdp(Detector):
    """Starts from the eigenbasis of the newest images, and refines fields that show promise by planar rotations."""

    awaited = 100

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        word = layout.word or 32
        self._grid = BitGrid.fitting(word, layout.filler, word - layout.filler)
        self._due = (BASIS_IMAGES + TEMPLATE_IMAGES) * self._grid.image_bytes
        self._promising: SdpWitness | None = None
        self._trained: tuple[float, SdpWitness] | None = None

    def studies(self, block: Block) -> list[Callable[[], None]]:
        return [partial(self._train, block)] if block.stop >= self._due else []

    def learn(self, block: Block) -> list[Witness]:
        if not self._trained:
            return []
        (nats, self.best), self._trained = self._trained, None
        self._promising = self.best if nats > PROPOSAL_NATS else None
        return [self._promising] if self._promising else []

    def _train(self, block: Block) -> None:
        self._due = min(4 * block.stop, 16 << 20) if block.stop < 16 << 20 else 3 * block.stop // 2
        images = _whole_images(self._grid, block, block.origin)[-BASIS_IMAGES - TEMPLATE_IMAGES :]
        self.bytes_seen += images.size
        bits = self._grid.unpack(images)
        # As the paper found, training needs no Gaussian replacement, which would only add noise.
        training = 2 * bits[:-TEMPLATE_IMAGES].astype(np.float32) - 1
        held_out = replace_bits(bits[-TEMPLATE_IMAGES:], block.rng("sdp learn"))

        bases = [leading_eigenfields(training, FIELDS)]
        if self._promising:
            bases.append(refine(self._promising.fields, training, gain=1.3))
        self._trained = max((self._fit(fields, held_out) for fields in bases), key=lambda fit: fit[0])

    def _fit(self, fields: NDArray[np.float32], held_out: NDArray[np.float32]) -> tuple[float, SdpWitness]:
        """How much better than the null the fields' own normal laws fit, in nats, and a witness with those laws."""
        responses = (held_out @ fields.T).astype(float)
        means, variances = responses.mean(axis=0), responses.var(axis=0)
        nats = len(responses) / 2 * (means**2 + variances - 1 - np.log(variances))
        # Shrink what chance could explain towards a slight excess of energy, for which the fields were chosen.
        trust = 1 - 2 / np.maximum(nats, 2)
        shrunk_means = trust * means * (1 - 1 / np.maximum(len(responses) * means**2 / variances / 4, 1))
        variances = trust * (means**2 + variances - shrunk_means**2) + (1 - trust) * 1.05
        order = np.argsort(-(shrunk_means**2 + variances), kind="stable")
        means, variances = shrunk_means.clip(-MEAN_LIMIT, MEAN_LIMIT), variances.clip(*VARIANCE_LIMITS)
        return float(nats.sum()), SdpWitness(self._grid, fields[order], means[order], variances[order])


def _whole_images(grid: BitGrid, block: Block, start: int) -> NDArray[np.uint8]:
    """The bytes of each image from stream position `start` on. Images tile the stream from its first byte."""
    size = grid.image_bytes
    data = block.data[start + -start % size - block.origin :]
    return data[: len(data) // size * size].reshape(-1, size)
