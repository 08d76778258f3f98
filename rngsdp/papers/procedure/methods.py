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
    """The inputs of one training run: the batches, their total number of images, and the settings."""

    batches: Iterator[Floats]
    images: int
    q: float
    rng: np.random.Generator

    def scheduled(self, first: float, last: float) -> Iterator[tuple[Floats, Doubles]]:
        """Each batch, with a value for each image that runs evenly from `first` to `last` over the whole run."""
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
    code = _starting_code(basis, first[0], course.rng)
    for batch, steps in chain([first], schedule):
        rotate(basis, batch, partial(biconvergent_rule, code, steps))
    return Trained(basis, code)


def _starting_code(basis: Floats, images: Floats, rng: np.random.Generator) -> Doubles:
    """Train some random codes and their opposites at the largest step, and return the best, as trained.

    About half of all random codes settle on a template that rewards thin tails, and then learn almost nothing. The
    others need this training too: each step is alpha times a p-value, so a short run alone leaves the code partly
    where it started.
    """
    judging, training = np.split(images, [len(images) // 8])

    def train_and_score(code: Doubles) -> float:
        """Updates `code` in place, and returns its distortion of the held-back images."""
        trial = basis.copy()
        rotate(trial, training, partial(biconvergent_rule, code, np.full(len(training), FIRST_STEP)))
        return float(Templates.legendre(code, len(trial)).contributions(judging @ trial.T).sum())

    codes = rng.standard_normal((TRIAL_CODES, LEGENDRE_ORDERS))
    codes /= np.linalg.norm(codes, axis=1, keepdims=True)
    return max([*codes, *-codes], key=train_and_score)


def eigen(basis: Floats, course: Course) -> Trained:
    return Trained(eigenbasis(course.batches, basis))


METHODS: dict[str, Callable[[Floats, Course], Trained]] = {
    "kurtosis": kurtosis,
    "biconvergent": biconvergent,
    "eigen": eigen,
}
