"""The one interface between the papers' methods and the images that they study."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rngsdp.errors import RngsdpError, spelled

Part = Literal["train", "test"]
Progress = Callable[[int, int], object]
"""A callback that receives the amount of work done and the total."""
MIN_PIXELS, MAX_PIXELS = 4, 4096
MAX_IMAGES = 5_000_000
BATCH_PIXELS = 1 << 20


class Population(ABC):
    """Images of one shape.

    Training and test images never mix. An endless population draws the two parts apart; a stream or an array
    numbers its images, and a test starts after those that the model learned from.
    """

    training_size = 133_443
    test_size = 19_065
    """The default numbers of images; these are the paper's for photographs."""
    fingerprint = ""
    """A hash of a stream or array, by which a model recognises its training data. Empty for other populations."""

    def __init__(self, name: str, shape: tuple[int, int]) -> None:
        if min(shape) < 1 or not MIN_PIXELS <= shape[0] * shape[1] <= MAX_PIXELS:
            raise RngsdpError(
                f"{name}: images must have {MIN_PIXELS} to {MAX_PIXELS:,} pixels, not {shape[0]} x {shape[1]}"
            )
        self.name = name
        self.shape = shape
        self.pixels = shape[0] * shape[1]

    def supply(self, wanted: int) -> int:
        """The number of images available, or `wanted` if that is smaller."""
        return wanted

    def batches(self, part: Part, count: int, rng: np.random.Generator, first: int = 0) -> Iterator[NDArray[Any]]:
        """Yield `count` images in batches, one image to a row, starting at image number `first`."""
        step = BATCH_PIXELS // self.pixels
        for done in range(0, count, step):
            yield self.draw(part, first + done, min(step, count - done), rng)

    @abstractmethod
    def draw(self, part: Part, first: int, count: int, rng: np.random.Generator) -> NDArray[Any]:
        """Return `count` images, shaped (count, pixels). Binary images may have the type bool, which is faster."""


class Shuffled(Population):
    """Another population with each image's pixels shuffled. Every test should reject it at the rate alpha."""

    def __init__(self, original: Population) -> None:
        super().__init__(f"{original.name}, pixels shuffled", original.shape)
        self._original = original
        self.training_size, self.test_size = original.training_size, original.test_size
        self.fingerprint = original.fingerprint

    def supply(self, wanted: int) -> int:
        return self._original.supply(wanted)

    def draw(self, part: Part, first: int, count: int, rng: np.random.Generator) -> NDArray[Any]:
        return rng.permuted(self._original.draw(part, first, count, rng), axis=1)


def check_count(option: str, count: int | None, least: int) -> None:
    """Refuse a number of images that is out of range. `option` is the keyword that gave it."""
    if count is not None and not least <= count <= MAX_IMAGES:
        raise RngsdpError(f"{spelled(option)} must be from {least} to {MAX_IMAGES:,}, not {count:,}")


def seeded(seed: int, purpose: str) -> np.random.Generator:
    """A generator that is independent of those for other purposes, and of a tested generator with the same seed."""
    if seed < 0:
        raise RngsdpError(f"{spelled('seed')} must be 0 or more, not {seed}")
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=tuple(purpose.encode()))))


def no_progress(_done: int, _total: int) -> None:
    """The default `Progress`."""
