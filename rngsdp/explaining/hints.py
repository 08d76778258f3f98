"""Signs that a failure comes from how the data was captured or read, and not from the generator."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rngsdp.result import Finding, SourceInfo
from rngsdp.sources.spec import WORDS

LEAST_WORDS = 64
"""Fewer than this show nothing."""
MISHAPS = ("copy", "lane", "burst", "proportion", "echo", "runs", "replays")
"""Types and names of witnesses."""
WIDEST_SAMPLE = 24
"""Bits that the finest converters give."""
GROSS = 1 << 20
"""A flaw that takes more bytes than this to prove costs next to no entropy."""


def plumbing_hints(head: bytes, info: SourceInfo) -> tuple[str, ...]:
    """`head` is the start of what the source delivered. The first misreading that fits is the one named."""
    if len(head) < LEAST_WORDS:
        return ()
    if info.item:  # these words were made from values, and no file holds their bytes
        return tuple(filter(None, [_idle_bits(head, info)])) if "floats" not in info.reading else ()
    if head.count(head[0]) == len(head):
        return (f"Every byte read is 0x{head[0]:02x}: check that the generator is seeded and its buffer is filled.",)
    signs = (_text_encoding, _newlines, _binary_floats, _narrow_range, _idle_bits)
    misread = next(filter(None, (sign(head, info) for sign in signs)), None)
    return tuple(filter(None, (misread, _repetition(head))))


def noise_hints(head: bytes, info: SourceInfo, findings: Sequence[Finding]) -> tuple[str, ...]:
    """Points to `entropy` if a capture of narrow samples is grossly uneven or dependent, as physical noise is.

    Arithmetic, a replay, a local fault and a faint flaw all speak against that.
    """
    is_capture = info.seed is None and "floats" not in info.reading and info.item in (None, "value")
    is_narrow = (info.bits or info.word or 8) <= WIDEST_SAMPLE and len(set(head[:4096])) > 1
    counted = [finding for finding in findings if not finding.allowed]
    is_physical = all(one.kind == "statistical" and not _is_mishap(one.witness) for one in counted)
    is_gross = any(one.detected_at <= GROSS for one in counted)
    if is_capture and is_narrow and is_physical and is_gross and "dithered" not in info.reading:
        return (
            "If these are raw samples of a noise source, failing is expected: "
            "`rngsdp entropy` measures how much entropy they hold.",
        )
    return ()


def _is_mishap(witness: dict[str, Any]) -> bool:
    """Whether it saw a local fault or a replay."""
    return witness["type"] in MISHAPS or witness["data"].get("name") in MISHAPS


def _text_encoding(head: bytes, info: SourceInfo) -> str | None:
    if "raw" not in info.reading:
        return None
    counts = np.bincount(np.frombuffer(head, np.uint8), minlength=256)
    advice = "Write the bytes in binary mode, or let --cmd run the producer."
    if head[:2] == b"\xff\xfe" and head[1::2].count(0) > len(head) / 8:
        return f"The bytes seem to have been saved as UTF-16 text, as PowerShell's > does. {advice}"
    if counts[32:127].sum() + counts[[9, 10, 13]].sum() == len(head):
        return "Every byte is a printable character: if this is text, leave out --format raw."
    if not counts[128:].any() and 0.4 < counts[ord("?")] / len(head) < 0.6:
        return f"Half the bytes are '?': they seem to have passed through ASCII text. {advice}"
    if counts[128:].sum() > len(head) / 4 and len(head) - len(head.decode(errors="ignore").encode()) <= 3:
        return f"The bytes are valid UTF-8, which random bytes never are: they passed through a text encoding. {advice}"
    return None


def _newlines(head: bytes, info: SourceInfo) -> str | None:
    if "raw" in info.reading and head.count(b"\n") == head.count(b"\r\n") >= 6 and len(set(head[:4096])) > 100:
        return "Every LF byte follows a CR: text mode has turned LF into CRLF. Write the bytes in binary mode."
    return None


def _binary_floats(head: bytes, info: SourceInfo) -> str | None:
    for size in (8, 4) if "raw" in info.reading else ():
        for order, option in (("<", ""), (">", " --byte-order big")):
            values = np.frombuffer(head, f"{order}f{size}", len(head) // size)
            with np.errstate(invalid="ignore"):
                if values.size >= LEAST_WORDS and ((values >= 0) & (values <= 1)).all() and 0.3 < values.mean() < 0.7:
                    return f"The words look like floats in [0, 1): if they are, use --format float{8 * size}{option}."
    return None


def _narrow_range(head: bytes, info: SourceInfo) -> str | None:
    """Dice and the like, stored one to a word."""
    for word in WORDS if info.bits in (None, info.word) else ():
        values = _words(head, word)
        low, size = int(values.min()), int(values.max()) - int(values.min()) + 1
        if 2 <= size <= min(250, values.size / 20) and (low or size.bit_count() > 1):
            counts = np.bincount((values - values.min()).astype(np.intp))
            if counts.min() > counts.mean() / 3:
                span = f"{low}..{low + size - 1}"
                options = f"{_word(word, info)}--range {span}"
                return f"Every {word}-bit value lies in {span}: if that is by design, use {options}."
    return None


def _idle_bits(head: bytes, info: SourceInfo) -> str | None:
    """High bits that are always zero, above bits that do vary."""
    for word in reversed(WORDS) if info.bits in (None, info.word) else ():
        for order in "<>" if "raw" in info.reading and word > 8 else "<":
            values = _words(head, word, order)
            used = int(np.bitwise_or.reduce(values))
            bits = used.bit_length()
            if values.size < LEAST_WORDS or not 0 < bits < word or used != 2**bits - 1:
                continue
            if np.count_nonzero(np.diff(values >> (bits - 1))) >= 8:  # not a slow counter
                which = (
                    f"Bit {bits} of every {word}-bit word is"
                    if bits == word - 1
                    else (f"Bits {bits} to {word - 1} of every {word}-bit word are")
                )
                options = f"{_word(word, info)}--bits {bits}{' --byte-order big' * (order == '>')}"
                return f"{which} always 0: if the source gives {bits}-bit values, use {options}."
    return None


def _repetition(head: bytes) -> str | None:
    start = head[:64]
    period = head.find(start, 1)
    overlap = len(head) - period
    if len(set(start)) > 1 and period > 0 and overlap >= 512 and head[period:] == head[:overlap]:
        return (
            f"The data repeats itself every {period:,} bytes: unless the generator's period is that short, "
            "a capture was looped or appended twice, or the generator was restarted with the same seed."
        )
    return None


def _words(head: bytes, word: int, order: str = "<") -> np.ndarray:
    return np.frombuffer(head, f"{order}u{word // 8}", len(head) * 8 // word)


def _word(word: int, info: SourceInfo) -> str:
    return "" if word == info.word else f"--word {word} "
