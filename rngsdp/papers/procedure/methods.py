"""The ways to train a basis. Each takes a starting basis and batches of images, and returns the final basis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from rngsdp.papers.procedure.rules import LEGENDRE_ORDERS, Doubles, biconvergent_rule, kurtosis_rule
from rngsdp.sdp.bases import eigenbasis
from rngsdp.sdp.rotation import Floats, rotate
from rngsdp.sdp.templates import Templates

FIRST_STEP, LAST_STEP = 0.05, 0.0005
"""The biconvergent SDP's alpha. It falls geometrically, which lets the template settle."""
TRIAL_CODES = 3


@dataclass(frozen=True)
class Course:
    batches: Iterator[Floats]
    images: int
    q: float
    rng: np.random.Generator

    def scheduled(self, first: float, last: float) -> Iterator[tuple[Floats, Doubles]]:
        """Each batch, with a value for each image that runs evenly from `first` to `last` over the whole course."""
        done = 0
        for batch in self.batches:
            yield batch, first + (last - first) * np.arange(done, done + len(batch)) / (self.images - 1)
            done += len(batch)


class Trained(NamedTuple):
    basis: Floats
    code: Doubles | None = None


def kurtosis(basis: Floats, course: Course) -> Trained:
    for batch, powers in course.scheduled(course.q, 1):
        rotate(basis, batch, partial(kurtosis_rule, powers))
    return Trained(basis)


def biconvergent(basis: Floats, course: Course) -> Trained:
    schedule = ((batch, np.exp(logs)) for batch, logs in course.scheduled(np.log(FIRST_STEP), np.log(LAST_STEP)))
    first = next(schedule)
    code = _promising_code(basis, first[0], course.rng)
    for batch, steps in chain([first], schedule):
        rotate(basis, batch, partial(biconvergent_rule, code, steps))
    return Trained(basis, code)


def _promising_code(basis: Floats, images: Floats, rng: np.random.Generator) -> Doubles:
    """The best of some random starts and their opposites, by a short trial.

    About half of all starts settle on a template that rewards thin tails, and then learn almost nothing.
    """

    def distortion_after_trial(start: Doubles) -> float:
        trial, code, kept = basis.copy(), start.copy(), len(images) // 8
        rotate(trial, images[kept:], partial(biconvergent_rule, code, np.full(len(images), FIRST_STEP)))
        return float(Templates.legendre(code, len(trial)).contributions(images[:kept] @ trial.T).sum())

    codes = rng.standard_normal((TRIAL_CODES, LEGENDRE_ORDERS))
    codes /= np.linalg.norm(codes, axis=1, keepdims=True)
    return max([*codes, *-codes], key=distortion_after_trial)


def eigen(basis: Floats, course: Course) -> Trained:
    return Trained(eigenbasis(course.batches, basis))


METHODS: dict[str, Callable[[Floats, Course], Trained]] = {
    "kurtosis": kurtosis,
    "biconvergent": biconvergent,
    "eigen": eigen,
}
