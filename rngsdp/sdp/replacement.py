"""Gaussian replacement: keep only the order of an image's pixels. A structureless image becomes normal noise."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel


def replace(images: NDArray[Any], rng: np.random.Generator) -> NDArray[np.float32]:
    """Give each row's i-th smallest pixel the i-th smallest of a fresh normal sample. Ties fall in random order."""
    shuffle = rng.permuted(np.broadcast_to(np.arange(images.shape[1]), images.shape), axis=1)
    shuffle += np.arange(len(images))[:, None] * images.shape[1]
    order = np.take_along_axis(shuffle, np.argsort(images.take(shuffle), axis=1), axis=1)
    replaced = np.empty(images.shape, np.float32)
    replaced.put(order, np.sort(rng.standard_normal(images.shape, np.float32), axis=1))
    return replaced


def replace_bits(images: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.float32]:
    """The same distribution as `replace`, faster, for images of zeros and ones."""
    normals = rng.standard_normal(images.shape, np.float32)
    _deal(images, np.sort(normals, axis=1), normals, np.empty(images.shape[1], np.float32))
    return normals


@kernel
def _deal(
    images: NDArray[np.uint8], ranked: NDArray[np.float32], normals: NDArray[np.float32], piles: NDArray[np.float32]
) -> None:
    """Deal the smallest normals to the zeros and the rest to the ones, in place, in the order that they were drawn."""
    count, pixels = images.shape
    for i in range(count):
        zeros = pixels
        for j in range(pixels):
            zeros -= np.int64(images[i, j])
        if zeros == 0:
            continue
        split = ranked[i, zeros - 1]
        low_ties = 1
        while low_ties < zeros and ranked[i, zeros - 1 - low_ties] == split:
            low_ties += 1
        low, high = 0, zeros
        for j in range(pixels):
            is_high = np.int64(normals[i, j] > split)
            if normals[i, j] == split:
                is_high = np.int64(low_ties <= 0)
                low_ties -= 1
            piles[low + is_high * (high - low)] = normals[i, j]
            high += is_high
            low += 1 - is_high
        low, high = 0, zeros
        for j in range(pixels):
            bit = np.int64(images[i, j])
            normals[i, j] = piles[low + bit * (high - low)]
            high += bit
            low += 1 - bit
