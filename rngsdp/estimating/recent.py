"""The predictors that look at the last few symbols: MultiMCW and lag, sections 6.3.7 and 6.3.8."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rngsdp.estimating.confidence import Symbols
from rngsdp.estimating.scoreboard import Guesses, Marks, follow_leader, marks_of, no_marks
from rngsdp.jit import kernel

STRETCH = 1 << 8
"""Words of marks that are made at a time, so that those of all lags stay in cache."""
ONE_MORE = 1 << 32
ONE, ALL = np.uint64(1), np.uint64(2**64 - 1)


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
    width = max(int(symbols.max()).bit_length(), 1)
    planes = np.stack([marks_of(symbols & 1 << bit > 0) for bit in range(width)])
    inside = marks_of(np.ones(len(symbols), np.bool_))
    for first in range(0, len(inside), STRETCH):
        right = np.empty((min(STRETCH, len(inside) - first), lags), np.uint64)
        _match_lags(planes, inside, first, right)
        yield right, None


@kernel
def _match_lags(planes: Marks, inside: Marks, first: int, right: Marks) -> None:
    """For the words from `first` on. A row of `planes` holds one bit of each symbol."""
    for row in range(len(right)):
        word = first + row
        for far in range(-(-right.shape[1] // 64)):
            marks = right[row, 64 * far : 64 * far + 64]
            for back in range(len(marks)):  # Nothing matches what lies before the start.
                started = np.uint64(0) if word < far else ALL << np.uint64(back) << ONE if word == far else ALL
                marks[back] = inside[word] & started
            for plane in range(len(planes)):
                now = planes[plane, word]
                near, before = planes[plane, max(word - far, 0)], planes[plane, max(word - far - 1, 0)]
                for back in range(len(marks)):
                    marks[back] &= ~(now ^ (near << np.uint64(back) << ONE | before >> np.uint64(63 - back)))
