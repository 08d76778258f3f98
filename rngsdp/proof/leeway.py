"""Makes bets fair for every stream that is sound but for its rounding, or for a range that had to be guessed."""

import math

from rngsdp.expectations.symbols import Alphabet, Symbols

USUAL_SCORE = 20.0
"""Nats. The power in `for_rounding` is the one that costs a score of this size least. Any power is valid."""


def for_rounding(score: float, words: int, unevenness: float) -> float:
    """The score of a bet on uniform words, made fair for words whose probabilities are off by up to that fraction.

    Let W be the bet's factor, and L the ratio of the true to the uniform probability. By Hölder's inequality the true
    mean of W^b, which is the uniform mean of W^b L, is at most mean(L^a)^(1/a) for a = 1 / (1 - b). For one word, L has
    mean 1, so mean(L^a) is largest if L only takes its two extreme values. The cost is of second order in `unevenness`.
    """
    if not unevenness:
        return score
    order = max(2.0, math.sqrt(2 * USUAL_SCORE / words) / unevenness)
    down = min(unevenness, 1.0)
    rise = math.expm1(order * math.log1p(unevenness))
    fall = math.expm1(order * math.log1p(-down)) if down < 1 else -1.0
    return (1 - 1 / order) * score - words * math.log1p((down * rise + unevenness * fall) / (down + unevenness)) / order


class GuessedRange:
    """The true range of the symbols lies within the guessed one, and holds every symbol that has come.

    So no symbol is likelier than was guessed by more than the ratio of the guessed to the seen extent.
    """

    def __init__(self, alphabet: Alphabet) -> None:
        self.size, self.count = alphabet.size, 0
        self.low, self.high = alphabet.seen or (0, alphabet.size - 1)

    @property
    def log_ratio(self) -> float:
        return -math.log1p(-(self.size - 1 - self.high + self.low) / self.size)

    def cost(self, symbols: Symbols) -> float:
        """The nats to take from every score on these further symbols."""
        if len(symbols.values) and self.log_ratio:
            self.low, self.high = min(self.low, int(symbols.values.min())), max(self.high, int(symbols.values.max()))
        self.count += len(symbols.values)
        return len(symbols.values) * self.log_ratio

    def is_refuted(self, false_alarm: float) -> bool:
        """Whether symbols of the guessed range would stay this far from its ends with less than that chance."""
        surprise = self.count * self.log_ratio
        return surprise - math.log1p(surprise) > -math.log(false_alarm)
