"""Whole audits of sound streams: how often they fail, and how often each detector rejects an image."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rngsdp.detectors import DETECTORS
from rngsdp.measuring.calibration.checks import Check
from rngsdp.measuring.calibration.streams import TrialStream
from rngsdp.running.engine import Run
from rngsdp.running.rates import RejectionRate
from rngsdp.running.settings import Settings

FALSE_ALARMS = (0.1, 0.01)
ALPHAS = (0.05, 0.005)
WIDTHS = ((None, None), (32, 32), (64, 64), (32, 31), (8, 8), (16, 16), (64, 53), (8, 1), (16, 15), (8, 5), (32, 24))
LENGTHS = (100_000, 1 << 18, 150_001, 1 << 19, 3000, 200_000, 1 << 20, 1 << 17, 400_000, 300_007)
"""Of counted bytes. Their number is coprime to that of the widths, so that every pair comes up."""
LONG, LONG_EVERY = 48 << 20, 101


class SoundAudit(NamedTuple):
    log10_p: float
    rates: dict[str, RejectionRate]


def audit_sound_stream(seed: int, index: int) -> SoundAudit:
    """A laxer bound only stops the same audit sooner, so one audit serves for all of FALSE_ALARMS."""
    word, bits = WIDTHS[index % len(WIDTHS)]
    length = LONG if index % LONG_EVERY == LONG_EVERY - 1 else LENGTHS[index % len(LENGTHS)] * (8 if bits == 1 else 1)
    settings = Settings(max_bytes=length, false_alarm=min(FALSE_ALARMS), threads=1)
    run = Run.learning(TrialStream(("sound", seed, index), word, bits), settings, ALPHAS)
    return SoundAudit(run.complete(None).log10_p, run.rates)


def failure_checks(outcomes: Sequence[SoundAudit]) -> list[Check]:
    failures = [sum(outcome.log10_p <= math.log10(bound) for outcome in outcomes) for bound in FALSE_ALARMS]
    return [
        Check("whole audit", bound, len(outcomes), count) for bound, count in zip(FALSE_ALARMS, failures, strict=True)
    ]


def rate_checks(outcomes: Sequence[SoundAudit]) -> list[Check]:
    checks = []
    for name in DETECTORS:
        images = sum(outcome.rates[name].images for outcome in outcomes)
        for alpha in ALPHAS:
            rejections = sum(outcome.rates[name].rejections[alpha] for outcome in outcomes)
            checks.append(Check(name, alpha, images, rejections, exact=True))
    return checks
