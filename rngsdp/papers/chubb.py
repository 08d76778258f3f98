"""The experiments of Chubb, Lu and Sperling (1997)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rngsdp.papers.populations.base import Population, Progress, Shuffled
from rngsdp.papers.populations.bits import BitImages
from rngsdp.papers.populations.photographs import Photographs
from rngsdp.papers.populations.walsh import WalshMixtures
from rngsdp.papers.procedure.assessment import Assessment, Rate, assess
from rngsdp.papers.procedure.model import Model
from rngsdp.papers.procedure.training import learn
from rngsdp.papers.rows import Row
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec

QUICK_IMAGES = 20_000
PAPER_CODE = (-0.0107, -0.5070, 0.0161, 0.1945, 0.0021, 0.3191, 0.0088, 0.3502, 0.0068, 0.3966, -0.0029, 0.5682)


class Outcome(NamedTuple):
    model: Model
    assessment: Assessment


@dataclass
class Experiments:
    """Yields the table's rows as it runs, and keeps what the figures need."""

    photographs: Sequence[str | Path]
    patches: Photographs
    """Of those photographs."""
    quick: bool
    seed: int
    progress: Callable[[str], Progress]
    """Starts a named step."""
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    walsh_bases: dict[str, NDArray[Any]] = field(default_factory=dict)

    @property
    def note(self) -> str:
        sizes = "fewer images than the paper" if self.quick else "the paper's numbers of images"
        return f"Rates on fresh images, with 95% intervals; {sizes}."

    def rows(self) -> Iterator[Row]:
        yield from self._generators()
        yield from self._walsh()
        yield from self._natural(self.patches)

    def _run(self, name: str, population: Population, alpha: float, **options: Any) -> dict[str, Rate]:
        model = self._learn(name, population, **options)
        self.outcomes[name] = Outcome(model, self._assess(name, model, population, alpha))
        return self.outcomes[name].assessment.tests

    def _scaled(self, images: int) -> int:
        return min(images // 2, QUICK_IMAGES) if self.quick else images

    def _learn(self, name: str, population: Population, **options: Any) -> Model:
        images = self._scaled(population.training_size)
        return learn(population, images=images, seed=self.seed, progress=self.progress(f"{name}: training"), **options)

    def _assess(self, name: str, model: Model, population: Population, alpha: float) -> Assessment:
        images, progress = self._scaled(population.test_size), self.progress(f"{name}: testing")
        return assess(model, population, images=images, alpha=alpha, seed=self.seed, progress=progress)

    def _generators(self) -> Iterator[Row]:
        with open_source(SourceSpec(gen="lcg", seed=self.seed + 1)) as source:
            bits = BitImages(source)
            tests = self._run("rand", bits, 0.08)
            yield Row("rand(), rejected at 0.08", "90%", _rate(tests["chi-square"]))
            yield Row("rand(), per-field templates", "", _rate(tests["per-field"]))
            tests = self._run("rand eigenbasis", bits, 0.08, method="eigen", replacement=False)
            yield Row("rand(), eigenbasis and chi-square", "", _rate(tests["chi-square"]))
        with open_source(SourceSpec(gen="random", seed=self.seed + 1)) as source:
            tests = self._run("random", BitImages(source), 0.08)
            yield Row("random(), rejected at 0.08", "8%", _rate(tests["chi-square"]))
            yield Row("random(), per-field templates", "", _rate(tests["per-field"]))

    def _walsh(self) -> Iterator[Row]:
        """A shorter course uses smaller images, since too few large ones recover nothing."""
        walsh = WalshMixtures(8 if self.quick else 16)
        model = learn(walsh, seed=self.seed, progress=self.progress("Walsh: training"))
        cosines = walsh.basis @ model.basis.T
        nearest = np.abs(cosines).argmax(axis=1)
        best = cosines[np.arange(walsh.pixels), nearest]
        found = np.sign(best)[:, None] * model.basis[nearest]
        self.walsh_bases = {"true": walsh.basis.reshape(-1, *walsh.shape), "learned": found.reshape(-1, *walsh.shape)}
        recovered = f"{(np.abs(best) >= 0.99).sum()} of {walsh.pixels}, least {np.abs(best).min():.4f}"
        yield Row(f"Walsh, {walsh.training_size:,} images, cosine 0.99 or more", "all 256", recovered)

    def _natural(self, patches: Photographs) -> Iterator[Row]:
        tests = self._run("natural", patches, 0.005)
        first = self.outcomes["natural"].model
        yield Row("natural, rejected at 0.005", "87.9%", _rate(tests["chi-square"]))
        yield Row("natural, mean p-value", "0.024", f"{tests['chi-square'].mean_p:.3f}")
        yield Row("natural, active fields", "40", f"{first.active}")
        yield Row("natural, per-field templates", "", _rate(tests["per-field"]))

        tests = self._run("no replacement", patches, 0.005, replacement=False)
        yield Row("no replacement, rejected at 0.005", "89.26%", _rate(tests["chi-square"]))
        yield Row("no replacement, mean p-value", "0.023", f"{tests['chi-square'].mean_p:.3f}")

        tests = self._run("residual", patches, 0.05, residual_of=first)
        yield Row("residual, rejected at 0.05", "37%", _rate(tests["chi-square"]))
        yield Row("residual, per-field templates", "", _rate(tests["per-field"]))

        with_uniform = Photographs(self.photographs, keep_uniform=True)
        tests = self._run("biconvergent", with_uniform, 0.005, method="biconvergent")
        yield Row("biconvergent, rejected at 0.005", "85.4%", _rate(tests["legendre"]))
        yield Row("biconvergent, mean p-value", "0.019", f"{tests['legendre'].mean_p:.3f}")
        code = self.outcomes["biconvergent"].model.code
        assert code is not None
        for order, (theirs, ours) in enumerate(zip(PAPER_CODE, code, strict=True), 1):
            yield Row(f"biconvergent, Legendre coefficient {order}", f"{theirs:+.4f}", f"{ours:+.4f}")

        for name in ("natural", "no replacement", "residual", "biconvergent"):
            model, real = self.outcomes[name]
            for test, rate in self._assess(f"shuffled {name}", model, Shuffled(patches), real.alpha).tests.items():
                yield Row(f"shuffled, {name}, {test} at {real.alpha}", "", _rate(rate))


def _rate(rate: Rate) -> str:
    return f"{rate.rejection_rate:.2%} ({100 * rate.interval[0]:.2f}-{100 * rate.interval[1]:.2f})"
