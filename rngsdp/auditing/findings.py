"""Turns proven witnesses into findings, one for each flaw."""

from rngsdp.auditing.evidence import Account, Evidence, log10_p
from rngsdp.detectors.block import Layout
from rngsdp.detectors.saved import save_witness
from rngsdp.result import Finding


def collect_findings(evidence: Evidence, layout: Layout, shrink: int) -> tuple[Finding, ...]:
    """Witnesses that predict the same bits see one flaw, and the most telling of them speaks for it."""
    proven = [account for account in evidence.accounts if account.proven_at is not None]

    def standing(account: Account) -> tuple[bool, bool]:
        return evidence.allows(account), account.has_faded

    flaws: list[list[Account]] = []
    for account in sorted(proven, key=lambda one: (standing(one), -one.witness.precedence, -one.rate)):
        for flaw in flaws:
            if flaw[0].witness.lanes & account.witness.lanes and standing(flaw[0]) == standing(account):
                flaw.append(account)
                break
        else:
            flaws.append([account])
    return tuple(_finding(flaw, evidence.allows(flaw[0]), layout, shrink) for flaw in flaws)


def _finding(flaw: list[Account], allowed: bool, layout: Layout, shrink: int) -> Finding:
    leader = flaw[0]
    faded = f" This stopped holding after about byte {shrink * leader.peak_at:,}." if leader.has_faded else ""
    return Finding(
        detector=leader.detector,
        kind=leader.witness.kind,
        description=leader.witness.describe(layout) + faded,
        log10_p=log10_p(max(account.log_peak for account in flaw)),
        detected_at=shrink * min(account.proven_at or 0 for account in flaw),
        allowed=allowed,
        also_seen_by=tuple(sorted({account.detector for account in flaw} - {leader.detector})),
        pictures=tuple(leader.witness.pictures(layout)),
        witness=save_witness(leader.detector, leader.witness, layout),
    )
