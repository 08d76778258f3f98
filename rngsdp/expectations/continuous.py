"""Samples of a continuous distribution: symbols are intervals between quantiles, and words come from the CDF."""

import math

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.expectations.batches import checked, converted, peek
from rngsdp.expectations.declared import container
from rngsdp.expectations.floats import HEAD, HIDDEN_STEP, MARGIN_BITS, MOST_ROUNDED_BITS, on_grid
from rngsdp.expectations.grid import find_grid
from rngsdp.expectations.integers import place_period
from rngsdp.expectations.laws import Law
from rngsdp.expectations.precision import Precision, find_precision
from rngsdp.expectations.reads import Waiting
from rngsdp.expectations.symbols import Alphabet, Atoms, SymbolQueue
from rngsdp.expectations.values import Batches, ValueBatch
from rngsdp.expectations.words import Meaning, Words

BULK = np.arange(1, 129) / 256
TAIL = 2.0 ** -np.concatenate([np.arange(8.5, 24, 0.5), np.arange(24, 48, 2), np.arange(48, 129, 16)])
"""The probabilities beyond the edges of the intervals, on each side."""
TAIL_STEP = 2.0**-31
"""In a tail of doubles, the step of a 32-bit generator is allowed, but not that of a float32."""
TAIL_ROUNDING = 2.0**-18
"""The share of a tail that rounding its edge to a float32 can move."""
REPEAT_DEPTHS = (1.0, 2.0**-5, 2.0**-9, 2.0**-13)
"""Repeated values are counted in tails of these probabilities."""


def from_continuous(batches: Batches, what: str, row: int | None, law: Law) -> Waiting[Words]:
    head, batches = yield from peek(batches, HEAD)
    precision = find_precision(head.values)
    if law.is_flat and (words := _on_scaled_grid(batches, what, head.values, law, precision)):
        return words
    with np.errstate(all="ignore"):
        edges = _edges(law, precision)
        below, above = np.asarray(law.cdf(edges)), np.asarray(law.sf(edges))
        slack = _slack(law, edges, below, above, precision)
    if not np.isfinite(below + above + slack).all():
        raise RngsdpError(f"scipy cannot compute the distribution function of {law.text}")
    below, above, slack = np.r_[0, below, 1], np.r_[1, above, 0], np.r_[0, slack, 0]
    masses = np.maximum(np.where(below[1:] <= 0.5, np.diff(below), -np.diff(above)), 0)
    ends = np.r_[-math.inf, edges, math.inf]
    digits = 5 + max(int(math.log10(np.abs(np.median(edges)) / np.ptp(np.quantile(edges, [0.3, 0.7])) + 1)), 0)
    alphabet = Alphabet(
        len(masses),
        lambda symbol: f"{ends[symbol]:.{digits}g}",
        masses,
        slack,
        place_period(head, row),
        intervals=True,
        atoms=tuple(_atoms(below, above, slack, depth) for depth in REPEAT_DEPTHS),
    )
    queue, worst = SymbolQueue(alphabet), max(float(slack.max()), HIDDEN_STEP)
    bits = min(max(round(-math.log2(worst)) - MARGIN_BITS, 1), MOST_ROUNDED_BITS)

    def convert(batch: ValueBatch) -> np.ndarray:
        values = batch.values.astype(np.float64) + 0.0  # -0.0 becomes 0.0
        queue.add(np.searchsorted(edges, values, "right"), batch.lines, values.view(np.uint64))
        with np.errstate(all="ignore"):
            return np.clip(np.nan_to_num(law.cdf(values)) * 2**bits, 0, 2**bits - 1)

    valid = checked(batches, lambda values: ~np.isnan(values), lambda: "is not a number")
    reading = f"{what} {precision}, from {law.text}; its CDF gives {bits}-bit words that allow for rounding"
    meaning = Meaning(queue, True, 2 * worst * 2**bits, worth=max(bits, 8))
    return Words(converted(valid, convert, container(bits)), reading, container(bits), bits, meaning=meaning)


def _on_scaled_grid(batches: Batches, what: str, head: np.ndarray, law: Law, precision: Precision) -> Words | None:
    """Uniform values from a generator of 15 or 16 bits are read as its integers, as they are in [0, 1)."""
    low, high = law.support
    error = float(precision.unit(np.array(law.support)).max()) / (high - low)
    grid = find_grid(law.cdf(head), None, error) if error < 2.0**-18 else None
    if not (grid and grid.exact and grid.steps <= 2**16):
        return None
    valid = checked(batches, lambda values: (values >= low) & (values <= high), lambda: f"is outside {law.text}")
    scaled = (batch and ValueBatch(law.cdf(batch.values), batch.lines) for batch in valid)
    return on_grid(scaled, f"{what} from {law.text}, scaled to [0, 1) and", grid, None, head, 1)


def _edges(law: Law, precision: Precision) -> np.ndarray:
    """Quantiles, and the points beyond which no rounding can take a value. Any edges are valid."""
    found = [law.ppf(BULK), law.isf(BULK[:-1])]
    for inverse, function in ((law.ppf, law.cdf), (law.isf, law.sf)):
        for chance in TAIL:  # scipy computes some tails by subtraction or by a search, and they give out
            try:
                edge = float(inverse(chance))
            except (ArithmeticError, ValueError, RuntimeError):
                break
            if not (math.isfinite(edge) and abs(function(edge) / chance - 1) < 1e-3):
                break
            found.append([edge])
    ends = np.array(law.support)
    edges = np.concatenate([*found, ends + np.array([-2, 2]) * precision.unit(ends)])
    return np.unique(edges[np.isfinite(edges)])


def _slack(law: Law, edges: np.ndarray, below: np.ndarray, above: np.ndarray, precision: Precision) -> np.ndarray:
    """The probability that may cross each edge: by the rounding that the values show, and by any that came before."""
    is_low, tail, unit = below <= 0.5, np.minimum(below, above), precision.unit(edges)
    moved = [np.abs(np.where(is_low, law.cdf(near), law.sf(near)) - tail) for near in (edges - unit, edges + unit)]
    has_end = np.where(is_low, *np.isfinite(law.support))
    is_fine = precision.mantissa > 24 and not law.is_flat
    hidden = np.minimum(HIDDEN_STEP, (TAIL_STEP if is_fine else HIDDEN_STEP) + TAIL_ROUNDING * tail)
    # A coarse generator can pile a tail up at the end of the support, but cannot make an endless tail much longer.
    hidden = np.where(has_end, HIDDEN_STEP, np.minimum(hidden, 2 * tail))
    return np.maximum(*moved) + np.where((edges < law.support[0]) | (edges > law.support[1]), 0, hidden)


def _atoms(below: np.ndarray, above: np.ndarray, slack: np.ndarray, depth: float) -> Atoms:
    """One value takes at most what can cross an edge on either side of it. The edges stand for all points nearby."""
    size = len(below) - 1
    if depth == 1:
        return Atoms(size, size, 4 * float(slack.max()))
    low, high = (
        int(np.count_nonzero(below <= depth * 1.01)) - 1,
        size + 1 - int(np.count_nonzero(above <= depth * 1.01)),
    )
    return Atoms(low, high, 2 * float(max(slack[: low + 1].max(), slack[high:].max(), TAIL_STEP)))
