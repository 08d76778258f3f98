"""Bytes to the first FAIL on each built-in generator."""

import math
import re
from typing import NamedTuple

from rngsdp.measuring.benchmark.stopwatch import RNGSDP, Command, timed
from rngsdp.running.engine import run_audit
from rngsdp.running.settings import Settings
from rngsdp.sources.catalogue import GENERATORS
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec


class Detection(NamedTuple):
    """Log2 bytes, rounded up and from 1 KiB, as PractRand reports them. None is a pass."""

    generator: str
    ours: int | None
    detector: str
    theirs: int | None


def first_failure(output: str) -> int | None:
    """Reads the length at which PractRand's output first says FAIL."""
    before, failed, _ = output.partition("FAIL")
    return int(re.findall(r"\(2\^(\d+) bytes\)", before)[-1]) if failed else None


def peer_failure(peer: str, stdin: str, feed: Command, limit: int, first: int = 1024) -> int | None:
    """Log2 of the bytes at which PractRand first fails what `feed` prints, looking from `first` bytes on."""
    return first_failure(timed([peer, stdin, "-tlmin", f"{first >> 10}KB", "-tlmax", f"{limit >> 10}KB"], feed).output)


def detect(generator: str, peer: str | None, limit: int) -> Detection:
    findings = run_audit(open_source(SourceSpec(gen=generator)), Settings(max_bytes=limit)).findings
    ours, detector, theirs = None, "", None
    if findings:  # The first is the lasting flaw, where a seeding artefact shows sooner.
        ours, detector = max(10, math.ceil(math.log2(findings[0].detected_at))), findings[0].detector
    if peer:
        entry = GENERATORS[generator]
        packed = entry.bits < entry.word
        feed = [*RNGSDP, "emit", "--gen", generator, *["--pack"] * packed]
        theirs = peer_failure(peer, "stdin" if packed else f"stdin{entry.word}", feed, limit)
    return Detection(generator, ours, detector, theirs)
