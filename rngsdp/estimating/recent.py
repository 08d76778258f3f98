"""The predictors that look at the last few symbols: MultiMCW and lag, sections 6.3.7 and 6.3.8."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rngsdp.estimating.confidence import Symbols
from rngsdp.estimating.scoreboard import Guesses, Marks, follow_leader, marks_of, no_marks
from rngsdp.jit import kernel

STRETCH = 1 << 16
"""Positions that are compared at a time, so that the marks of all lags stay in cache."""
ONE_MORE = 1 << 32


def multi_mcw(symbols: Symbols, windows: Sequence[int] = (63, 255, 1023, 4095)) -> Guesses | None:
    """Each subpredictor guesses the commonest symbol in a window, the latest of them in a tie. Windows are odd."""
    if len(symbols) <= windows[-1]:
        return None
    alphabet, right = int(symbols.max()) + 1, no_marks(len(symbols), len(windows))
    for column, window in enumerate(windows):
        flags = np.zeros(len(symbols), np.bool_)
        if alphabet <= 2:
            _match_majority(symbols, window, flags)
        else:
            _match_mode(symbols, window, np.zeros(alphabet, np.int64), flags)
        right[:, column] = marks_of(flags)
    return follow_leader([(right, None)], len(symbols) - windows[0])


@kernel
def _match_majority(bits: Symbols, window: int, flags: NDArray[np.bool_]) -> None:
    ones = 0
    for at in range(len(bits)):
        if at >= window:
            flags[at] = (2 * ones > window) == bits[at]
            ones -= bits[at - window]
        ones += bits[at]


@kernel
def _match_mode(symbols: Symbols, window: int, standing: NDArray[np.int64], flags: NDArray[np.bool_]) -> None:
    """A symbol's standing is its count in the window, above its last position. So the highest names the mode."""
    best = 0
    for at in range(len(symbols)):
        new = symbols[at]
        if at >= window:
            old, mode = symbols[at - window], symbols[best & ONE_MORE - 1]
            flags[at] = mode == new
            standing[old] -= ONE_MORE
            if old == mode:
                best -= ONE_MORE
                if old != new and 2 * (best >> 32) <= window:
                    for symbol in range(len(standing)):
                        best = max(best, standing[symbol])
        standing[new] = (standing[new] & -ONE_MORE) + ONE_MORE + at
        best = max(best, standing[new])


def lag(symbols: Symbols, lags: int = 128) -> Guesses:
    """Each subpredictor guesses the symbol that came a fixed distance before."""
    return follow_leader(_lag_marks(symbols, lags), len(symbols) - 1)


def _lag_marks(symbols: Symbols, lags: int) -> Iterator[tuple[Marks, None]]:
    for start in range(0, len(symbols), STRETCH):
        stop = min(start + STRETCH, len(symbols))
        right = no_marks(stop - start, lags)
        flags = np.zeros(64 * len(right), np.bool_)
        for back in range(1, min(lags + 1, stop)):
            first = max(start, back)
            flags[: first - start] = False
            np.equal(symbols[first:stop], symbols[first - back : stop - back], out=flags[first - start : stop - start])
            right[:, back - 1] = marks_of(flags)
        yield right, None
