"""Exact p-values for bit-images, from responses of any known discrete distribution."""

import numpy as np
from numpy.typing import NDArray

IMAGE = 32
"""Responses in an image."""
MOST_RESPONSES = 32 * IMAGE
"""Rated in each block."""


def image_p_values(
    above: NDArray[np.float64], tied: NDArray[np.float64], rng: np.random.Generator
) -> NDArray[np.float64]:
    """Takes the null probability of a more suspicious response than each one seen, and of the same one.

    Breaking ties at random makes each an independent uniform. Fisher's method joins those of an image: minus the
    log of their product has a gamma distribution, whose tail is a Poisson sum.
    """
    whole = len(above) - len(above) % IMAGE
    uniforms = above[:whole] + tied[:whole] * (1 - rng.random(whole))
    surprise = -np.log(uniforms).reshape(-1, IMAGE).sum(axis=1, keepdims=True)
    return np.exp(-surprise[:, 0]) * (1 + np.cumprod(surprise / np.arange(1, IMAGE), axis=1).sum(axis=1))
