"""Says in one sentence what a lens has counted."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from rngsdp.proof.block import Layout
from rngsdp.proof.lenses.lens import Lens
from rngsdp.proof.lenses.mixes import Sum, Xor, set_bits, trailing_zeros
from rngsdp.proof.lenses.readouts import Field, Parity, Range, Residue, Weight
from rngsdp.proof.lenses.views import View

MOST_TERMS = 8
Counts = NDArray[np.int64]


def describe(lens: Lens, counts: Counts, layout: Layout, exact: bool) -> str:
    wording = _Wording(lens, counts, lens.view.filler(layout), exact)
    where = f"Where t mod {lens.period} = {lens.phase}, " if lens.period > 1 else ""
    claim = where + wording.claim()
    return sentence(claim, lens.view, layout) if "x[t" in claim else claim + "."


def sentence(claim: str, view: View, layout: Layout) -> str:
    """Adds how the words were cut, unless it is how the user said."""
    if not view.is_native(layout):
        order = "big-endian " if view.swapped else ""
        words = f"{order}{view.bits}-bit words" if view.width > 1 else "bytes"
        claim += f", reading the stream as {words}" + (f" from byte {view.offset}" if view.offset else "")
    return (claim if claim.startswith("x[") else claim[0].upper() + claim[1:]) + "."


def bit_names(mask: int, filler: int = 0) -> str:
    """Such as "bit 3" or "bits 0-4, 9", numbered as the generator numbers them."""
    bits = set_bits(mask >> filler)
    runs = [[bit for _, bit in run] for _, run in itertools.groupby(enumerate(bits), lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
    return f"bit{'s' * (len(bits) > 1)} {listed}" if bits else "the padding"


def percent(share: float, expected: float = 0.5) -> str:
    """With enough digits to show how it differs from `expected`."""
    gap = min(abs(share - expected), share or 1, 1 - share or 1) or expected
    return f"{100 * share:.{min(12, max(1, 1 - math.floor(math.log10(100 * gap))))}f}%"


def _word(lag: int) -> str:
    return f"x[t-{lag}]" if lag else "x[t]"


def _series(terms: list[str], joint: str) -> str:
    if len(terms) > MOST_TERMS:
        return f"{joint.join(terms[:3])}{joint}...{joint}{terms[-1]} ({len(terms)} terms)"
    return joint.join(terms)


def _polynomial(taps: list[tuple[int, int]]) -> str:
    terms = [f"{'' if abs(factor) == 1 else f'{abs(factor)}*'}{_word(lag)}" for lag, factor in taps]
    signed = [f"{'-' if factor < 0 else '+'} {term}" for (_, factor), term in zip(taps, terms, strict=True)]
    text = _series(signed, " ")
    return text[2:] if text[0] == "+" else "-" + text[2:]


class _Wording:
    def __init__(self, lens: Lens, counts: Counts, filler: int, exact: bool) -> None:
        self.lens, self.counts, self.filler, self.exact = lens, counts, filler, exact
        self.bits = lens.view.bits
        self.units = "words" if lens.view.width > 1 else "bytes"
        self._values = "mod-3 residue" if isinstance(lens.readout, Residue) else "value"
        self.shares = counts.sum(axis=0) / max(counts.sum(), 1)

    def claim(self) -> str:
        readout, mix = self.lens.readout, self.lens.mix
        if self.lens.shape[0] > 1:
            return self._dependence()
        if isinstance(readout, Parity):
            return self._parity(readout.mask)
        if isinstance(readout, Weight):
            return self._weight(readout.mask)
        if isinstance(readout, Field | Residue):
            return self._histogram(readout)
        return self._recurrence(mix, readout) if isinstance(mix, Sum) and self.exact else self._range(readout)

    def _residual(self) -> str:
        mix = self.lens.mix
        if isinstance(mix, Sum):
            return _polynomial(list(mix.taps))
        return _series([f"rotl({_word(lag)}, {by})" if by else _word(lag) for lag, by, _ in mix.taps], " ^ ")

    def _part(self, mask: int) -> str:
        whole = mask >> self.filler == self.lens.view.ones >> self.filler
        return self._residual() if whole else f"{bit_names(mask, self.filler)} of {self._residual()}"

    def _xor_of(self, mask: int) -> str:
        mix = self.lens.mix
        if isinstance(mix, Sum):
            return f"{'the XOR of ' * (mask.bit_count() > 1)}{bit_names(mask, self.filler)} of {self._residual()}"
        inputs = mix.inputs(mask, self.bits)
        if max(bits.bit_count() for bits in inputs.values()) > MOST_TERMS:
            terms = [f"({_word(lag)} & {bits >> self.filler:#x})" for lag, bits in inputs.items()]
            return f"the parity of {_series(terms, ' ^ ')}"
        if len(set(inputs.values())) == 1:
            words = _series([_word(lag) for lag in inputs], " ^ ")
            return f"{'the XOR of ' * (inputs[0].bit_count() > 1)}{bit_names(inputs[0], self.filler)} of {words}"
        terms = [f"{bit_names(bits, self.filler)} of {_word(lag)}" for lag, bits in inputs.items()]
        return f"the XOR of {_series(terms, ' and ')}"

    def _parity(self, mask: int) -> str:
        value = int(self.shares[1] >= 0.5)
        if self.shares[value] < 1:
            return f"{self._xor_of(mask)} is {value} in {percent(self.shares[value])} of {self.units}"
        linear = ": a linear recurrence over GF(2)" if self.exact and self.lens.reach else ""
        return f"{self._xor_of(mask)} is always {value}{linear}"

    def _weight(self, mask: int) -> str:
        count, ones = mask.bit_count(), np.arange(len(self.shares))
        mean = float(self.shares @ ones)
        variance = float(self.shares @ (ones - mean) ** 2)
        if (2 * mean - count) ** 2 / count < (4 * variance / count - 1) ** 2 / 2 and variance:
            spread = f"variance {variance:.5g}, not {count / 4:g}"
            return f"the number of ones in {self._part(mask)} has {spread}"
        mix, share = self.lens.mix, percent(mean / count)
        if isinstance(mix, Xor) and any(rotation for _, rotation, _ in mix.taps):
            return self._shifted(mix, mask, mean / count)
        if len(mix.taps) == 1 and mask == self.lens.view.ones and self.bits == 8 and self.lens.period == 1:
            return f"{share} of all bits are 1"
        return f"{self._part(mask)} {'has' if mask == self.lens.view.ones else 'have'} {share} ones"

    def _shifted(self, mix: Xor, mask: int, share: float) -> str:
        """One relation that holds at many bit positions, of which the highest serves as the example."""
        top, count, view = 1 << (mask.bit_length() - 1), mask.bit_count(), self.lens.view
        order = 1 if view.swapped else -1
        places = [
            lag * self.bits + order * bit for lag, bits in mix.inputs(top, self.bits).items() for bit in set_bits(bits)
        ]
        if len(places) == 2 and self.lens.period == 1 and (view.width == 1 or 2 * count > self.bits):
            distance = abs(places[0] - places[1])
            which = "Adjacent bits" if distance == 1 else f"Bits {distance} places apart"
            return f"{which} are equal in {percent(1 - share)} of pairs"
        average = f", on average over that and {count - 1} shifts of it to lower bits" * (count > 1)
        return f"{self._xor_of(top)} is 1 in {percent(share)} of {self.units}{average}"

    def _histogram(self, field: Field | Residue) -> str:
        ratios = self.shares / self.lens.null
        top, bottom = int(ratios.argmax()), int(ratios.argmin())
        return (
            f"the {self._values}s of {self._part(field.mask)} are uneven: {top:#x} comes {ratios[top]:.4g} times"
            f" as often as it should, and {bottom:#x} {ratios[bottom]:.4g} times"
        )

    def _range(self, part: Range) -> str:
        share, expected, taps = self.shares[1], self.lens.null[1], self.lens.mix.taps
        rate = f"in {percent(share, expected)} of {self.units}, not {100 * expected:.4g}%"
        if part.count == 1 and not part.start and len(taps) == 2 and isinstance(self.lens.mix, Xor):
            whole = part.bits >= self.bits - self.filler
            which = "" if whole else f"the value of {bit_names(part.mask, self.filler)} of "
            return f"{which}x[t] repeats {'' if whole else 'that of '}{_word(taps[1][0])} {rate}"
        last = (part.start + part.count - 1) % (1 << part.bits)
        values = f"is {part.start}" if part.count == 1 else f"is in {part.start}..{last}"
        return f"the value of {self._part(part.mask)} {values} {rate}"

    def _recurrence(self, mix: Sum, part: Range) -> str:
        common = min(trailing_zeros(factor) for _, factor in mix.taps)
        unit = common + mix.ignored
        taps, size = [(lag, factor >> common) for lag, factor in mix.taps], self.bits - unit
        low = (part.start << part.low >> unit) % (1 << size)
        width = (part.count << part.low >> unit) - 1
        centre = (low + width // 2 + (1 << size - 1)) % (1 << size) - (1 << size - 1)
        centre = 0 if width > 8 and abs(centre) < width / 4 else centre
        slack = ""
        if width:
            error = (width + 1) // 2
            slack = f", give or take {error if error < 1000 else f'2^{math.log2(error):.0f}'}"
        if taps[0] == (0, 1):
            constant = f" {'-' if centre < 0 else '+'} {abs(centre)}" if centre else ""
            return f"x[t] = {_polynomial([(lag, -factor) for lag, factor in taps[1:]])}{constant} (mod 2^{size}){slack}"
        return f"{_polynomial(taps)} = {centre} (mod 2^{size}){slack}: a linear recurrence with its state truncated"

    def _dependence(self) -> str:
        lags, readout = self.lens.given, self.lens.readout
        earlier = (
            f"{_series([str(lag) for lag in lags], ', ')} {self.units if lags != (1,) else self.units[:-1]} before"
        )
        if isinstance(readout, Weight) and len(lags) == 1:
            centred = np.arange(len(self.shares)) - readout.mask.bit_count() / 2
            size = centred @ self.counts @ centred / max(self.counts.sum(), 1) * 4 / readout.mask.bit_count()
            return f"the number of ones in {self._part(readout.mask)} has correlation {size:+.2g} with that {earlier}"
        expected = np.maximum(self.counts.sum(axis=1, keepdims=True), 1) * self.lens.null
        excess = ((self.counts - expected) ** 2 / expected).sum() - self.counts.size + len(self.counts)
        spread = math.sqrt(max(excess, 0) / max(self.counts.sum(), 1))
        causes = [f"its values {earlier}"] * bool(lags) + [f"t mod {self.lens.cycle}"] * (self.lens.cycle > 1)
        return (
            f"the {self._values} of {self._part(readout.mask)} depends on {' and on '.join(causes)}: "
            f"the frequencies of the joint values are off by {100 * spread:.2g}% (root mean square)"
        )
