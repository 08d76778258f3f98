"""Gaussian replacement: keep only the order of an image's pixels. A structureless image becomes normal noise."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel


def replace(images: NDArray[Any], rng: np.random.Generator) -> NDArray[np.float32]:
    """Give each row's i-th smallest pixel the i-th smallest of a fresh normal sample. Ties fall in random order."""
    if images.dtype == bool:
        return replace_bits(np.ascontiguousarray(images).view(np.uint8), rng)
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


def standardise(images: NDArray[Any]) -> NDArray[np.float32]:
    """Give each image mean 0 and variance 1. Training without Gaussian replacement uses this."""
    centred = images - images.mean(axis=1, keepdims=True, dtype=float)
    spreads = centred.std(axis=1, keepdims=True)
    return (centred / np.where(spreads > 0, spreads, 1)).astype(np.float32)


def residual(images: NDArray[np.float32], fixed: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    """Project the `fixed` fields out of replaced images, and rescale each to a random chi-distributed length.

    Standard normal images give standard normal responses in the remaining fields.
    """
    if not len(fixed):
        return images
    rest = images - images @ fixed.T @ fixed
    lengths = np.sqrt(rng.chisquare(images.shape[1] - len(fixed), (len(images), 1)))
    return (rest * lengths / np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-30)).astype(np.float32)


@kernel
def _deal(
    images: NDArray[np.uint8], ranked: NDArray[np.float32], normals: NDArray[np.float32], piles: NDArray[np.float32]
) -> None:
    """Rearrange each row of `normals` so that the zero pixels get the smallest values and the ones get the rest.

    Each group keeps the order in which it was drawn. `ranked` is `normals` sorted by row; `piles` is scratch space.
    """
    count, pixels = images.shape
    for i in range(count):
        zeros = pixels
        for j in range(pixels):
            zeros -= int(images[i, j])
        if zeros == 0:
            continue
        split = ranked[i, zeros - 1]
        low_ties = 1
        while low_ties < zeros and ranked[i, zeros - 1 - low_ties] == split:
            low_ties += 1
        low, high = 0, zeros
        for j in range(pixels):
            is_high = int(normals[i, j] > split)
            if normals[i, j] == split:
                is_high = int(low_ties <= 0)
                low_ties -= 1
            piles[low + is_high * (high - low)] = normals[i, j]
            high += is_high
            low += 1 - is_high
        low, high = 0, zeros
        for j in range(pixels):
            bit = int(images[i, j])
            normals[i, j] = piles[low + bit * (high - low)]
            high += bit
            low += 1 - bit
