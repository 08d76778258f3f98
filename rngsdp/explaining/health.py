"""Explains local faults, by their place in the user's input."""

from typing import NamedTuple

from rngsdp.explaining.base import Explanation
from rngsdp.proof.block import Layout
from rngsdp.proof.health.base import HealthWitness
from rngsdp.proof.health.bursts import BurstWitness, ProportionWitness
from rngsdp.proof.health.copies import SHORT_LAGS


class Ruler(NamedTuple):
    """Turns positions in the audited stream into the user's."""

    width: int = 8
    """Bits of the stream for each sample."""
    sample_bytes: int | None = 1
    """Of a sample in the input. None if that is a list of values, whose bytes say little."""

    def span(self, start: int, stop: int, is_open: bool = False) -> str:
        """Such as "100 samples, from offset 700,000 on". Only whole samples count."""
        count = stop * 8 // self.width + -start * 8 // self.width
        size = f" ({count * self.sample_bytes:,} bytes)" if self.sample_bytes and self.sample_bytes > 1 else ""
        noun = "samples" if self.sample_bytes else "values"
        return f"{'at least ' * is_open}{count:,} {noun}{size}, from {self.place(start)} on"

    def place(self, position: int) -> str:
        """Of the first whole sample from there on."""
        index = -(-position * 8 // self.width)
        if self.sample_bytes and self.sample_bytes > 1:
            return f"byte offset {index * self.sample_bytes:,} (sample {index:,})"
        return f"offset {index:,}"


class HealthExplanation(Explanation[HealthWitness]):
    def __init__(self, witness: HealthWitness, layout: Layout, ruler: Ruler) -> None:
        super().__init__(witness, layout)
        self.ruler = ruler

    @property
    def is_local(self) -> bool:
        """Whether the fault is confined to a part of what was read. If not, other witnesses describe it better."""
        fault, scanned = self.witness.fault, self.witness.scanned
        if fault.lag or fault.lane:
            return fault.start > fault.lag or fault.stop < scanned
        return 4 * (fault.stop - fault.start) <= scanned

    @property
    def is_open(self) -> bool:
        """Whether a run lasts to the end of what was read, so that its length is not known."""
        fault = self.witness.fault
        return bool(fault.lag or fault.lane) and fault.stop >= self.witness.scanned

    @property
    def precedence(self) -> float:
        """What looks like a burst may be the first sign of a lasting flaw."""
        return 0.0 if self.witness.fault.lag else -1.0

    def describe(self) -> str:
        fault, ruler = self.witness.fault, self.ruler
        span = ruler.span(fault.start, fault.stop)
        if isinstance(self.witness, BurstWitness):
            return f"A burst of bias: {fault.hits / fault.trials:.1%} of the bits are ones in about {span}."
        if isinstance(self.witness, ProportionWitness):
            value = fault.value >> self.layout.filler
            return f"A burst of one value: {value:,} comes {fault.hits:,} times in about {span}."
        return self._lane(*fault.lane) if fault.lane else self._copy()

    def _lane(self, bit: int, width: int) -> str:
        fault, layout = self.witness.fault, self.layout
        span = self.ruler.span(fault.start, fault.stop, self.is_open)
        if self.ruler.width < 8:
            return f"A bit is stuck at {fault.value} in samples that lie evenly apart, for {span}."
        word = "sample" if layout.word else "byte" if width == 8 else f"{width}-bit word"
        return f"Bit {bit - layout.filler} of each {word} is stuck at {fault.value} for {span}."

    def _copy(self) -> str:
        fault, ruler, word = self.witness.fault, self.ruler, (self.layout.word or 8) // 8
        if fault.lag not in SHORT_LAGS or fault.stop - fault.start < fault.lag:
            lag = fault.lag * 8 / ruler.width
            return (
                f"A buffer is repeated: {ruler.span(fault.start, fault.stop, self.is_open)}, "
                f"are a copy of those {lag:,.10g} before."
            )
        span = ruler.span(fault.start - fault.lag, fault.stop, self.is_open)
        value, bits = fault.value >> self.layout.filler, ruler.width
        if bits < 8 and fault.lag == 1 and value % (0xFF // (2**bits - 1)) == 0:
            return f"The source is stuck at {value % 2**bits} for {span}."
        if bits >= 8 and word % fault.lag == 0:
            return f"The source is stuck at {value:,} ({value:#x}) for {span}{': a dropout' * (value == 0)}."
        if self.layout.word is None and bits == 8 and fault.lag in (2, 4, 8):
            pattern = fault.value.to_bytes(fault.lag, "little").hex(" ")
            return f"The source is stuck at one {8 * fault.lag}-bit word (bytes {pattern}) for {span}."
        return f"The source is stuck in a cycle of {fault.lag * 8 / bits:g} samples for {span}."
