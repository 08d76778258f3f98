"""What the data itself can make certain about its kind. Decoders look for these signs too."""

import math
import re

import numpy as np

UUID = re.compile(r"([0-9a-f]{8})(-?)([0-9a-f]{4})\2([0-9a-f]{4})\2([0-9a-f]{4})\2([0-9a-f]{12})", re.IGNORECASE)
BARE_UUID4 = re.compile(r"[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}", re.IGNORECASE)
CERTAIN = 30.0
"""What independent values would do with a chance below e^-30 is no accident."""
LONGEST_ROW = 1 << 20


def are_bare_uuids(texts: list[str]) -> bool:
    """Whether these have the version and variant bits of random UUIDs, but no hyphens. The last may be cut short."""
    return len(texts) > 8 and all(map(BARE_UUID4.fullmatch, texts[:-1]))


def are_permutations(rows: np.ndarray) -> bool:
    """Whether nearly all of these rows hold the same distinct things, and so many that it cannot be chance."""
    count, width = rows.shape
    if count < 2 or width < 2:
        return False
    ordered = np.sort(rows, axis=1)
    usual = ordered[count // 2]
    alike = np.count_nonzero((ordered == usual).all(axis=1))
    surprise = (alike - 1) * (width * math.log(width) - math.lgamma(width + 1))
    return bool((usual[1:] != usual[:-1]).all() and alike >= 0.99 * count and surprise > CERTAIN)
