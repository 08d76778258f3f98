"""Fails the rows of a batch whose streams share a stretch."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rngsdp.explaining.sharing import describe_sharing
from rngsdp.proof.evidence import log10_p
from rngsdp.proof.sharing import SHARED_TYPE, Mark, SharedWitness, log_evidence
from rngsdp.result import BatchRow, Finding
from rngsdp.running.jobs import Finished


def compared(done: Mapping[int, Finished]) -> dict[int, BatchRow]:
    """The rows by index. Each that shares a window with others fails, and names the first of those."""
    traits = {index: one.traits for index, one in sorted(done.items()) if one.traits}
    holders: dict[bytes, tuple[int, Mark]] = {}
    pairs: dict[int, dict[int, list[tuple[Mark, Mark]]]] = defaultdict(lambda: defaultdict(list))
    for index, (sketch, _) in traits.items():
        for mark in sketch.marks:
            first, theirs = holders.setdefault(mark.digest, (index, mark))
            if first != index:
                pairs[index][first].append((mark, theirs))
                pairs[first][index].append((theirs, mark))
    total = sum(sketch.samples for sketch, _ in traits.values())
    rows = {index: one.row for index, one in done.items()}
    for index, partners in pairs.items():
        other, (sketch, ruler) = min(partners), traits[index]
        matches = sorted(partners[other], key=lambda match: match[0].start)
        is_whole = sketch == traits[other].sketch
        description = describe_sharing(matches, sketch.length, ruler, is_whole, rows[other].name, len(partners) - 1)
        saved = {"detector": "repeat", "type": SHARED_TYPE, "data": SharedWitness.data_for(matches[0][1], sketch.bits)}
        rows[index] = _failed(rows[index], description, log10_p(log_evidence(sketch, total)), saved)
    return rows


def _failed(row: BatchRow, description: str, p: float, witness: dict[str, Any]) -> BatchRow:
    result = row.result
    assert result is not None
    finding = Finding("repeat", "statistical", description, p, result.bytes_read, witness=witness)
    counted = sum(not one.allowed for one in result.findings)
    findings = (*result.findings[:counted], finding, *result.findings[counted:])
    detectors = tuple(
        replace(one, log10_p=min(one.log10_p, p)) if one.name == "repeat" else one for one in result.detectors
    )
    failed = replace(result, verdict="fail", log10_p=min(result.log10_p, p), findings=findings, detectors=detectors)
    return replace(row, result=failed)
