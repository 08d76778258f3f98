"""Which witnesses bet on an alphabet. They are saved by name, since they hold nothing that was learned."""

import math
from collections.abc import Iterator
from typing import Any

from rngsdp.errors import RngsdpError
from rngsdp.expectations.symbols import Alphabet
from rngsdp.proof.symbolic.base import SymbolWitness
from rngsdp.proof.symbolic.boots import AgreementWitness, BootTally, SameStartWitness
from rngsdp.proof.symbolic.classes import Classes, Digits, Stretches, quantile_starts
from rngsdp.proof.symbolic.duplicates import DuplicateWitness
from rngsdp.proof.symbolic.keys import RowKeys
from rngsdp.proof.symbolic.orders import (
    ArrangementTally,
    NeighbourTally,
    OrderWitness,
    ParityTally,
    RankTally,
    RiseWitness,
    SpanTally,
)
from rngsdp.proof.symbolic.replays import ReplayWitness
from rngsdp.proof.symbolic.runs import RunWitness
from rngsdp.proof.symbolic.shapes import ShapeWitness
from rngsdp.proof.symbolic.tallies import (
    ClassTally,
    PlaceTally,
    SequelTally,
    SpareTally,
    StepWitness,
    ThresholdWitness,
)

SAVED_TYPE = "symbols"
MOST_CELLS = 1 << 17
MODULI = (2, 3, 4, 5, 7, 10, 11, 13, 16, 9, 100, 256, 1000)


def symbol_witnesses(alphabet: Alphabet) -> list[SymbolWitness]:
    """The simplest first: of those that see a flaw about equally well, the first describes it."""
    if alphabet.size < 2:
        return []
    is_shuffle = alphabet.order != "independent" and alphabet.size == alphabet.width
    marginal = [] if is_shuffle else _marginal(alphabet)
    boots = _boots(alphabet) if alphabet.boot else []
    return [*marginal, *boots, *(_independent(alphabet) if alphabet.order == "independent" else _drawn(alphabet))]


def _stretches(alphabet: Alphabet, count: int) -> Stretches:
    return Stretches(alphabet, quantile_starts(alphabet, count))


def _marginal(alphabet: Alphabet) -> Iterator[SymbolWitness]:
    size = alphabet.size
    if size <= MOST_CELLS and not alphabet.intervals:
        yield ClassTally(alphabet, "values", _stretches(alphabet, size), thorough=True)
    if size > 3:
        yield ThresholdWitness(alphabet, "thresholds")
    if size > 3 and (alphabet.intervals or alphabet.first is not None):
        yield ShapeWitness(alphabet, "shape")
    if alphabet.first is not None:
        for modulus in (modulus for modulus in MODULI if 2 * modulus <= size):
            yield ClassTally(alphabet, f"modulo {modulus}", Digits(alphabet, 1, modulus))
        is_decimal = alphabet.masses is None and alphabet.first >= 0 and size.bit_count() > 1
        for power in range(1, min(len(str(size - 1)) - 1, 18) if is_decimal else 0):
            yield ClassTally(alphabet, f"digit {power}", Digits(alphabet, 10**power, 10))
    for count in (10, 64, 1000):
        if (size > 2 * count or (alphabet.intervals and 8 * size > count)) and size > 3:
            yield ClassTally(alphabet, f"{count} stretches", _stretches(alphabet, count))
    if alphabet.spare:
        yield SpareTally(alphabet, "spare", _stretches(alphabet.spare, alphabet.spare.size))


def _boots(alphabet: Alphabet) -> Iterator[SymbolWitness]:
    """Starts of two lengths are compared: a short one has few values, and a long one may differ in its last bits."""
    bits = -math.log2(alphabet.likeliest.max())
    for width in sorted({min(math.ceil(wanted / max(bits, 0.1)), alphabet.boot) for wanted in (64, 128)}, reverse=True):
        if RowKeys(alphabet, width, 2).chance < 1e-3:
            yield SameStartWitness(alphabet, f"boot starts of {width}", width)
    views: dict[str, Classes] = {"": _stretches(alphabet, 256)}
    if alphabet.size > 16:
        views[", coarsely"] = _stretches(alphabet, 4)
    if alphabet.size > 256 and alphabet.first is not None:
        views[", modulo 256"] = Digits(alphabet, 1, 256)
    for view, classes in views.items():
        yield BootTally(alphabet, f"boot places{view}", classes)
    for view, classes in views.items():
        yield AgreementWitness(alphabet, f"boot agreement{view}", classes)


def _independent(alphabet: Alphabet) -> Iterator[SymbolWitness]:
    size, width = alphabet.size, alphabet.width
    few, many = _stretches(alphabet, 6), _stretches(alphabet, 100 if size <= 100 and not alphabet.intervals else 16)
    if width > 1:
        yield PlaceTally(alphabet, "places", many, 256)
        yield from _duplicate_rows(alphabet)
    yield RunWitness(alphabet, "runs")
    yield ReplayWitness(alphabet, "replays")
    if alphabet.is_exactly_uniform and size > 2:
        yield StepWitness(alphabet, "steps")
    if alphabet.is_exactly_uniform and size > 1000:
        yield DuplicateWitness(alphabet, "duplicate values", 1)
    for depth, atoms in enumerate(alphabet.atoms):
        if atoms.chance < 1e-3:
            yield DuplicateWitness(alphabet, f"duplicate values {depth}", 1, atoms)
    for lag in sorted({1, 2, 3, width}):
        yield SequelTally(alphabet, f"lag {lag}", few, (lag,))
    if many.count > few.count:
        yield SequelTally(alphabet, "pairs", many, (1,))
    yield SequelTally(alphabet, "triples", few, (1, 2))
    if few.count > 1 and (depth := int(math.log(1500, few.count)) - 1) > 2:
        yield SequelTally(alphabet, "patterns", few, tuple(range(1, depth + 1)))
    if alphabet.first is not None and size > 12 and size.bit_count() > 1:  # otherwise the words show the low bits
        yield SequelTally(alphabet, "pairs modulo 12", Digits(alphabet, 1, 12), (1,))


def _drawn(alphabet: Alphabet) -> Iterator[SymbolWitness]:
    size, width = alphabet.size, alphabet.width
    if alphabet.order == "drawn":
        yield PlaceTally(alphabet, "places", _stretches(alphabet, 128), 128)
        yield OrderWitness(alphabet, "order")
        if 2 < width <= 10_000:
            yield RiseWitness(alphabet, "rises")
        if size == width:
            yield ParityTally(alphabet, "parity")
        if width <= 8 and math.perm(size, width) <= MOST_CELLS:
            yield ArrangementTally(alphabet, "arrangements")
    if size > width and width <= 256:
        yield NeighbourTally(alphabet, "neighbours")
        yield SpanTally(alphabet, "spans")
    yield from _duplicate_rows(alphabet)
    if RowKeys(alphabet, width, 1).bits <= 32:
        yield ReplayWitness(alphabet, "replays")
    yield RankTally(alphabet, "ranks")


def _duplicate_rows(alphabet: Alphabet) -> Iterator[SymbolWitness]:
    if RowKeys(alphabet, alphabet.width, 2).chance < 1e-3:
        yield DuplicateWitness(alphabet, "duplicate rows", alphabet.width)


def save_symbol_witness(witness: SymbolWitness) -> dict[str, Any]:
    return {"detector": witness.detector, "type": SAVED_TYPE, "data": witness.to_data()}


def load_symbol_witness(saved: dict[str, Any], alphabet: Alphabet | None) -> SymbolWitness:
    data = saved.get("data")
    if not isinstance(data, dict) or not isinstance(name := data.get("name"), str):
        raise RngsdpError("the witness is damaged: it has no name")
    for witness in symbol_witnesses(alphabet) if alphabet else ():
        if witness.name == name:
            return witness
    raise RngsdpError(f"the witness bets on {name!r}, which this input lacks: read it with the options of the audit")
