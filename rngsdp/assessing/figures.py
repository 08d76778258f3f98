"""From a capture to its two figures, and the gate on them."""

import hashlib
import time
from dataclasses import replace
from functools import partial

import numpy as np

from rngsdp.assessing.options import EntropySettings
from rngsdp.assessing.samples import Capture
from rngsdp.assessing.wealth import bits_won
from rngsdp.errors import spelled
from rngsdp.estimating import bounds
from rngsdp.estimating.result import ESTIMATORS, STANDARD_SAMPLES, EntropyResult
from rngsdp.estimating.scoreboard import Guesses
from rngsdp.estimating.standard import Track, bit_track, figures_of, symbol_track
from rngsdp.reporting.entropy_wording import format_bits
from rngsdp.running.engine import Progress
from rngsdp.running.workers import Workers

LEAST_SAMPLES = 1000


def assess(capture: Capture, assessment: EntropySettings, progress: Progress | None = None) -> EntropyResult:
    started, values, settings = time.monotonic(), capture.values, assessment.shared
    # Bytes of no declared width are as wide as their highest bit that is ever set, as in NIST's tool.
    width = capture.bits if capture.info.word else max(int(values.max(initial=0)).bit_length(), 1)
    low, assessed = assessment.low_bit or 0, min(width, 8)
    result = EntropyResult(
        verdict="inconclusive",
        reason=capture.failure or f"{len(values):,} samples are too few: it takes {LEAST_SAMPLES:,}",
        source=capture.info,
        samples=len(values),
        bits=width,
        assessed_bits=(low, low + assessed - 1),
        sha256=hashlib.sha256(values.data).hexdigest(),
        false_alarm=settings.false_alarm,
        effort=settings.effort,
        at_least=assessment.at_least,
    )
    if capture.failure or len(values) < LEAST_SAMPLES:
        return result

    samples = (values >> low).astype(np.uint8)
    symbols = symbol_track(samples)
    bits = bit_track(samples, assessed) if symbols.alphabet > 2 else None
    # A gate must not rest on a width that was guessed, so whole bytes are tried too.
    whole_bytes = bit_track(samples, 8) if bits and width < capture.bits and assessment.at_least else None
    tasks = [task for track in (whole_bytes, bits, symbols) if track for task in track.tasks()]
    with Workers(settings.threads) as workers:
        models = workers.run([partial(list, bounds.context_models(values, width)), *tasks], lambda _: None)[0]
    won = bits_won(values, width, settings, progress)

    on_symbols, on_bits = figures_of(symbols), figures_of(bits, assessed)
    estimates = {
        name: min(figures[name] for figures in (on_symbols, on_bits) if name in figures)
        for name in ESTIMATORS
        if name in on_symbols | on_bits
    }
    # Guessing a part of a sample says nothing of the whole.
    proven = _bounds(capture, width, won, models, [*symbols.guesses.values()] * (width <= 8), settings.false_alarm)
    result = replace(
        result,
        sp800_90b=min(estimates.values()),
        proven_at_most=min(proven.values()),
        estimates=estimates,
        symbol_estimates=on_symbols,
        bit_string_estimates=on_bits,
        bounds=proven,
        notes=(*capture.notes, *_notes(result, capture)),
        seconds=time.monotonic() - started,
    )
    return _gated(result, whole_bytes)


def _bounds(
    capture: Capture, width: int, won: float, models: list[bounds.ContextModel], guesses: list[Guesses], level: float
) -> dict[str, float]:
    """Each kind of bound has an equal share of `level`, and divides it between the things that it tried."""
    count = len(capture.values)
    level /= 3 if capture.info.word else 3 * 8  # The data chose one of eight widths.
    found = {"witnesses": bounds.by_compression(won, count, width, level)}
    if models:
        tallies = [(one.right, count) for one in models] + [(one.right, one.made) for one in guesses]
        found["contexts"] = bounds.by_compression(max(one.saved for one in models), count, width, level / len(models))
        found["guesses"] = min(bounds.by_guessing(*tally, level / len(tallies)) for tally in tallies)
    return {name: min(bound, float(capture.bits)) for name, bound in found.items()}


def _notes(result: EntropyResult, capture: Capture) -> list[str]:
    notes, (low, high) = [], result.assessed_bits
    if result.bits < capture.bits:
        notes.append(
            f"No byte is above {2**result.bits - 1}, so they were taken as {result.bits}-bit samples. "
            f"The proven bound allows for wider ones, until {spelled('bits')} declares the width."
        )
    if result.bits > 8:
        notes.append(
            f"SP 800-90B takes samples of up to 8 bits, so its figure is for bits {low} to {high} of each. "
            f"{spelled('low_bit')} chooses others. The proven bound is for all {result.bits} bits."
        )
    if result.samples < STANDARD_SAMPLES:
        notes.append(f"SP 800-90B asks for {STANDARD_SAMPLES:,} samples. Fewer tend to give lower estimates.")
    return notes


def _gated(result: EntropyResult, whole_bytes: Track | None) -> EntropyResult:
    assert result.sp800_90b is not None and result.proven_at_most is not None
    figures = (
        f"{format_bits(result.sp800_90b)} bits a sample by SP 800-90B, "
        f"proven at most {format_bits(result.proven_at_most, up=True)}"
    )
    if result.at_least is None:
        return replace(result, verdict=None, reason=figures)
    passes = min(result.sp800_90b, result.proven_at_most) >= result.at_least
    if whole_bytes:
        other = min(result.proven_at_most, *result.symbol_estimates.values(), *figures_of(whole_bytes, 8).values())
        if passes != (other >= result.at_least):
            reason = (
                f"{figures}, but {format_bits(other)} as whole bytes: "
                f"give {spelled('bits', result.bits)} or {spelled('bits', 8)}"
            )
            return replace(result, verdict="inconclusive", reason=reason)
    return replace(result, verdict="pass" if passes else "fail", reason=f"{figures}; {result.at_least:g} required")
