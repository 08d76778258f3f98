"""Watches the bytes of a slow source while they wait for their block to fill."""

import time
from collections.abc import Callable

from rngsdp.proof.block import Block
from rngsdp.proof.evidence import Evidence
from rngsdp.proof.health.base import HealthWitness
from rngsdp.running.blocks import BlockReader

PATIENCE = 0.4
"""Seconds between looks. A source that fills its blocks sooner is never looked at."""
TRICKLE = 1 << 14
"""A source that gives fewer bytes than this between two looks is not waited for once the audit has failed."""


class Lookout:
    """The clock only decides how soon a failure is reported. It never makes one, and never changes a pass."""

    def __init__(self, reader: BlockReader, evidence: Evidence) -> None:
        self.reader, self.evidence = reader, evidence
        self._looked_until = 0

    def wait(self) -> bool:
        """Read what the next block needs. False if the audit has failed, and should not wait for that."""
        reader = self.reader
        while not reader.intake.source.info.finite:
            before = reader.intake.count
            if reader.read_ahead(_timer(PATIENCE)):
                break
            if self.evidence.failed:
                if reader.intake.count - before < TRICKLE:
                    return False
            elif self._foresees_failure(reader.arrived()):
                self._call(reader.arrived())
                return False
        return True

    def _foresees_failure(self, arrived: Block) -> bool:
        unseen = arrived.since(max(self._looked_until, arrived.start))
        self._looked_until = arrived.stop
        return unseen.start < unseen.stop and any(
            account.log_wealth + account.witness.foresee(unseen) >= self.evidence.threshold
            for account in self.evidence.staked_once
            if isinstance(account.witness, HealthWitness) and not self.evidence.is_allowed(account)
        )

    def _call(self, arrived: Block) -> None:
        """Settle what has arrived as a last block, on which only the witnesses of local faults bet."""
        witnesses = [account.witness for account in self.evidence.open(arrived)]
        scores = [one.score(arrived) if isinstance(one, HealthWitness) else 0.0 for one in witnesses]
        self.evidence.settle(arrived, scores)


def _timer(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline
