"""The planar-rotation trainer (eq. 4-10), exact but blocked.

The paper rotates the whole basis after every image. Here the rotations of a block of images are collected as one
product P = I + W'U, which is applied to each response in turn, and to the basis once, as two matrix products.
An update rule only says where each response should go; see `Rule`.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from rngsdp.jit import kernel
from rngsdp.sdp.bases import orthonormalised

Floats = NDArray[np.float32]
Rule = Callable[[slice, Floats, Floats, Floats], None]
"""Takes a block's slice of the images, its responses, W and U. It calls `catch_up`, then `turn`, for each image."""

BLOCK = 48


def rotate(basis: Floats, images: Floats, rule: Rule) -> None:
    """Train `basis` in place on each row of `images` in turn."""
    for start in range(0, len(images), BLOCK):
        block = slice(start, start + BLOCK)
        responses = images[block] @ basis.T
        w, u = np.zeros((2, 2 * len(responses), len(basis)), np.float32)
        rule(block, responses, w, u)
        basis += w.T @ (u @ basis)


def refine(fields: Floats, images: Floats, gain: float) -> Floats:
    """Rotate a few fields so that their responses to each image grow by `gain` against those of all other fields.

    The result does not depend on the other fields, so each block uses a small basis that spans only its own images.
    """
    for start in range(0, len(images), BLOCK):
        block = images[start : start + BLOCK]
        basis = orthonormalised(np.concatenate([fields, block]))
        rotate(basis, block, partial(_amplify_rule, len(fields), gain))
        fields = basis[: len(fields)]
    return orthonormalised(fields)


def _amplify_rule(count: int, gain: float, _block: slice, responses: Floats, w: Floats, u: Floats) -> None:
    _amplify(count, gain, responses, w, u, np.empty_like(responses[0]), np.empty_like(responses[0]))


@kernel
def _amplify(count: int, gain: float, responses: Floats, w: Floats, u: Floats, y: Floats, target: Floats) -> None:
    for i in range(len(responses)):
        catch_up(responses[i], i, w, u, y)
        for j in range(len(y)):
            target[j] = y[j] * gain if j < count else y[j]
        turn(responses[i], y, target, i, w, u)


@register_jitable(fastmath={"reassoc", "contract"})
def dot(a: Floats, b: Floats) -> np.float32:
    total = np.float32(0)
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@register_jitable(fastmath={"contract"})
def _apply(vector: Floats, i: int, left: Floats, right: Floats, out: Floats) -> None:
    """out = (I + left' right) vector, over the rows of the first i rotations."""
    for j in range(len(out)):
        out[j] = vector[j]
    for k in range(0, 2 * i, 2):
        a, b = dot(right[k], vector), dot(right[k + 1], vector)
        first, second = left[k], left[k + 1]
        for j in range(len(out)):
            out[j] += a * first[j] + b * second[j]


@register_jitable
def catch_up(response: Floats, i: int, w: Floats, u: Floats, y: Floats) -> None:
    """Set y to what the block's i-th response would be, had the basis been rotated after each image before it."""
    _apply(response, i, w, u, y)


@register_jitable(error_model="numpy")
def turn(response: Floats, y: Floats, target: Floats, i: int, w: Floats, u: Floats) -> None:
    """Add the rotation that takes y to the direction of `target` (eq. 5), which is overwritten."""
    energy = dot(y, y)
    along = dot(y, target) / energy
    for j in range(len(y)):
        target[j] -= along * y[j]
    # A small step leaves mostly rounding error along y, which a second pass takes out.
    rest = dot(y, target) / energy
    for j in range(len(y)):
        target[j] -= rest * y[j]
    length, across = math.sqrt(energy), math.sqrt(dot(target, target))
    if not across > 1e-7 * length:
        return
    angle = math.atan2(np.float64(across), np.float64(along * length))
    cosine_less_one, sine = math.cos(angle) - 1, math.sin(angle)
    for j in range(len(y)):
        x, normal = y[j] / length, target[j] / across
        w[2 * i, j] = x * cosine_less_one + normal * sine
        w[2 * i + 1, j] = normal * cosine_less_one - x * sine
        u[2 * i, j] = response[j] / length
        target[j] = normal
    _apply(target, i, u, w, u[2 * i + 1])
