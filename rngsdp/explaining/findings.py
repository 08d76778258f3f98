"""Turns proven witnesses into findings, one for each flaw."""

from collections.abc import Callable, Collection
from typing import Any

from rngsdp.explaining.base import Explanation
from rngsdp.explaining.census import CensusExplanation
from rngsdp.explaining.fields import SdpExplanation
from rngsdp.explaining.health import HealthExplanation, Ruler
from rngsdp.explaining.lines import LineExplanation
from rngsdp.explaining.repeats import BirthdayExplanation, EchoExplanation, SpacingExplanation
from rngsdp.explaining.sharing import SharedExplanation
from rngsdp.explaining.symbolic import SymbolExplanation
from rngsdp.explaining.tables import TableExplanation
from rngsdp.proof.block import Layout
from rngsdp.proof.evidence import Account, Evidence, log10_p
from rngsdp.proof.health.base import HealthWitness
from rngsdp.proof.sharing import SharedWitness
from rngsdp.proof.symbolic.base import SymbolWitness
from rngsdp.proof.symbolic.boots import AgreementWitness, BootTally, SameStartWitness
from rngsdp.proof.symbolic.duplicates import DuplicateWitness
from rngsdp.proof.symbolic.replays import ReplayWitness
from rngsdp.proof.symbolic.roster import save_symbol_witness
from rngsdp.proof.symbolic.runs import RunWitness
from rngsdp.proof.witnesses.birthday import BirthdayWitness
from rngsdp.proof.witnesses.census import CensusWitness
from rngsdp.proof.witnesses.echo import EchoWitness
from rngsdp.proof.witnesses.line import LineWitness
from rngsdp.proof.witnesses.saved import save_witness
from rngsdp.proof.witnesses.sdp import SdpWitness
from rngsdp.proof.witnesses.spacing import SpacingWitness
from rngsdp.proof.witnesses.table import TableWitness
from rngsdp.result import Finding, Picture

EXPLANATIONS: dict[type, type[Explanation[Any]]] = {
    SdpWitness: SdpExplanation,
    TableWitness: TableExplanation,
    CensusWitness: CensusExplanation,
    EchoWitness: EchoExplanation,
    BirthdayWitness: BirthdayExplanation,
    LineWitness: LineExplanation,
    SpacingWitness: SpacingExplanation,
}
ON_BOOTS = (SameStartWitness, BootTally, AgreementWitness)
ABOUT_AS_GOOD = 0.7
LONGEST_FOLLOWED = 1 << 20
"""Bytes."""
FADED = 20.0
"""Nats that a witness has lost since its peak, once its flaw has stopped holding."""


def has_faded(account: Account) -> bool:
    """Whether what it learned has stopped holding, as with a flaw that comes from the seeding."""
    return not account.permanent and account.log_wealth < account.log_peak - FADED


def _is_cycle(account: Account) -> bool:
    return isinstance(account.witness, EchoWitness | ReplayWitness)


def _is_health(account: Account) -> bool:
    return isinstance(account.witness, HealthWitness)


def _first_of_best(accounts: list[Account]) -> Account:
    most = max(account.log_peak for account in accounts)
    return next((account for account in accounts if account.log_peak >= ABOUT_AS_GOOD * most), accounts[0])


class Explainer:
    """Explains the accounts of one audit, which read `shrink` bytes of input for each byte of its blocks."""

    def __init__(
        self,
        layout: Layout,
        shrink: int,
        ruler: Ruler,
        allow: Collection[str],
        reword: Callable[[Explanation[Any]], Explanation[Any]] | None = None,
    ) -> None:
        """`reword` is given if the bits of the words are not the user's own."""
        self.layout, self.shrink, self.allow, self.reword = layout, shrink, allow, reword
        self.ruler = ruler

    def explain(self, account: Account) -> Explanation[Any]:
        if isinstance(account.witness, SymbolWitness):
            return SymbolExplanation(account.witness, self.layout)
        if isinstance(account.witness, SharedWitness):
            return SharedExplanation(account.witness, self.layout)
        if isinstance(account.witness, HealthWitness):
            return HealthExplanation(account.witness, self.layout, self.ruler)
        plain = EXPLANATIONS[type(account.witness)](account.witness, self.layout)
        return self.reword(plain) if self.reword else plain

    def is_allowed(self, account: Account) -> bool:
        return bool(self.allow) and (account.detector in self.allow or self.explain(account).kind in self.allow)

    def clear_proofs(self, evidence: Evidence) -> list[int]:
        """Where each flaw was proven that fails the audit, still holds, and is well described."""
        lasting = (one for one in self._proven(evidence, False) if not has_faded(one))
        return [one.proven_at or 0 for one in lasting if self.explain(one).precedence >= 0]

    def awaits_length(self, evidence: Evidence) -> bool:
        """Whether a local fault that fails the audit still goes on, and is worth following to its end."""
        local = (self.explain(one) for one in self._proven(evidence, False) if _is_health(one))
        return any(
            one.is_local and one.is_open and one.witness.fault.stop - one.witness.fault.start < LONGEST_FOLLOWED
            for one in local
            if isinstance(one, HealthExplanation)
        )

    def findings(self, evidence: Evidence) -> tuple[Finding, ...]:
        """Allowed findings come after the others. Within each group, flaws that stopped holding come last."""
        findings = []
        for allowed in (False, True):
            proven = [one for one in self._proven(evidence, allowed) if not (one.on_symbols or _is_health(one))]
            if allowed and any(_is_cycle(one) for one in self._proven(evidence, False)):
                proven = [one for one in proven if one.detector in self.allow]  # a cycle is not an algebraic flaw
            flaws: list[list[Account]] = []
            for account in sorted(proven, key=lambda one: (has_faded(one), -self.explain(one).precedence, -one.rate)):
                if flaw := next((flaw for flaw in flaws if self._same_flaw(flaw[0], account)), None):
                    flaw.append(account)
                else:
                    flaws.append([account])
            if symbolic := [one for one in self._proven(evidence, allowed) if one.on_symbols]:
                flaws = self._with_symbols(flaws, symbolic)
            if local := [one for one in self._proven(evidence, allowed) if _is_health(one)]:
                flaws = self._with_local(flaws, local)
            findings += [self._finding(flaw, allowed) for flaw in flaws]
        return tuple(findings)

    def _with_symbols(self, flaws: list[list[Account]], symbolic: list[Account]) -> list[list[Account]]:
        """A flaw in the values shows in their words too, so it is one finding, led by the simplest of the best.

        Only a recurrence that wins far faster is a cause of its own.
        """
        most = max(account.log_peak for account in symbolic)
        leader, on_boots = _first_of_best(symbolic), [one for one in symbolic if isinstance(one.witness, ON_BOOTS)]
        if on_boots and isinstance(leader.witness, ReplayWitness | DuplicateWitness):
            leader = _first_of_best(on_boots)  # it says which boots or places repeat
        rate = most / max(leader.peak_at, 1)
        causes = [
            flaw for flaw in flaws if self.explain(self._leader(flaw)).kind == "algebraic" and flaw[0].rate > 2 * rate
        ]
        rest = [account for flaw in flaws if flaw not in causes for account in flaw]
        return [*causes, [leader, *symbolic, *rest]]

    def _with_local(self, flaws: list[list[Account]], local: list[Account]) -> list[list[Account]]:
        """A local fault leads if it explains most of what anyone has won. Otherwise it is a symptom, and is left out.

        A witness on symbols is kept in front if it knows more: the exact sample, its line or its boot.
        """
        others = [account for flaw in flaws for account in flaw]
        most = max(account.log_peak for account in [*local, *others])
        best = _first_of_best(local)
        if not flaws:
            return [[best, *local]]
        explanation, leader = self.explain(best), flaws[0][0].witness
        knows_line = isinstance(leader, ReplayWitness) and self.ruler.sample_bytes is None
        is_exact = knows_line or isinstance(leader, (RunWitness, *ON_BOOTS))
        assert isinstance(explanation, HealthExplanation)
        enough = ABOUT_AS_GOOD if explanation.witness.fault.lag else ABOUT_AS_GOOD / 2  # windows fit a burst loosely
        if explanation.is_local and best.log_peak >= enough * most and not is_exact:
            return [[best, *local, *others]]
        return flaws

    def fields(self, evidence: Evidence) -> tuple[Picture, ...]:
        """The receptive fields of the first proven SDP witness, if there is one."""
        proven = [one for one in evidence.accounts if one.proven_at and isinstance(one.witness, SdpWitness)]
        return tuple(one for one in self.explain(proven[0]).pictures() if one.kind == "field") if proven else ()

    def _proven(self, evidence: Evidence, allowed: bool) -> list[Account]:
        return [one for one in evidence.accounts if one.proven_at and self.is_allowed(one) == allowed]

    def _same_flaw(self, first: Account, other: Account) -> bool:
        """They predict the same bits, and `other` did not fade long before `first` was found."""
        apart = has_faded(other) and not has_faded(first) and (first.proven_at or 0) > 16 * other.peak_at
        return bool(self.explain(first).lanes & self.explain(other).lanes) and not apart

    def _leader(self, flaw: list[Account]) -> Account:
        """The account that describes a flaw.

        Uneven words also repeat, and seem to obey recurrences. So a witness of unevenness leads if it wins at least
        half as fast as any other. So does a witness of a cycle, which obeys recurrences too.
        """
        if flaw[0].on_symbols or _is_health(flaw[0]):
            return flaw[0]
        most = max(account.rate for account in flaw)
        for account in flaw:
            explanation, explains = self.explain(account), account is flaw[0] or account.rate >= most / 2 > 0
            if explains and explanation.is_marginal and explanation.kind == "statistical":
                return account
        for account in flaw:
            if _is_cycle(account) and account.rate >= most / 2 > 0 and self.explain(flaw[0]).kind == "algebraic":
                return account
        return flaw[0]

    def _finding(self, flaw: list[Account], allowed: bool) -> Finding:
        leader = self._leader(flaw)
        explanation = self.explain(leader)
        when = "later" if self.reword else f"after about byte {self.shrink * leader.peak_at:,}"
        faded = f" This stopped holding {when}." if has_faded(leader) else ""
        return Finding(
            detector=leader.detector,
            kind=explanation.kind,
            description=explanation.describe() + faded,
            log10_p=log10_p(max(account.log_peak for account in flaw)),
            detected_at=self.shrink * min(account.proven_at or 0 for account in flaw),
            allowed=allowed,
            also_seen_by=tuple(sorted({account.detector for account in flaw} - {leader.detector})),
            pictures=tuple(explanation.pictures()),
            witness=(
                save_symbol_witness(leader.witness)
                if isinstance(leader.witness, SymbolWitness)
                else save_witness(leader.detector, leader.witness, self.layout)
            ),
        )
