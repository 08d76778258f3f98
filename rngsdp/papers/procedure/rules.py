"""The paper's two update rules: where each image's responses should be rotated to."""

import math

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from rngsdp.jit import kernel
from rngsdp.sdp.rotation import Floats, catch_up, turn

Doubles = NDArray[np.float64]
LEGENDRE_ORDERS = 12
EDGE = 0.999999999


def kurtosis_rule(powers: Doubles, block: slice, responses: Floats, w: Floats, u: Floats) -> None:
    """Eq. 11-12, with a power q for each image."""
    _kurtosis(powers[block], responses, w, u, np.empty_like(responses[0]), np.empty_like(responses[0]))


@kernel
def _kurtosis(powers: Doubles, responses: Floats, w: Floats, u: Floats, y: Floats, target: Floats) -> None:
    for i in range(len(responses)):
        catch_up(responses[i], i, w, u, y)
        q = np.float32(powers[i])
        for j in range(len(y)):
            target[j] = math.copysign(abs(y[j]) ** q, y[j])
        turn(responses[i], y, target, i, w, u)


def biconvergent_rule(code: Doubles, steps: Doubles, block: slice, responses: Floats, w: Floats, u: Floats) -> None:
    """Eq. 15-32, with a step alpha for each image. The template's Legendre `code` is updated in place."""
    y, target = np.empty_like(responses[:2], shape=(2, responses.shape[1]))
    values, slopes = np.empty((2, LEGENDRE_ORDERS + 1, len(y)))
    _biconvergent(code, steps[block], responses, w, u, y, target, values, slopes, np.empty(LEGENDRE_ORDERS))


@kernel
def _biconvergent(
    code: Doubles,
    steps: Doubles,
    responses: Floats,
    w: Floats,
    u: Floats,
    y: Floats,
    target: Floats,
    values: Doubles,
    slopes: Doubles,
    sums: Doubles,
) -> None:
    for i in range(len(responses)):
        catch_up(responses[i], i, w, u, y)
        _legendre(y, 1.0, values, slopes, sums)
        distortion = 0.0
        for k in range(len(code)):
            distortion += code[k] * sums[k]
        step = steps[i] * math.erfc(distortion / math.sqrt(2 * len(y))) / 2

        energy = target_energy = 0.0
        for j in range(len(y)):
            slope = 0.0
            for k in range(len(code)):
                slope += code[k] * math.sqrt(2 * k + 3) * slopes[k + 1, j]
            moved = values[1, j] + math.copysign(step, slope)
            target[j] = _normal_of_uniform(moved if abs(moved) < 1 else math.copysign(EDGE, moved))
            energy += y[j] * y[j]
            target_energy += target[j] * target[j]
        if not (energy > 0 and target_energy > 0):
            continue

        _legendre(target, math.sqrt(energy / target_energy), values, slopes, sums)
        length = _length(sums)
        for k in range(len(code)):
            code[k] += step * (sums[k] / length - code[k])
        length = _length(code)
        for k in range(len(code)):
            code[k] /= length
        turn(responses[i], y, target, i, w, u)


@register_jitable(fastmath={"reassoc", "contract"})
def _legendre(y: Floats, scale: float, values: Doubles, slopes: Doubles, sums: Doubles) -> None:
    """Each polynomial and its slope at u = 2 Phi(scale y) - 1, and its sum once scaled to variance 1 (eq. 31)."""
    for j in range(len(y)):
        values[0, j], values[1, j] = 1.0, math.erf(y[j] * scale / math.sqrt(2))
        slopes[0, j], slopes[1, j] = 0.0, 1.0
    for k in range(1, len(sums)):
        rise, fall = (2 * k + 1) / (k + 1), k / (k + 1)
        for j in range(len(y)):
            values[k + 1, j] = rise * values[1, j] * values[k, j] - fall * values[k - 1, j]
        for j in range(len(y)):
            slopes[k + 1, j] = slopes[k - 1, j] + (2 * k + 1) * values[k, j]
    for k in range(len(sums)):
        total = 0.0
        for j in range(len(y)):
            total += values[k + 1, j]
        sums[k] = total * math.sqrt(2 * k + 3)


@register_jitable
def _length(vector: Doubles) -> float:
    total = 0.0
    for value in vector:
        total += value * value
    return math.sqrt(total)


@register_jitable
def _normal_of_uniform(uniform: float) -> float:
    """Eq. 22: Abramowitz and Stegun's 26.2.23, then one step of Halley's method."""
    tail = (1 - abs(uniform)) / 2
    t = math.sqrt(-2 * math.log(tail))
    x = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
    miss = (math.erfc(x / math.sqrt(2)) / 2 - tail) * math.sqrt(2 * math.pi) * math.exp(x * x / 2)
    return math.copysign(x + miss / (1 - x * miss / 2), uniform)
