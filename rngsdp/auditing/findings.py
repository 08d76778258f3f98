"""Turns proven witnesses into findings, one for each flaw."""

from rngsdp.auditing.evidence import Account, Evidence, log10_p
from rngsdp.detectors.block import Layout
from rngsdp.detectors.saved import save_witness
from rngsdp.result import Finding


def collect_findings(evidence: Evidence, layout: Layout, shrink: int) -> tuple[Finding, ...]:
    """Witnesses that predict the same bits see one flaw, and the one that explains most of the stream speaks for it."""
    proven = [account for account in evidence.accounts if account.proven_at is not None]
    flaws: list[list[Account]] = []
    for account in sorted(proven, key=lambda one: (evidence.allows(one), -one.rate * one.witness.clarity)):
        for flaw in flaws:
            if flaw[0].witness.lanes & account.witness.lanes and evidence.allows(flaw[0]) == evidence.allows(account):
                flaw.append(account)
                break
        else:
            flaws.append([account])
    return tuple(_finding(flaw, evidence.allows(flaw[0]), layout, shrink) for flaw in flaws)


def _finding(flaw: list[Account], allowed: bool, layout: Layout, shrink: int) -> Finding:
    leader = flaw[0]
    return Finding(
        detector=leader.detector,
        kind=leader.witness.kind,
        description=leader.witness.describe(layout),
        log10_p=log10_p(max(account.log_peak for account in flaw)),
        detected_at=shrink * min(account.proven_at or 0 for account in flaw),
        allowed=allowed,
        also_seen_by=tuple(sorted({account.detector for account in flaw} - {leader.detector})),
        pictures=tuple(leader.witness.pictures(layout)),
        witness=save_witness(leader.detector, leader.witness, layout),
    )
