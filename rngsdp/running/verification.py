"""Replays saved witnesses, and decides whether their silence is enough to call a flaw gone."""

import math
from dataclasses import replace

from rngsdp.expectations.declared import WORDS
from rngsdp.reporting.witness_file import Witnesses
from rngsdp.result import Verification
from rngsdp.running.engine import Progress, run_witnesses
from rngsdp.running.settings import DEFAULT_MAX_BYTES, Settings
from rngsdp.sources.base import Source
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec
from rngsdp.units import format_size

MARGIN = 4
"""A flaw is gone only after this many times the bytes that it took to learn and prove it."""


def open_for(witnesses: Witnesses, spec: SourceSpec) -> Source:
    """Open a source so that rounded floats give words as wide as those that the witnesses were learned on."""
    sizes = [(finding.witness.get("word"), finding.witness.get("filler")) for finding in witnesses.findings]
    widths = [word - filler for word, filler in sizes if word in WORDS and filler in range(word)]
    return open_source(spec, learned_bits=int(widths[0]) if widths else None)


def bytes_needed(witnesses: Witnesses, false_alarm: float) -> int:
    stricter = max(1.0, math.log(false_alarm) / math.log(witnesses.false_alarm))  # Log evidence grows with bytes.
    proven_at = max(finding.detected_at for finding in witnesses.findings)
    return math.ceil(stricter * max(MARGIN * proven_at, witnesses.bytes_read))


def run_verification(
    witnesses: Witnesses, source: Source, settings: Settings, progress: Progress | None = None
) -> Verification:
    needed = bytes_needed(witnesses, settings.false_alarm)
    if settings.max_bytes is None and not source.info.finite:
        settings = replace(settings, max_bytes=max(DEFAULT_MAX_BYTES, settings.min_bytes, needed))
    saved = [finding.witness for finding in witnesses.findings]
    result = run_witnesses(saved, source, replace(settings, allow=()), progress)
    if result.verdict == "pass" and result.bytes_read < needed:
        reason = f"{result.reason} before the {format_size(needed)} that it takes to call this flaw gone"
        result = replace(result, verdict="inconclusive", reason=reason)
    return Verification(**vars(result))
