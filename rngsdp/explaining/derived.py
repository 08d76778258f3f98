"""Explains a witness on words whose bits the audit made: it speaks of the values that the words stand for."""

from typing import Any

from rngsdp.expectations.symbols import Alphabet
from rngsdp.explaining.base import Explanation
from rngsdp.proof.lenses.mixes import Sum, trailing_zeros
from rngsdp.proof.witnesses.echo import EchoWitness
from rngsdp.proof.witnesses.line import LineWitness
from rngsdp.proof.witnesses.table import TableWitness
from rngsdp.result import Kind

MOST_TERMS = 8


class DerivedExplanation(Explanation[Any]):
    """`plain` explains the same witness by its bits. A value gives `value_bytes` bytes of the audited stream."""

    def __init__(self, plain: Explanation[Any], alphabet: Alphabet | None, value_bytes: float) -> None:
        super().__init__(plain.witness, plain.layout)
        self.plain, self.value_bytes = plain, value_bytes
        self.noun = alphabet.noun if alphabet else "value"
        self.is_scaled = alphabet is not None and alphabet.order == "independent" and alphabet.item == "value"
        self.how = "scaled to [0, 1)" if alphabet is None or alphabet.masses is None else "put through its CDF"

    @property
    def kind(self) -> Kind:
        return self.plain.kind

    @property
    def precedence(self) -> float:
        return self.plain.precedence

    @property
    def is_marginal(self) -> bool:
        return self.plain.is_marginal

    def describe(self) -> str:
        witness, noun = self.witness, self.noun
        if isinstance(witness, EchoWitness):
            lag = self._values(max(witness.lags, key=witness.lags.__getitem__, default=0))
            return f"Runs of {noun}s come again, most often {lag} {noun}s later: a cycle, or a replayed buffer."
        if isinstance(witness, LineWitness):
            if witness.frequency * witness.memory > 3:
                period = witness.lens.view.width / witness.frequency / self.value_bytes
                return f"The {noun}s swing up and down, with a period of {period:.6g} {noun}s."
            return f"The distribution of the {noun}s drifts."
        if isinstance(witness, TableWitness):
            return self._table(witness)
        if self.plain.is_marginal:
            return f"The {noun}s are not spread as they should be."
        return f"Nearby {noun}s form patterns, or come again, more than chance allows."

    def _values(self, size: float) -> str:
        return f"{max(round(size / self.value_bytes), 1):,}"

    def _table(self, witness: TableWitness) -> str:
        lens, noun = witness.lens, self.noun
        width = lens.view.width
        if self.kind == "algebraic" and isinstance(lens.mix, Sum) and self.is_scaled and width == self.value_bytes:
            common = min(trailing_zeros(factor) for _, factor in lens.mix.taps)
            terms = [
                f"{'-' if factor < 0 else '+'} {abs(factor) >> common}*u[t{f'-{lag}' * bool(lag)}]".replace(" 1*", " ")
                for lag, factor in lens.mix.taps
            ]
            shown = " ".join(terms[:MOST_TERMS] + ["..."] * (len(terms) > MOST_TERMS)).removeprefix("+ ")
            return f"With u[t] the value {self.how}, {shown} is nearly constant modulo 1: a linear recurrence."
        lags = sorted({tap[0] for tap in lens.mix.taps if tap[0]} | set(lens.given))
        if not lags and width <= self.value_bytes:
            return f"The {noun}s are unevenly spread."
        cause = ": they obey a recurrence" if self.kind == "algebraic" else ""
        if width == self.value_bytes and len(lags) <= MOST_TERMS:
            listed = ", ".join(f"{lag:,}" for lag in lags)
            return f"Each {noun} depends on what came {listed} place{'s' * (lags != [1])} before it{cause}."
        return f"Each {noun} depends on the {self._values(width * (lens.reach + 1))} before it{cause}."
