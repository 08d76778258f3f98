"""Explains the witnesses on symbols, in the user's own values and lines."""

import re
from functools import singledispatch

import numpy as np

from rngsdp.expectations.symbols import Alphabet
from rngsdp.explaining.base import Explanation
from rngsdp.proof.symbolic.base import SymbolWitness
from rngsdp.proof.symbolic.boots import AgreementWitness, BootTally, SameStartWitness
from rngsdp.proof.symbolic.classes import Classes, Digits, Stretches
from rngsdp.proof.symbolic.duplicates import DuplicateWitness
from rngsdp.proof.symbolic.orders import (
    ORDER_EVENTS,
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
    Tally,
    ThresholdWitness,
)
from rngsdp.result import Picture

MOST_BARS = 256


class SymbolExplanation(Explanation[SymbolWitness]):
    def describe(self) -> str:
        claim, since = _claim(self.witness), getattr(self.witness.telling, "since", 0)
        if since:
            alphabet = self.witness.alphabet
            claim += f", from about {_position(alphabet, since, 0)} on"
        return claim[0].upper() + claim[1:] + "."

    def pictures(self) -> list[Picture]:
        """How often each class came against chance, in the context that is most telling."""
        witness = self.witness
        if isinstance(witness, Tally):
            context = witness.telling.cell // witness.low.shape[1]
            counts, chances = witness.telling.counts[context], (witness.low + witness.high)[context] / 2
        elif isinstance(witness, ThresholdWitness | ShapeWitness):
            counts, chances = witness.telling.counts, witness.classes.masses
        else:
            return []
        expected = chances * counts.sum()
        starts = np.unique(np.linspace(0, len(counts), MOST_BARS, endpoint=False).astype(int))
        counts, expected = np.add.reduceat(counts, starts), np.add.reduceat(expected, starts)
        shown = (expected >= 1) | (counts > 0)
        ratios = counts[shown] / np.maximum(expected[shown], 0.1)
        return [Picture("template", f"counts against chance ({witness.name}), low to high", (tuple(ratios.tolist()),))]


def _number(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"


def _often(verb: str, hits: float, trials: float, expected: float, rest: str = "") -> str:
    """Such as "comes too often: 30 times where chance gives 10"."""
    chance = f"where chance gives {_number(expected)}"
    if not hits:
        return f"never {verb}{rest}, {chance} times"
    if hits == trials and trials > 1:
        return f"always {verb}{rest}: {hits:,.0f} times {chance}"
    times = "once" if hits == 1 else f"{hits:,.0f} times"
    return f"{verb}{rest} too {'often' if hits > expected else 'seldom'}: {times} {chance}"


def _cell(witness: Tally) -> tuple[int, int, tuple[float, float, float]]:
    """The context and class of the most telling cell, and its hits, trials and expected hits."""
    counts = witness.telling.counts
    context, index = divmod(witness.telling.cell, counts.shape[1])
    trials = counts[context].sum()
    return context, index, (counts[context, index], trials, trials * (witness.low + witness.high)[context, index] / 2)


def _position(alphabet: Alphabet, index: int, line: int) -> str:
    if line:
        return f"line {line:,}"
    return f"offset {index:,}" if alphabet.item == "value" else f"{alphabet.item} {index // alphabet.width + 1:,}"


def _stretch(alphabet: Alphabet, start: int, stop: int) -> str:
    noun, label = alphabet.noun, alphabet.label
    if stop - start == 1 and not (alphabet.intervals and alphabet.masses is not None):
        return f"card {label(start)}" if noun == "card" else label(start)
    if start == 0:
        return f"a {noun} below {label(stop)}" if alphabet.intervals else f"a {noun} up to {label(stop - 1)}"
    if stop == alphabet.size:
        return f"a {noun} from {label(start)} up"
    return f"a {noun} from {label(start)} to {label(stop if alphabet.intervals else stop - 1)}"


def _class(alphabet: Alphabet, classes: Classes, index: int) -> str:
    if isinstance(classes, Stretches):
        return _stretch(alphabet, *classes.edges[index : index + 2])
    assert isinstance(classes, Digits)
    if classes.unit > 1:
        return f"a value with {index} in its {classes.unit:,}s digit"
    if classes.base == 2:
        return f"an {('even', 'odd')[index]} value"
    if classes.base in (10, 100, 1000) and (alphabet.first or 0) >= 0:
        return f"a value that ends in {index:0{len(str(classes.base)) - 1}}"
    return f"a value that is {index} modulo {classes.base}"


@singledispatch
def _claim(witness: SymbolWitness) -> str:
    raise NotImplementedError(witness.name)


@_claim.register
def _(witness: ClassTally) -> str:
    alphabet, (_, index, count) = witness.alphabet, _cell(witness)
    where = ""
    if isinstance(witness, SpareTally) and alphabet.spare:
        alphabet = alphabet.spare
        where = f" in place {alphabet.places[0]}"
    subject = _class(alphabet, witness.classes, index)
    if count[0] == count[1] > 1:
        habit = re.sub(r"^an? (?:(even|odd) value|value (?:that )?)", lambda found: found[1] or "", subject)
        if habit.startswith(("ends", "is", "with")):
            return f"every value {habit.replace('with', 'has')}"
        return f"the {alphabet.noun}{where} is always {habit}"
    claim = f"{subject} {_often('comes', *count, where)}"
    if not witness.telling.is_diffuse:
        return claim
    counts = witness.telling.counts[0]
    absent = int(np.count_nonzero((counts == 0) & (witness.low[0] * counts.sum() > 10)))
    return f"the {alphabet.noun}s are uneven{f', and {absent:,} kinds never come' * (absent > 1)}. For one, {claim}"


@_claim.register
def _(witness: ThresholdWitness) -> str:
    alphabet, (counts, cell, *_) = witness.alphabet, witness.telling
    low, high = (witness.classes.edges[end] for end in witness.ends[:, cell])
    count = witness.hits(counts)[cell], counts.sum(), counts.sum() * witness.chances[cell]
    if isinstance(witness, RiseWitness):
        rises = [f"fewer than {low}"] * (low > 0) + [f"{high} or more"] * (high < alphabet.width)
        subject = f"a {alphabet.item} in which {' or '.join(rises)} {alphabet.noun}s are followed by a higher one"
        return f"{subject} {_often('comes', *count)}"
    if isinstance(witness, StepWitness):
        unit = alphabet.size if alphabet.intervals else 1
        up, down = (_number(step / unit) for step in (low - 1, alphabet.size - high))
        near = ["equal to" if low == 1 else f"at most {up} above"] * (low > 0)
        near += [f"at most {down} below"] * (high < alphabet.size)
        wrap = " (counting round the ends)" * (near != ["equal to"])
        return f"a {alphabet.noun} that is {' or '.join(near)} the one before{wrap} {_often('comes', *count)}"
    sides = [_stretch(alphabet, start, stop) for start, stop in ((0, low), (high, alphabet.size)) if start < stop]
    return f"{' or '.join(sides).replace(f'or a {alphabet.noun} ', 'or ')} {_often('comes', *count)}"


@_claim.register
def _(witness: ShapeWitness) -> str:
    counts, shape, *_ = witness.telling
    habits = [
        ("run too low", "run too high"),
        ("are too close together", "are too widely spread"),
        ("are skewed towards low ones", "are skewed towards high ones"),
        ("have tails that are too thin", "have tails that are too fat"),
    ]
    habit = habits[shape][int(witness.shapes[shape] @ counts > 0)]
    above, chances = np.cumsum(counts[::-1])[::-1], np.cumsum(witness.classes.masses[::-1])[::-1]
    expected = chances * above[0]
    edge = int((np.abs(above - expected) / np.sqrt(expected * np.abs(1 - chances) + 4))[1:].argmax()) + 1
    side = _stretch(witness.alphabet, witness.classes.edges[edge], witness.alphabet.size)
    return f"the values {habit}. For one, {side} {_often('comes', above[edge], above[0], expected[edge])}"


@_claim.register
def _(witness: PlaceTally) -> str:
    alphabet, (context, index, count) = witness.alphabet, _cell(witness)
    place = int(witness.places[context])
    where = f" in place {alphabet.places[place] if alphabet.places else place + 1}"
    claim = f"{_class(alphabet, witness.classes, index)} {_often('lands', *count, where)}"
    return f"the {alphabet.noun}s depend on their place. For one, {claim}" if witness.telling.is_diffuse else claim


@_claim.register
def _(witness: BootTally) -> str:
    alphabet, (place, index, count) = witness.alphabet, _cell(witness)
    claim = (
        f"{_class(alphabet, witness.classes, index)} {_often('comes', *count, f' as sample {place + 1:,} of a boot')}"
    )
    return f"the boots resemble each other. For one, {claim}" if witness.telling.is_diffuse else claim


@_claim.register
def _(witness: AgreementWitness) -> str:
    hits, trials, expected, places = witness.telling
    verb = "equals" if witness.classes.count == witness.alphabet.size else "resembles"
    subject = "the first sample of a boot" if places == 1 else f"a sample among the first {places:,} of a boot"
    return f"{subject} {_often(verb, hits, trials, expected, ' the one at its place in the boot before')}"


@_claim.register
def _(witness: SameStartWitness) -> str:
    hits, expected, example = witness.telling
    claim = (
        f"a boot {_often('starts', hits, 0, expected, f' with the {witness.keys.length:,} samples of an earlier one')}"
    )
    return f"{claim}. The first is boot {-example[0]:,}, which repeats boot {-example[1]:,}" if example else claim


@_claim.register
def _(witness: SequelTally) -> str:
    alphabet, (context, index, count) = witness.alphabet, _cell(witness)
    earlier = np.unravel_index(context, (witness.classes.count,) * len(witness.lags))
    names = ", then ".join(_class(alphabet, witness.classes, int(one)) for one in earlier)
    gap = f" {witness.lags[0]} places" * (witness.lags[0] > 1)
    claim = f"{_class(alphabet, witness.classes, index)} {_often('comes', *count, f'{gap} after {names}')}"
    return f"each {alphabet.noun} depends on earlier ones. For one, {claim}" if witness.telling.is_diffuse else claim


@_claim.register
def _(witness: OrderWitness) -> str:
    counts, cell, *_ = witness.telling
    verb = {
        "rise": "is followed by a higher one",
        "successor": "is followed by the next higher one",
        "predecessor": "is followed by the next lower one",
        "fixed point": "stays in its own place",
    }[ORDER_EVENTS[cell]]
    return f"a {witness.alphabet.noun} {_often(verb, *counts[cell])}".replace("never is", "is never").replace(
        "always is", "is always"
    )


@_claim.register
def _(witness: ParityTally) -> str:
    _, index, count = _cell(witness)
    return f"an {('even', 'odd')[index]} permutation {_often('comes', *count)}"


@_claim.register
def _(witness: ArrangementTally) -> str:
    _, index, count = _cell(witness)
    left = list(range(witness.alphabet.size))
    row = " ".join(witness.alphabet.label(left.pop(rank)) for rank in np.unravel_index(index, witness.radices))
    return f"the row {row} {_often('comes', *count)}"


@_claim.register
def _(witness: NeighbourTally) -> str:
    _, pairs, count = _cell(witness)
    return f"a draw with {pairs or 'no'} pair{'s' * (pairs > 1)} of consecutive values {_often('comes', *count)}"


@_claim.register
def _(witness: SpanTally) -> str:
    _, index, count = _cell(witness)
    apart = f"{witness.edges[index]:,} to {witness.edges[index + 1] - 1:,} apart"
    return f"a draw whose lowest and highest values are {apart} {_often('comes', *count)}"


@_claim.register
def _(witness: RankTally) -> str:
    alphabet, (place, index, count) = witness.alphabet, _cell(witness)
    if alphabet.order == "sorted":
        return "some sets of values are drawn together more often than others"
    part = "lower" if 2 * index < np.count_nonzero(witness.low[place]) else "higher"
    which = f"some of the {part} {alphabet.noun}s that are left"
    return f"the order is uneven in many places. For one, place {place + 1} {_often('takes', *count, ' ' + which)}"


@_claim.register
def _(witness: DuplicateWitness) -> str:
    alphabet, (hits, expected, example) = witness.alphabet, witness.telling
    item = "value" if witness.width == 1 else "row" if alphabet.item == "value" else alphabet.item
    subject, atoms = f"{item}s", witness.atoms
    if atoms and atoms.low < alphabet.size:
        subject += f" below {alphabet.label(atoms.low)} or from {alphabet.label(atoms.high)} up"
    if witness.keys.length < witness.width:
        subject += f", judged by their first {witness.keys.length} {alphabet.noun}s,"
    count = f"{hits:,} repeat{'s' * (hits != 1)} where chance gives {'at most ' * bool(atoms)}{_number(expected)}"
    if hits < expected or example is None:
        return f"{subject} come again too seldom, as when duplicates are removed: {count}"
    later, earlier = (f"line {label:,}" if label > 0 else f"{item} {-label:,}" for label in example)
    cause = ", as when they are too coarse" if atoms else ""
    return f"{subject} come again{cause}: {count}. The first is {later}, which repeats {earlier}"


@_claim.register
def _(witness: ReplayWitness) -> str:
    alphabet, replay = witness.alphabet, witness.telling
    unit, lag = alphabet.noun if witness.unit == 1 else alphabet.item, replay.lag
    return (
        f"the {unit}s repeat those that came {lag:,} {unit}{'s' * (lag != 1)} before, from about "
        f"{_position(alphabet, replay.start, replay.line)} on: a cycle, a restart with the same seed, or a pasted copy"
    )


@_claim.register
def _(witness: RunWitness) -> str:
    alphabet, run = witness.alphabet, witness.telling
    value = _stretch(alphabet, run.symbol, run.symbol + 1)
    where = _position(alphabet, run.start, run.line)
    return f"the source is stuck at {value} for {run.length:,} {alphabet.noun}s in a row, from {where} on"
