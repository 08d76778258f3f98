"""The options of an entropy assessment. Imports nothing heavy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from rngsdp.errors import RngsdpError, spelled
from rngsdp.options import MAX_EFFORT, About, Duration, Number, Size, SourceOptions, Whole, default
from rngsdp.running.config import make_settings, read_options
from rngsdp.running.settings import Settings


class AssessmentOptions(TypedDict, total=False):
    """All but the source options."""

    at_least: Annotated[Number, About("BITS", "Fail unless both figures reach so many bits a sample.")]
    low_bit: Annotated[Whole, About("N", "Of samples wider than 8 bits, estimate on bits N to N+7. Default: 0.")]
    max_bytes: Annotated[
        Size, About("SIZE", "Stop here. Default: a whole file or standard input, otherwise a million samples.")
    ]
    max_time: Annotated[Duration, About("TIME", "Stop reading after this long: 90, 30s, 5m, 1h.")]
    false_alarm: Annotated[Number, About("P", "Chance that the proven bound is too low.", default("false_alarm"))]
    effort: Annotated[Number, About("X", f"Multiply the learners' work, up to {MAX_EFFORT}.", default("effort"))]
    threads: Annotated[Whole, About("N", "Cores to use. Default: all.")]


class EntropyOptions(SourceOptions, AssessmentOptions, total=False):
    """The keywords of `entropy`."""


@dataclass(frozen=True)
class EntropySettings:
    """What to assess and to require, checked as far as it can be without the samples."""

    shared: Settings
    """Those that an audit has too."""
    at_least: float | None
    low_bit: int | None

    def __post_init__(self) -> None:
        if self.at_least is not None and not 0 < self.at_least < math.inf:
            raise RngsdpError(f"{spelled('at_least')} must be a positive number of bits, not {self.at_least}")
        if self.low_bit is not None and self.low_bit < 0:
            raise RngsdpError(f"{spelled('low_bit')} cannot be negative, but is {self.low_bit}")

    @classmethod
    def from_options(cls, given: Mapping[str, Any]) -> "EntropySettings":
        values = read_options(given, AssessmentOptions)
        return cls(make_settings(given), values.get("at_least"), values.get("low_bit"))

    def check_width(self, bits: int) -> None:
        """Raise RngsdpError unless the options make sense for samples of so many bits."""
        if self.low_bit and self.low_bit + 8 > bits:
            allowed = f"must be from 0 to {bits - 8} for" if bits > 8 else "is for samples wider than 8 bits, not"
            raise RngsdpError(f"{spelled('low_bit')} {allowed} these {bits}-bit samples")
        if self.at_least is not None and self.at_least > min(bits, 8):
            because = "SP 800-90B assesses at most 8 bits of a sample" if bits > 8 else f"these are {bits}-bit samples"
            raise RngsdpError(f"{spelled('at_least', self.at_least)} can never be met: {because}")
