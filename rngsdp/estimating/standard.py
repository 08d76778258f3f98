"""All ten estimators, on the samples and on their bit string."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from rngsdp.estimating import contexts, counts, recent, tuples
from rngsdp.estimating.confidence import Symbols
from rngsdp.estimating.result import ESTIMATORS
from rngsdp.estimating.scoreboard import Guesses

PREDICTORS: dict[str, Callable[[Symbols], Guesses | None]] = {
    "multi_mmc": contexts.multi_mmc,
    "lz78y": contexts.lz78y,
    "lag": recent.lag,
    "multi_mcw": recent.multi_mcw,
}


@dataclass
class Track:
    """One sequence, and what the estimators have made of it."""

    symbols: Symbols
    """Numbered from 0 with no gaps."""
    alphabet: int
    figures: dict[str, float | None] = field(default_factory=dict)
    guesses: dict[str, Guesses] = field(default_factory=dict)

    def tasks(self) -> list[Callable[[], None]]:
        """They fill in the figures, on any threads. The longest come first."""
        return [self._tuples, *(partial(self._predict, name) for name in PREDICTORS), self._counts]

    def _tuples(self) -> None:
        self.figures["t_tuple"], self.figures["lrs"] = tuples.tuple_estimates(self.symbols)

    def _predict(self, name: str) -> None:
        if guesses := PREDICTORS[name](self.symbols):
            self.guesses[name], self.figures[name] = guesses, guesses.estimate(self.alphabet)

    def _counts(self) -> None:
        self.figures["most_common_value"] = counts.most_common_value(self.symbols)
        if self.alphabet <= 2:
            for estimator in (counts.collision, counts.markov, counts.compression):
                self.figures[estimator.__name__] = estimator(self.symbols)


def symbol_track(samples: Symbols) -> Track:
    is_seen = counts.count_symbols(samples) > 0
    return Track((np.cumsum(is_seen) - 1).astype(np.uint8)[samples], int(is_seen.sum()))


def bit_track(samples: Symbols, width: int) -> Track:
    """The bits of each sample in turn, highest first."""
    return Track(np.unpackbits(samples).reshape(-1, 8)[:, 8 - width :].ravel(), 2)


def figures_of(track: Track | None, times: int = 1) -> dict[str, float]:
    """Those that could be made, in the standard's order, once the tasks have run."""
    figures = track.figures if track else {}
    return {name: times * figure for name in ESTIMATORS if (figure := figures.get(name)) is not None}
