"""The false-alarm bound, written once for all detectors.

Every witness holds wealth, which each block multiplies by the witness's e-value. All stakes ever paid sum to at
most 1, and each is paid before the block that it bets on. So on a random stream the total is a non-negative
supermartingale, and by Ville's inequality it ever reaches 1 / false_alarm with probability at most false_alarm.
Wealth is never reset or floored. Dropping some, by retiring or allowing a witness, only lowers the total.
"""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from rngsdp.detectors.base import Witness
from rngsdp.detectors.block import Block

MOST_LIVE = 8
"""Learned witnesses that one detector may have scored at once."""
HOPELESS = -4.0
"""A witness that has lost this many nats is retired. It can be proposed again, for a new stake."""
FADED = 20.0


def instalment(index: int, spread: int) -> float:
    """Log of a share that sums to 1 over all indices from 0, and is about 1 / spread for the first ones."""
    return math.log(spread / ((index + spread) * (index + spread + 1)))


def log_sum(logs: Iterable[float]) -> float:
    return float(np.logaddexp.reduce([-math.inf, *logs]))


@dataclass
class Account:
    detector: str
    witness: Witness
    log_wealth: float
    opened_at: int = 0
    permanent: bool = False
    gain: float = 0.0
    """Nats won since it was opened."""
    rate: float = 0.0
    """Nats won for each byte of the last block: how much of the stream it explains."""
    log_peak: float = -math.inf
    peak_at: int = 0
    proven_at: int | None = None

    def bet(self, block: Block) -> None:
        log_e = self.witness.score(block)
        if math.isnan(log_e) or log_e == math.inf:
            raise ArithmeticError(f"a {self.detector} witness scored {log_e}")
        self.log_wealth += log_e
        self.gain += log_e
        self.rate = log_e / len(block.fresh)
        if self.log_wealth > self.log_peak:
            self.log_peak, self.peak_at = self.log_wealth, block.stop

    @property
    def has_faded(self) -> bool:
        """What it learned has stopped holding, as with a flaw that comes from the seeding."""
        return not self.permanent and self.log_wealth < self.log_peak - FADED

    def is_spent(self, position: int) -> bool:
        idle = position > 4 * self.opened_at and self.gain < 2
        return not self.permanent and self.proven_at is None and (self.gain < HOPELESS or idle)


class Purse:
    """One detector's share of the stakes: half for witnesses that it learns, half for its opening ones."""

    def __init__(self, detector: str, share: float, opening: list[Witness]) -> None:
        self.detector = detector
        self.log_share = math.log(share / 2 if opening else share)
        self.opening = [Account(detector, witness, -math.inf, permanent=True) for witness in opening]
        self.learned: dict[Hashable, Account] = {}
        self.proposals = 0
        self.blocks = 0
        self.log_peak = -math.inf

    @property
    def accounts(self) -> list[Account]:
        return [*self.opening, *self.learned.values()]

    def top_up(self) -> None:
        """Restart each opening witness beside its old self, so that it still has means when a fault begins late."""
        for account in self.opening:
            stake = self.log_share + instalment(self.blocks, 16) - math.log(len(self.opening))
            account.log_wealth = log_sum([account.log_wealth, stake])
        self.blocks += 1

    def admit(self, proposals: list[Witness], position: int) -> None:
        self.learned = {key: held for key, held in self.learned.items() if not held.is_spent(position)}
        live = sum(account.proven_at is None for account in self.learned.values())
        for witness in proposals:
            if held := self.learned.get(witness.key):
                held.witness = witness if held.proven_at is None else held.witness
            elif live < MOST_LIVE:
                stake = self.log_share + instalment(self.proposals, 4)
                self.learned[witness.key] = Account(self.detector, witness, stake, position)
                self.proposals += 1
                live += 1

    def hold(self, witnesses: list[Witness]) -> None:
        """Split the whole share between witnesses that are to be replayed."""
        stake = self.log_share - math.log(len(witnesses))
        self.learned = {i: Account(self.detector, one, stake, permanent=True) for i, one in enumerate(witnesses)}


class Evidence:
    def __init__(self, purses: list[Purse], false_alarm: float, allow: tuple[str, ...]) -> None:
        self.purses = purses
        self.threshold = -math.log(false_alarm)
        self.allow = allow
        self.log_total = -math.inf
        self.log_peak = -math.inf

    @property
    def failed(self) -> bool:
        return self.log_peak >= self.threshold

    @property
    def accounts(self) -> list[Account]:
        return [account for purse in self.purses for account in purse.accounts]

    @property
    def is_explained(self) -> bool:
        """Whether some flaw that fails the audit still holds, and is well described."""
        proven = [account for account in self.accounts if account.proven_at and not self.allows(account)]
        return any(not account.has_faded and account.witness.precedence >= 0 for account in proven)

    def allows(self, account: Account) -> bool:
        return account.detector in self.allow or account.witness.kind in self.allow

    def open_bets(self, position: int) -> list[Account]:
        """The accounts that bet on the next block. Once proven, an allowed one bets only to show that it lasts."""
        for purse in self.purses:
            purse.top_up()
        return [
            one for one in self.accounts if not (one.proven_at and position > 4 * one.proven_at and self.allows(one))
        ]

    def tally(self, position: int) -> None:
        """Add up the wealth after a block, and mark the witnesses that it has proven."""
        for purse in self.purses:
            purse.log_peak = max(purse.log_peak, log_sum(account.log_wealth for account in purse.accounts))
        counted = [account for account in self.accounts if not self.allows(account)]
        self.log_total = log_sum(account.log_wealth for account in counted)
        self.log_peak = max(self.log_peak, self.log_total)
        proven = [account for account in self.accounts if account.log_wealth >= self.threshold]
        if self.log_total >= self.threshold:  # several may cross together, where none does alone
            proven.append(max(counted, key=lambda account: account.log_wealth))
        for account in proven:
            account.proven_at = account.proven_at or position


def log10_p(log_peak: float) -> float:
    """The anytime-valid p-value that goes with the highest wealth so far."""
    return min(0.0, -log_peak / math.log(10))
