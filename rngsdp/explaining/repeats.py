"""Explains the witnesses that bet on values which come again."""

from rngsdp.explaining.base import Explanation
from rngsdp.explaining.lens_wording import bit_names, sentence
from rngsdp.proof.witnesses.birthday import BirthdayWitness
from rngsdp.proof.witnesses.echo import EchoWitness
from rngsdp.proof.witnesses.spacing import SpacingWitness


class EchoExplanation(Explanation[EchoWitness]):
    @property
    def precedence(self) -> float:
        return 2.0

    def describe(self) -> str:
        lag = max(self.witness.lags, key=self.witness.lags.__getitem__, default=0)
        word = (self.layout.word or 8) // 8
        words = f" ({lag // word:,} words)" if 1 < word < lag and not lag % word else ""
        return (
            f"Runs of 8 bytes or more come again, most often {lag:,} bytes{words} later, starting before byte "
            f"{self.witness.since:,}: a short cycle, a replayed buffer or overlapping streams."
        )


class BirthdayExplanation(Explanation[BirthdayWitness]):
    @property
    def precedence(self) -> float:
        """Too many repeats have a cause, such as a lag, that a search may yet name."""
        hits, expected = self.witness.most_telling[1]
        return -0.5 if hits > expected else 0.0

    def describe(self) -> str:
        hits, expected = self.witness.most_telling[1]
        cause = "too often" if hits > expected else "too seldom, as when the output is a permutation of a small state"
        return sentence(
            f"values repeat {cause}: {hits:.0f} times where chance gives {expected:.3g}", self.witness.view, self.layout
        )


class SpacingExplanation(Explanation[SpacingWitness]):
    @property
    def precedence(self) -> float:
        """Nearly any other flaw also shows in the spacings, and says more."""
        return -0.25

    def describe(self) -> str:
        shape, (hits, expected) = self.witness.shape, self.witness.tally
        filler = shape.view.filler(self.layout)
        part = bit_names((1 << shape.field) - 1 << shape.low, filler)
        which = "" if shape.field == shape.view.bits - filler else f"{part} of "
        words = f"{shape.words} successive words" if shape.words > 1 else "a word"
        claim = (
            f"{shape.bits}-bit numbers made of {which}{words} lie on a lattice: when sorted, the distances between them"
            f" repeat {hits:,.0f} times where chance gives {expected:,.0f}"
        )
        return sentence(claim, shape.view, self.layout)
