"""Any array of images, in memory or in a .npy file."""

import hashlib
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rngsdp.errors import RngsdpError
from rngsdp.papers.populations.base import MAX_IMAGES, Part, Population


def read_array(path: str | Path) -> NDArray[Any]:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise RngsdpError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise RngsdpError(f"{path} is not a whole .npy array of numbers") from error


class ImageArray(Population):
    """Shaped (images, rows, columns) or (images, pixels). Images are numbered in a fixed random order."""

    def __init__(self, images: ArrayLike, name: str = "the array", *, dequantise: bool = False) -> None:
        self._images = array = np.asarray(images)
        if array.ndim not in (2, 3) or array.dtype.kind not in "biuf" or not array.size:
            raise RngsdpError(
                f"{name} must hold real numbers shaped (images, rows, columns) or (images, pixels),"
                f" not {array.dtype} shaped {array.shape}"
            )
        side = math.isqrt(array.shape[1])
        flat_shape = (side, side) if side * side == array.shape[1] else (1, array.shape[1])
        super().__init__(name, array.shape[1:] if array.ndim == 3 else flat_shape)
        self.training_size = self.test_size = min(len(array), MAX_IMAGES)
        self._order = np.random.default_rng(0).permutation(len(array))
        self._dither = dequantise and array.dtype.kind != "f"
        sample = self._rows(0, 1024)
        if (sample == sample[:, :1]).all():
            raise RngsdpError(f"{name} is blank: each image has one value throughout")
        self.fingerprint = hashlib.sha256(sample.astype(float).tobytes()).hexdigest()

    def supply(self, wanted: int) -> int:
        return min(wanted, len(self._images))

    def draw(self, part: Part, first: int, count: int, rng: np.random.Generator) -> NDArray[Any]:
        images = self._rows(first, count)
        return images + rng.random(images.shape) if self._dither else images

    def _rows(self, first: int, count: int) -> NDArray[Any]:
        images = self._images[self._order[first : first + count]].reshape(-1, self.pixels)
        if not np.isfinite(images).all():
            raise RngsdpError(f"{self.name} holds NaN or infinite values")
        return images
