"""What a user can set about an audit, apart from its source."""

import difflib
import math
from collections.abc import Collection
from dataclasses import dataclass

from rngsdp.detectors import DETECTORS
from rngsdp.errors import RngsdpError

DEFAULT_MAX_BYTES = 256 << 20
KINDS = ("algebraic", "statistical")


@dataclass(frozen=True)
class Settings:
    max_bytes: int | None = None
    """None reads a finite source whole, and DEFAULT_MAX_BYTES (or `min_bytes`, if more) of any other."""
    min_bytes: int = 0
    """A shorter stream with nothing found is inconclusive, as is any under 1 KiB."""
    max_time: float | None = None
    """Seconds."""
    alpha: float = 0.05
    false_alarm: float = 1e-9
    detectors: tuple[str, ...] = ()
    """Empty runs all."""
    allow: tuple[str, ...] = ()
    """Kinds of finding, or names of detectors, to leave out of the verdict."""
    effort: float = 1.0
    """Multiplies the learners' work."""
    threads: int | None = None
    """None uses all cores."""

    def __post_init__(self) -> None:
        for option, level in (("--alpha", self.alpha), ("--false-alarm", self.false_alarm)):
            if not 0 < level < 1:
                raise RngsdpError(f"{option} must lie between 0 and 1, not {level}")
        amounts = (("--max-bytes", self.max_bytes), ("--max-time", self.max_time), ("--threads", self.threads))
        for option, amount in amounts:
            if amount is not None and not 0 < amount < math.inf:
                raise RngsdpError(f"{option} must be a positive number, not {amount}")
        if self.min_bytes < 0:
            raise RngsdpError(f"--min-bytes cannot be negative, but is {self.min_bytes}")
        if self.max_bytes is not None and self.min_bytes > self.max_bytes:
            raise RngsdpError(f"--min-bytes ({self.min_bytes}) is more than --max-bytes ({self.max_bytes})")
        _check_names("--detector", self.detectors, DETECTORS)
        _check_names("--allow", self.allow, [*KINDS, *DETECTORS])
        if set(self.allow) >= set(KINDS) or set(self.allow) >= set(self.detectors or DETECTORS):
            raise RngsdpError("--allow covers everything that could be found, so the audit could never fail")


def _check_names(option: str, names: tuple[str, ...], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            nearest = difflib.get_close_matches(name, known, n=1)
            advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
            raise RngsdpError(f"{option} does not know {name!r}; {advice}")
