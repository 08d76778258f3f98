"""The witness of the structure detection procedure: receptive fields on Gaussian-replaced bit-images."""

import base64
from collections.abc import Hashable
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rngsdp.proof.block import Block
from rngsdp.proof.witnesses.base import Witness
from rngsdp.sdp.bases import orthonormalised, orthonormality_error
from rngsdp.sdp.bitgrid import BitGrid
from rngsdp.sdp.replacement import replace_bits
from rngsdp.sdp.templates import Templates

FIELDS = 16
SCORED_IMAGES, RATED_IMAGES = 256, 32
"""The most that a witness scores, and rates, in one block."""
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
        return self.templates.p_values(self._responses(block, RATED_IMAGES, rng), rng)

    def _responses(self, block: Block, limit: int, rng: np.random.Generator) -> NDArray[np.float32]:
        """To at most `limit` images, spread evenly over the fresh bytes."""
        images = whole_images(self.grid, block, block.start)
        if len(images) > limit:
            images = images[np.arange(limit) * len(images) // limit]
        return replace_bits(self.grid.unpack(images), rng) @ self.fields.T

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


def whole_images(grid: BitGrid, block: Block, start: int) -> NDArray[np.uint8]:
    """The bytes of each image from stream position `start` on. Images tile the stream from its first byte."""
    size = grid.image_bytes
    data = block.data[start + -start % size - block.origin :]
    return data[: len(data) // size * size].reshape(-1, size)
