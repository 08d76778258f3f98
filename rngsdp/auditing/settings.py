"""What a user can set about an audit, apart from its source."""

from dataclasses import dataclass

DEFAULT_MAX_BYTES = 256 << 20


@dataclass(frozen=True)
class Settings:
    max_bytes: int | None = None
    """None reads a finite source whole, and DEFAULT_MAX_BYTES of any other."""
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
    threads: int | None = None
    """None uses all cores."""
