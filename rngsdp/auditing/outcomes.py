"""Results that are built from plain audits: a replay of saved witnesses, and a batch."""

from dataclasses import dataclass

from rngsdp.result import AuditResult, Verdict

INTERRUPTED = "interrupted"
"""The reason of an audit that Ctrl-C stopped, and the error of a row that it kept from finishing."""


@dataclass(frozen=True)
class Verification(AuditResult):
    """The result of replaying saved witnesses. A pass says that their flaw is gone, and nothing of other flaws."""


@dataclass(frozen=True)
class BatchRow:
    name: str
    result: AuditResult | None = None
    error: str | None = None
    """Why there is no result."""

    @property
    def verdict(self) -> str:
        return "error" if self.result is None else self.result.verdict


@dataclass(frozen=True)
class BatchResult:
    rows: tuple[BatchRow, ...]
    false_alarm: float
    """Bounds the chance that any row fails if all are random. Each row gets an equal share."""

    @property
    def verdict(self) -> Verdict:
        verdicts = {row.verdict for row in self.rows}
        return "fail" if "fail" in verdicts else "pass" if verdicts == {"pass"} else "inconclusive"

    def __bool__(self) -> bool:
        return self.verdict == "pass"


Outcome = AuditResult | BatchResult


def rows_of(outcome: Outcome) -> tuple[BatchRow, ...]:
    return outcome.rows if isinstance(outcome, BatchResult) else (BatchRow(outcome.source.name, outcome),)


def was_interrupted(result: AuditResult | None) -> bool:
    return result is not None and result.reason == INTERRUPTED
