"""The outcome of an audit: the one object that the Python API returns and every report renders."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from rngsdp.sources.base import SourceInfo

Verdict = Literal["pass", "fail", "inconclusive"]
Kind = Literal["algebraic", "statistical"]


@dataclass(frozen=True)
class Picture:
    """Numbers to draw.

    A `field` has signed weights: a row for each word, oldest first, and a column for each bit, lowest first.
    A `template` has one row: the ratio of the learned to the null probability of each response.
    """

    kind: Literal["field", "template"]
    title: str
    values: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Finding:
    """One flaw, proven on data that its witness had not seen."""

    detector: str
    kind: Kind
    description: str
    log10_p: float
    detected_at: int
    """Bytes read when it was proven."""
    allowed: bool = False
    """Left out of the verdict by the `allow` setting."""
    also_seen_by: tuple[str, ...] = ()
    """Other detectors that proved a flaw in the same bits."""
    pictures: tuple[Picture, ...] = field(default=(), repr=False)
    witness: dict[str, Any] = field(default_factory=dict, repr=False)
    """Plain JSON data from which `verify` rebuilds the witness."""


@dataclass(frozen=True)
class DetectorRow:
    """How often a detector's best candidate rejected fresh bit-images. On a sound generator the rate is alpha."""

    name: str
    alpha: float
    images: int
    rejections: int
    bytes_seen: int
    log10_p: float
    """Anytime-valid, for this detector's witnesses together."""

    @property
    def rejection_rate(self) -> float | None:
        return self.rejections / self.images if self.images else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% Wilson interval of the rate."""
        return wilson_interval(self.rejections, self.images) if self.images else None


@dataclass(frozen=True)
class AuditResult:
    verdict: Verdict
    reason: str
    """Why the audit stopped, as a phrase such as "the stream ended"."""
    source: SourceInfo
    bytes_read: int
    sha256: str
    """Of the first MiB read."""
    log10_p: float
    """Anytime-valid, for the whole audit without its allowed witnesses."""
    false_alarm: float
    detectors: tuple[DetectorRow, ...]
    findings: tuple[Finding, ...]
    hints: tuple[str, ...] = ()
    """Signs that a failure comes from the plumbing and not from the generator."""
    fields: tuple[Picture, ...] = field(default=(), repr=False)
    """The strongest receptive fields of the `sdp` detector, if it proved a flaw."""
    trace: tuple[tuple[int, float], ...] = field(default=(), repr=False)
    """Bytes read and log10 of the total wealth, after each block. The audit fails at -log10(false_alarm)."""
    seconds: float = field(default=0.0, compare=False)

    def __bool__(self) -> bool:
        """So that `assert rngsdp.audit(x)` gates on the verdict, instead of passing whatever happens."""
        return self.verdict == "pass"


def wilson_interval(hits: int, trials: int, z: float = 1.959964) -> tuple[float, float]:
    centre = (hits + z * z / 2) / (trials + z * z)
    half = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4) / (trials + z * z)
    return max(0.0, centre - half), min(1.0, centre + half)
