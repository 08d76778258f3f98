"""Explains the witnesses that bet on values which come again."""

from rngsdp.explaining.base import Explanation
from rngsdp.explaining.lens_wording import sentence
from rngsdp.proof.witnesses.birthday import BirthdayWitness
from rngsdp.proof.witnesses.echo import EchoWitness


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
