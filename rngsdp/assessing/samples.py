"""Reads the user's own samples into memory: never dithered, packed or padded."""

from dataclasses import dataclass, replace

import numpy as np

from rngsdp.assessing.options import EntropySettings
from rngsdp.errors import ProducerError, RngsdpError, spelled
from rngsdp.estimating.result import STANDARD_SAMPLES
from rngsdp.result import Ending, SourceInfo
from rngsdp.running.intake import Intake
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec

MOST_SAMPLES = 1 << 24
"""The estimators need all samples at once, and up to about 200 bytes of memory for each."""
PACKED = ", packed into bytes"
"""How a source says that it has read the characters 0 and 1."""


@dataclass(frozen=True)
class Capture:
    info: SourceInfo
    values: np.ndarray
    """Unsigned. Those from a declared range count from its start."""
    bits: int
    """The width that the source or the user gave, or 8 for raw bytes."""
    failure: str = ""
    """What happened to a producer that failed."""
    notes: tuple[str, ...] = ()


def read_capture(spec: SourceSpec, assessment: EntropySettings) -> Capture:
    span = spec.declared.span
    if span is None or (span.stop - span.start).bit_count() == 1:
        return _read(spec, assessment)
    # An audit's words for such a range are dithered. Those for the next power of two are the values themselves.
    wider = range(span.start, span.start + (1 << (span.stop - span.start).bit_length()))
    given = spelled("range", f"{span[0]}..{span[-1]}")
    try:
        capture = _read(replace(spec, range=wider, word=spec.declared.binary_word), assessment)
    except RngsdpError as error:
        raise RngsdpError(str(error).replace(spelled("range", f"{wider[0]}..{wider[-1]}"), given)) from error
    if (outside := np.flatnonzero(capture.values >= span.stop - span.start)).size:
        raise RngsdpError(f"value {outside[0] + 1}: {span[0] + int(capture.values[outside[0]])} is outside {given}")
    reading = capture.info.reading.replace(f" to {wider[-1]}", f" to {span[-1]}", 1)
    return replace(capture, info=replace(capture.info, reading=reading, arguments=spec.arguments(capture.info.seed)))


def _read(spec: SourceSpec, assessment: EntropySettings) -> Capture:
    settings, source = assessment.shared, open_source(spec)
    try:
        intake = Intake(source, settings)
        info = source.info
        size = _bits_in_stream(info, spec, source.meaning.derived)
        bits = info.bits or size
        assessment.check_width(bits)
        is_sampled = settings.max_bytes is None and not info.finite and spec.path != "-"
        intake.limit = settings.max_bytes or size * (STANDARD_SAMPLES if is_sampled else MOST_SAMPLES + 8) // 8
        data = _read_all(intake, size)
    finally:
        try:
            source.close()
            crash = ""
        except ProducerError as error:
            crash = str(error)
    if size == 1:
        values, info = np.unpackbits(data), replace(info, reading=info.reading.replace(PACKED, ""), word=8, bits=1)
    else:
        values = data[: len(data) - len(data) % (size // 8)].view(f"<u{size // 8}") & (1 << bits) - 1
    notes = []
    if intake.ending is Ending.TIME_LIMIT:
        notes.append("Reading stopped at the time limit.")
    if intake.ending is Ending.BYTE_LIMIT and is_sampled:
        notes.append(f"Only the first million samples were read; {spelled('max_bytes')} takes more.")
    return Capture(info, values, bits, intake.failure or crash, tuple(notes))


def _bits_in_stream(info: SourceInfo, spec: SourceSpec, is_derived: bool) -> int:
    """How many bits of the source's stream each sample takes. Raises RngsdpError if the stream holds no samples."""
    if is_derived:
        raise RngsdpError("these values are not whole numbers of a fixed width: give the source's integer samples")
    if info.word is None and PACKED in info.reading:
        if spec.bits == 1 or spec.declared.span == range(2):
            return 1
        raise RngsdpError(
            f"the input is the characters 0 and 1: give {spelled('bits', 1)} if each is a sample, "
            f"or {spelled('word', 8)} if eight make one"
        )
    return info.word or 8


def _read_all(intake: Intake, size: int) -> np.ndarray:
    """For samples of `size` bits. An input that is known to be too long is refused unread."""
    most = size * MOST_SAMPLES // 8
    is_too_long = min(intake.limit or 0, intake.source.info.size or 0) > most
    data = np.empty(most + size, np.uint8)
    data[: intake.count] = intake.head
    while not (intake.ending or is_too_long):
        intake.read(data[intake.count :])
        is_too_long = intake.count > most
    if intake.ending is Ending.INTERRUPTED:
        raise KeyboardInterrupt
    if is_too_long:
        advice = f"{spelled('max_bytes', size * STANDARD_SAMPLES // 8)} takes the first million"
        raise RngsdpError(f"the input has more than the {MOST_SAMPLES:,} samples that can be assessed; {advice}")
    return data[: intake.count]
