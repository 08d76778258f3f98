"""The experiments of Chubb, Lu and Sperling (1997)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rngsdp.papers.comparison import Comparison
from rngsdp.papers.populations.base import Population, Progress, Shuffled
from rngsdp.papers.populations.bits import BitImages
from rngsdp.papers.populations.photographs import Photographs
from rngsdp.papers.populations.walsh import WalshMixtures
from rngsdp.papers.procedure.assessment import Assessment, Rate, assess
from rngsdp.papers.procedure.model import Model
from rngsdp.papers.procedure.training import learn
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec

QUICK_IMAGES = 20_000
PAPER_CODE = (-0.0107, -0.5070, 0.0161, 0.1945, 0.0021, 0.3191, 0.0088, 0.3502, 0.0068, 0.3966, -0.0029, 0.5682)


class AssessedModel(NamedTuple):
    model: Model
    assessment: Assessment


@dataclass
class Experiments:
    """Yields the table's rows as it runs, and keeps what the figures need."""

    photographs: Sequence[str | Path]
    patches: Photographs
    """The patches of those photographs."""
    quick: bool
    seed: int
    progress: Callable[[str], Progress]
    """Given the name of a step, returns the callback that reports its progress."""
    assessed: dict[str, AssessedModel] = field(default_factory=dict)
    walsh_bases: dict[str, NDArray[Any]] = field(default_factory=dict)

    @property
    def note(self) -> str:
        sizes = "fewer images than the paper" if self.quick else "the paper's numbers of images"
        return f"Rates on fresh images, with 95% intervals; {sizes}."

    def rows(self) -> Iterator[Comparison]:
        yield from self._generators()
        yield from self._walsh()
        yield from self._natural(self.patches)

    def _run(self, name: str, population: Population, alpha: float, **options: Any) -> dict[str, Rate]:
        model = self._learn(name, population, **options)
        self.assessed[name] = AssessedModel(model, self._assess(name, model, population, alpha))
        return self.assessed[name].assessment.tests

    def _scaled(self, images: int) -> int:
        return min(images // 2, QUICK_IMAGES) if self.quick else images

    def _learn(self, name: str, population: Population, **options: Any) -> Model:
        images = self._scaled(population.training_size)
        return learn(population, images=images, seed=self.seed, progress=self.progress(f"{name}: training"), **options)

    def _assess(self, name: str, model: Model, population: Population, alpha: float) -> Assessment:
        images, progress = self._scaled(population.test_size), self.progress(f"{name}: testing")
        return assess(model, population, images=images, alpha=alpha, seed=self.seed, progress=progress)

    def _generators(self) -> Iterator[Comparison]:
        with open_source(SourceSpec(gen="lcg", seed=self.seed + 1)) as source:
            bits = BitImages(source)
            tests = self._run("rand", bits, 0.08)
            yield Comparison("rand(), rejected at 0.08", "90%", _rate(tests["chi-square"]))
            yield Comparison("rand(), per-field templates", "", _rate(tests["per-field"]))
            tests = self._run("rand eigenbasis", bits, 0.08, method="eigen", replacement=False)
            yield Comparison("rand(), eigenbasis and chi-square", "", _rate(tests["chi-square"]))
        with open_source(SourceSpec(gen="random", seed=self.seed + 1)) as source:
            tests = self._run("random", BitImages(source), 0.08)
            yield Comparison("random(), rejected at 0.08", "8%", _rate(tests["chi-square"]))
            yield Comparison("random(), per-field templates", "", _rate(tests["per-field"]))

    def _walsh(self) -> Iterator[Comparison]:
        """A quick run uses 8 x 8 images: recovering the 16 x 16 basis takes far more of them."""
        walsh = WalshMixtures(8 if self.quick else 16)
        model = learn(walsh, seed=self.seed, progress=self.progress("Walsh: training"))
        cosines = walsh.basis @ model.basis.T
        nearest = np.abs(cosines).argmax(axis=1)
        best = cosines[np.arange(walsh.pixels), nearest]
        found = np.sign(best)[:, None] * model.basis[nearest]
        self.walsh_bases = {"true": walsh.basis.reshape(-1, *walsh.shape), "learned": found.reshape(-1, *walsh.shape)}
        recovered = f"{(np.abs(best) >= 0.99).sum()} of {walsh.pixels}, least {np.abs(best).min():.4f}"
        yield Comparison(f"Walsh, {walsh.training_size:,} images, cosine 0.99 or more", "all 256", recovered)

    def _natural(self, patches: Photographs) -> Iterator[Comparison]:
        tests = self._run("natural", patches, 0.005)
        first = self.assessed["natural"].model
        yield Comparison("natural, rejected at 0.005", "87.9%", _rate(tests["chi-square"]))
        yield Comparison("natural, mean p-value", "0.024", f"{tests['chi-square'].mean_p:.3f}")
        yield Comparison("natural, active fields", "40", f"{first.active}")
        yield Comparison("natural, per-field templates", "", _rate(tests["per-field"]))

        tests = self._run("no replacement", patches, 0.005, replacement=False)
        yield Comparison("no replacement, rejected at 0.005", "89.26%", _rate(tests["chi-square"]))
        yield Comparison("no replacement, mean p-value", "0.023", f"{tests['chi-square'].mean_p:.3f}")

        tests = self._run("residual", patches, 0.05, residual_of=first)
        yield Comparison("residual, rejected at 0.05", "37%", _rate(tests["chi-square"]))
        yield Comparison("residual, per-field templates", "", _rate(tests["per-field"]))

        with_uniform = Photographs(self.photographs, keep_uniform=True)
        tests = self._run("biconvergent", with_uniform, 0.005, method="biconvergent")
        yield Comparison("biconvergent, rejected at 0.005", "85.4%", _rate(tests["legendre"]))
        yield Comparison("biconvergent, mean p-value", "0.019", f"{tests['legendre'].mean_p:.3f}")
        code = self.assessed["biconvergent"].model.code
        assert code is not None
        for order, (theirs, ours) in enumerate(zip(PAPER_CODE, code, strict=True), 1):
            yield Comparison(f"biconvergent, Legendre coefficient {order}", f"{theirs:+.4f}", f"{ours:+.4f}")

        for name in ("natural", "no replacement", "residual", "biconvergent"):
            model, real = self.assessed[name]
            for test, rate in self._assess(f"shuffled {name}", model, Shuffled(patches), real.alpha).tests.items():
                yield Comparison(f"shuffled, {name}, {test} at {real.alpha}", "", _rate(rate))


def _rate(rate: Rate) -> str:
    return f"{rate.rejection_rate:.2%} ({100 * rate.interval[0]:.2f}-{100 * rate.interval[1]:.2f})"
