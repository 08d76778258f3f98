"""What a pass is worth: the smallest simple flaws that an audit of each length catches nine times in ten."""

import math
from typing import NamedTuple

from rngsdp.measuring.calibration.streams import TrialStream, add_bias, add_correlation
from rngsdp.running.engine import run_audit
from rngsdp.running.settings import Settings

FLAWS = {"bias": (add_bias, 0.5), "correlation": (add_correlation, 1.0)}
"""Each with the standard deviation of its estimate from one bit."""
FIRST_Z = 9


class Reach(NamedTuple):
    flaw: str
    length: int
    size: float
    caught: int
    trials: int


def smallest_caught(flaw: str, length: int, seed: int, trials: int) -> Reach:
    """Climbs in steps of one standard error of the whole stream, with fresh streams at each step."""
    add, deviation = FLAWS[flaw]
    z = FIRST_Z
    while True:
        size, missed = z * deviation / math.sqrt(8 * length), 0
        for trial in range(trials):
            stream = TrialStream((flaw, length, seed, z, trial), flaw=add, size=size)
            missed += run_audit(stream, Settings(max_bytes=length, threads=1)).verdict != "fail"
            if missed > trials // 10:
                break
        else:
            return Reach(flaw, length, size, trials - missed, trials)
        z += 1
