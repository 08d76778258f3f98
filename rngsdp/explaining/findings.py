"""Turns proven witnesses into findings, one for each flaw."""

from rngsdp.detectors.block import Layout
from rngsdp.detectors.saved import save_witness
from rngsdp.proof.evidence import Account, Evidence, log10_p
from rngsdp.result import Finding


def collect_findings(evidence: Evidence, layout: Layout, shrink: int) -> tuple[Finding, ...]:
    """Those that fail the audit come first, and of them those that last."""
    findings = []
    for allowed in (False, True):
        proven = [one for one in evidence.accounts if one.proven_at and evidence.allows(one) == allowed]
        flaws: list[list[Account]] = []
        for account in sorted(proven, key=lambda one: (one.has_faded, -one.witness.precedence, -one.rate)):
            if flaw := next((flaw for flaw in flaws if _same_flaw(flaw[0], account)), None):
                flaw.append(account)
            else:
                flaws.append([account])
        findings += [_finding(flaw, allowed, layout, shrink) for flaw in flaws]
    return tuple(findings)


def _same_flaw(first: Account, other: Account) -> bool:
    """They predict the same bits, and one did not come and go long before the other was found."""
    apart = other.has_faded and not first.has_faded and (first.proven_at or 0) > 16 * other.peak_at
    return bool(first.witness.lanes & other.witness.lanes) and not apart


def _leader(flaw: list[Account]) -> Account:
    """Uneven words repeat and seem to obey recurrences, so unevenness speaks first if it explains half of the flaw."""
    most = max(account.rate for account in flaw)
    for account in flaw:
        explains = account is flaw[0] or account.rate >= most / 2 > 0
        if explains and account.witness.is_marginal and account.witness.kind == "statistical":
            return account
    return flaw[0]


def _finding(flaw: list[Account], allowed: bool, layout: Layout, shrink: int) -> Finding:
    leader = _leader(flaw)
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
