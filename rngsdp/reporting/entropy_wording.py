"""What the reports of an entropy assessment say, as plain text."""

import math

from rngsdp.estimating.result import BOUNDS, ESTIMATORS, EntropyResult
from rngsdp.reporting.wording import printable, source_facts

ESTIMATE_HEADINGS = ("SP 800-90B estimator", "on symbols", "on the bit string")
BOUND_HEADINGS = ("proven from", "at most")
CAVEAT = (
    "No test proves a lower bound on entropy: a cipher with a known key scores as well as true noise. "
    "This is no certification."
)


def format_bits(figure: float, up: bool = False) -> str:
    """An estimate is rounded down and an upper bound up, so that neither claims more than was found."""
    return f"{(math.ceil if up else math.floor)(round(figure * 1e4, 6)) / 1e4:.4f}"


def badge(result: EntropyResult) -> str:
    return result.verdict or "entropy"


def headline(result: EntropyResult) -> str:
    return printable(f"{result.source.name}: {result.reason}")


def facts(result: EntropyResult) -> list[tuple[str, str]]:
    took = f", assessed in {result.seconds:.1f} s" if result.seconds >= 0.05 else ""
    lines = [
        *source_facts(result.source),
        ("samples", f"{result.samples:,} of {result.bits} bit{'s' * (result.bits > 1)}{took}"),
        ("bound", f"is too low with probability at most {result.false_alarm:.3g}"),
        ("sha256", result.sha256),
    ]
    return [(label, printable(text)) for label, text in lines]


def notes(result: EntropyResult) -> list[str]:
    if result.lowest == result.sp800_90b:
        return list(result.notes)
    return ["The SP 800-90B figure is refuted: the source is proven to have less entropy than that.", *result.notes]


def estimate_rows(result: EntropyResult) -> list[tuple[bool, list[str]]]:
    """Whether each estimator gave the assessed figure, and its cells."""
    columns = (result.symbol_estimates, result.bit_string_estimates)
    return [
        (
            result.estimates.get(name) == result.sp800_90b,
            [title, *(format_bits(column[name]) if name in column else "-" for column in columns)],
        )
        for name, title in ESTIMATORS.items()
    ]


def bound_rows(result: EntropyResult) -> list[tuple[bool, list[str]]]:
    return [
        (bound == result.proven_at_most, [BOUNDS[name], format_bits(bound, up=True)])
        for name, bound in result.bounds.items()
    ]


def tables(result: EntropyResult) -> list[tuple[tuple[str, ...], list[tuple[bool, list[str]]]]]:
    """Headings and rows."""
    return [(ESTIMATE_HEADINGS, estimate_rows(result)), (BOUND_HEADINGS, bound_rows(result))] if result.bounds else []
