"""Samples of a discrete distribution, or of a table of weights. A word is a point drawn within its value's share."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.batches import checked, converted, peek
from rngsdp.expectations.continuous import BULK
from rngsdp.expectations.dither import keyed_noise
from rngsdp.expectations.floats import HIDDEN_STEP
from rngsdp.expectations.integers import ROW_HEAD, are_whole, place_period
from rngsdp.expectations.laws import Law, Weights
from rngsdp.expectations.reads import Waiting
from rngsdp.expectations.symbols import Alphabet, SymbolQueue
from rngsdp.expectations.values import Batches, ValueBatch
from rngsdp.expectations.words import Meaning, Words

REACH = 1 << 15
"""Values this near to the median can have a symbol each."""
NEGLIGIBLE = 1e-35
SUM_ERROR = 1e-10
"""Of one minus a sum of probabilities."""
WORD = 8


def from_discrete(batches: Batches, what: str, row: int | None, law: Law) -> Waiting[Words]:
    """Each likely value is a symbol, and so is each tail. A distribution too wide for that is cut at its quantiles."""
    assert law.pmf is not None
    with np.errstate(all="ignore"):
        median = int(law.ppf(0.5))
        near = np.arange(max(law.support[0], median - REACH), min(law.support[1], median + REACH) + 1)
        masses = np.asarray(law.pmf(near))
        if by_value := bool(masses.sum() > 0.9 and abs(median) < 2**52):
            likely = np.flatnonzero(masses > NEGLIGIBLE)
            near, masses = near[likely[0] : likely[-1] + 1], masses[likely[0] : likely[-1] + 1]
            edges = np.append(near, near[-1] + 1)
            masses = np.r_[law.cdf(near[0] - 1), masses, max(law.sf(near[-1]), 0)]
        else:
            edges = np.unique(law.ppf(np.r_[BULK / 128, BULK, 1 - BULK, 1 - BULK / 128]))
            masses = np.diff(np.r_[0, law.cdf(edges - 1), 1])
    if not abs(masses.sum() - 1) < 1e-7:
        raise RngsdpError(f"scipy's probabilities for {law.text} do not add up to 1 on the integers")
    if edges[-1] <= law.support[1] and masses[-2] > SUM_ERROR**2:  # scipy may have found this tail by subtraction
        masses[-1] = max(masses[-1], SUM_ERROR)

    def label(symbol: int) -> str:
        if 0 < symbol < len(edges) or (symbol and not by_value):
            return f"{int(edges[min(symbol, len(edges)) - 1]):,}"
        return f"{int(edges[-1]):,} or more" if symbol else f"{int(edges[0]) - 1:,} or less"

    def is_whole(values: np.ndarray) -> np.ndarray:
        return are_whole(values) if values.dtype.kind == "f" else np.ones(values.size, bool)

    alphabet = Alphabet(
        len(masses), label, masses, first=int(edges[0]) - 1 if by_value else None, intervals=not by_value
    )
    valid = checked(batches, is_whole, lambda: f"is not a whole number, as those of {law.text} are")
    what += f" from {law.text}"
    return (yield from _by_masses(valid, what, row, alphabet, lambda values: np.searchsorted(edges, values, "right")))


def from_weights(batches: Batches, what: str, row: int | None, weights: Weights, span: range | None) -> Waiting[Words]:
    """A plain list of weights belongs to the integers of `span`, or to 0, 1, 2 and so on."""
    count = len(weights.masses)
    if span is not None and (weights.values is not None or span.stop - span.start != count):
        raise RngsdpError(f"{spelled('range')} must hold one integer for each weight of a plain list")
    known = np.array(weights.values or span or range(count))
    (head, _), batches = yield from peek(batches, 1)
    if head.dtype.kind == "f" and known.dtype.kind == "f":
        known = known.astype(head.dtype)

    def symbols_of(values: np.ndarray) -> np.ndarray:
        return np.minimum(np.searchsorted(known, values), count - 1)

    def fault() -> str:
        plain = weights.values is None and span is None
        return "has no weight" + f": they are for 0..{count - 1}, unless {spelled('range')} is given" * plain

    if (head.dtype.kind == "U") != (known.dtype.kind == "U"):
        raise RngsdpError(
            f"the weights are for values such as {known[0].item()!r}, but the input has {head[0].item()!r}"
        )
    alphabet = Alphabet(count, lambda symbol: repr(known[symbol].item()), np.array(weights.masses))
    valid = checked(batches, lambda values: known[symbols_of(values)] == values, fault)
    return (yield from _by_masses(valid, f"{what} with {count:,} given weights", row, alphabet, symbols_of))


def _by_masses(
    batches: Batches, what: str, row: int | None, alphabet: Alphabet, symbols_of: Callable[[np.ndarray], np.ndarray]
) -> Waiting[Words]:
    """A sampler may have rounded its probabilities to float32, but cannot make a tail many times as likely."""
    head, batches = yield from peek(batches, ROW_HEAD)
    masses = alphabet.masses
    assert masses is not None
    below, above = np.r_[0, np.cumsum(masses)], np.r_[np.cumsum(masses[::-1])[::-1], 0]
    slack = np.minimum(HIDDEN_STEP, 2 * np.minimum(below, above))
    queue = SymbolQueue(replace(alphabet, slack=slack, width=place_period(head, row)))
    noise = np.random.Generator(keyed_noise("shares", head.values))

    def convert(batch: ValueBatch) -> np.ndarray:
        symbols = symbols_of(batch.values)
        queue.add(symbols, batch.lines)
        return np.minimum((below[symbols] + masses[symbols] * noise.random(symbols.size)) * 2**WORD, 2**WORD - 1)

    meaning = Meaning(queue, True, 2 * HIDDEN_STEP * 2**WORD)
    return Words(
        converted(batches, convert, WORD), f"{what}, dithered to {WORD}-bit words", WORD, WORD, meaning=meaning
    )
