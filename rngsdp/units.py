"""Sizes, durations and lists of seeds, as people type and read them."""

import itertools
import re
from collections.abc import Iterable
from fractions import Fraction

from rngsdp.errors import RngsdpError

_NUMBER = r"(\d{1,30}(?:\.\d{1,30})?(?:e\d{1,2})?|\.\d{1,30})"
_PREFIXES = "KMGTP"
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def parse_size(text: str) -> int:
    """Bytes in "1048576", "64MB", "1.5 GiB", "1e6" or "2^30". K, M, G, T and P are powers of 1024."""
    plain = text.strip().lower().replace("_", "")
    if power := re.fullmatch(r"2(?:\^|\*\*)(\d{1,2})", plain):
        return 1 << int(power[1])
    if match := re.fullmatch(rf"{_NUMBER} *(?:([kmgtp])i?)?(?:b|bytes?)?", plain):
        size = Fraction(match[1]) * 1024 ** (_PREFIXES.index(match[2].upper()) + 1 if match[2] else 0)
        if match[2] or size.denominator == 1:
            return int(size)
    raise RngsdpError(f"{text!r} is not a size such as 1048576, 64MB or 2^30")


def parse_duration(text: str) -> float:
    """Seconds in "90", "30s", "5m" or "1.5h"."""
    if match := re.fullmatch(rf"{_NUMBER} *({'|'.join(_SECONDS)})?", text.strip().lower()):
        return float(match[1]) * _SECONDS[match[2] or "s"]
    raise RngsdpError(f"{text!r} is not a duration such as 90, 30s, 5m or 1.5h")


def parse_seeds(text: str) -> Iterable[int]:
    """The seeds in "0..99" or "1,5,9". A range includes both ends."""
    spans = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(-?\d{1,100})\s*(?:\.\.\s*(-?\d{1,100})\s*)?", part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise RngsdpError(f"{text!r} is not a rising range such as 0..99, or a list such as 1,5,9")
        spans.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return itertools.chain(*spans)


def format_size(size: float) -> str:
    """Such as "512 B", "1.5 KiB" or "256 MiB"."""
    power = min(max(int(size).bit_length() - 1, 0) // 10, len(_PREFIXES))
    unit = f"{_PREFIXES[power - 1]}iB" if power else "B"
    return f"{size / 1024**power:.1f}".removesuffix(".0") + f" {unit}"
