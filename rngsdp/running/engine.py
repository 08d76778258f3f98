"""Reads a stream once. Each block is first scored by the witnesses that exist, and only then learned from."""

import hashlib
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rngsdp.detectors.block import Block
from rngsdp.errors import ProducerError
from rngsdp.explaining.findings import collect_findings
from rngsdp.explaining.hints import plumbing_hints
from rngsdp.proof.evidence import Evidence, log10_p
from rngsdp.result import AuditResult, DetectorRow, Ending, Picture, Verdict
from rngsdp.running.blocks import read_blocks
from rngsdp.running.intake import INTERRUPTED, Intake
from rngsdp.running.packing import Words
from rngsdp.running.rows import Row, learning_rows, replaying_rows
from rngsdp.running.settings import Settings
from rngsdp.running.workers import Workers
from rngsdp.sources.base import Source

Progress = Callable[[int, int | None], None]

LEAST_BYTES = 1 << 10
"""A pass needs this many bytes of counted bits."""
EXPLAINED = 1 << 11
"""Searches go on to here even after a failure, because a later witness often explains it better."""
GIVEN_UP = 1 << 20
"""They go on to here if what failed the audit is vague, or has since stopped holding."""


def run_audit(source: Source, settings: Settings, progress: Progress | None = None) -> AuditResult:
    """Learn and prove. Closes the source."""
    with source:
        words = Words(Intake(source, settings))
        rows = learning_rows(settings.detectors, words.layout, (settings.alpha,))
        return Run(words, rows, settings).complete(progress)


def run_witnesses(
    witnesses: list[dict[str, Any]], source: Source, settings: Settings, progress: Progress | None = None
) -> AuditResult:
    """Replay saved witnesses, frozen. Closes the source."""
    with source:
        words = Words(Intake(source, settings))
        return Run(words, replaying_rows(witnesses, words.layout, settings.alpha), settings).complete(progress)


class Run:
    def __init__(self, words: Words, rows: list[Row], settings: Settings) -> None:
        self.words = words
        self.rows = rows
        self.settings = settings
        self.evidence = Evidence([row.purse for row in rows], settings.false_alarm, settings.allow)
        self.position = 0
        self.trace: list[tuple[int, float]] = []

    @property
    def bytes_read(self) -> int:
        return self.position * self.words.shrink

    def complete(self, progress: Progress | None) -> AuditResult:
        started, intake = time.monotonic(), self.words.intake
        try:
            with Workers(self.settings.threads, on_exit=intake.abandon) as workers:
                reason, sound = self._consume(workers, progress)
            intake.source.close()
        except KeyboardInterrupt:
            reason, sound = INTERRUPTED, False
        except ProducerError as error:
            reason, sound = str(error), False
        return self._result(reason, sound, time.monotonic() - started)

    def _consume(self, workers: Workers, progress: Progress | None) -> tuple[str, bool]:
        """Returns why it stopped, and whether that is an orderly end."""
        intake, blocks = self.words.intake, read_blocks(self.words)
        sizes = [size for size in (intake.limit, intake.source.info.size) if size]
        expected = min(sizes, default=None)
        block = next(blocks, None)
        while block:
            last = bool(intake.ending) or intake.count == expected
            following = workers.read_ahead(partial(next, blocks, None), len(block.fresh))
            learners = [] if last else self._learners()
            self._score(block, workers, [study for row in learners for study in row.studies(block)])
            if progress:
                progress(self.bytes_read, expected)
            if self.evidence.failed and not self._learners():
                return "a flaw was proven", True
            for row in learners:
                row.learn(block)
            block = following()
        return intake.ending or "the stream ended", not intake.broken

    def _learners(self) -> list[Row]:
        """Once the failure is proven and explained, only a detector whose rate is awaited goes on."""
        if self.evidence.failed and self.position >= (EXPLAINED if self.evidence.is_explained else GIVEN_UP):
            return [row for row in self.rows if row.is_awaited]
        return self.rows

    def _score(self, block: Block, workers: Workers, studies: list[Callable[[], None]]) -> None:
        """The studies share the threads, but nothing that they find becomes a witness until the block is scored."""
        accounts = self.evidence.open_bets(block.start)
        bets = [partial(account.bet, block) for account in accounts]
        workers.run([*bets, *reversed(studies), *(partial(row.rate, block) for row in self.rows)])
        for row in self.rows:
            row.scored += len(block.fresh) * any(account.detector == row.purse.detector for account in accounts)
        self.position = block.stop
        self.evidence.tally(block.stop)
        if self.evidence.log_total > -math.inf:
            self.trace.append((self.bytes_read, self.evidence.log_total / math.log(10)))

    def _verdict(self, reason: str, sound: bool) -> tuple[Verdict, str]:
        if self.evidence.failed:
            return "fail", reason
        if not sound:
            return "inconclusive", reason
        if self.bytes_read * self.words.bits < LEAST_BYTES * self.words.word:
            return "inconclusive", f"{reason} before 1 KiB of counted bits" if self.position else "the input was empty"
        if self.bytes_read < self.settings.min_bytes:
            return "inconclusive", f"{reason} before the {self.settings.min_bytes} bytes that --min-bytes asks for"
        return "pass", reason

    def _result(self, reason: str, sound: bool, seconds: float) -> AuditResult:
        verdict, reason = self._verdict(reason, sound)
        info, head = self.words.intake.source.info, bytes(self.words.intake.head[: self.bytes_read])
        return AuditResult(
            verdict=verdict,
            reason=reason,
            source=info,
            bytes_read=self.bytes_read,
            sha256=hashlib.sha256(head).hexdigest(),
            log10_p=log10_p(self.evidence.log_peak),
            false_alarm=self.settings.false_alarm,
            detectors=tuple(self._detector_row(row) for row in self.rows),
            findings=collect_findings(self.evidence, self.words.layout, self.words.shrink),
            hints=plumbing_hints(head, info) if verdict == "fail" else (),
            fields=self._fields(),
            trace=tuple(self.trace),
            ending=Ending.INTERRUPTED if reason == INTERRUPTED else None,
            seconds=seconds,
        )

    def _detector_row(self, row: Row) -> DetectorRow:
        seen = min(max(row.scored, row.detector.bytes_seen if row.detector else 0), self.position)
        name, alpha = row.purse.detector, self.settings.alpha
        return DetectorRow(
            name, alpha, row.images, row.rejections[alpha], seen * self.words.shrink, log10_p(row.purse.log_peak)
        )

    def _fields(self) -> tuple[Picture, ...]:
        proven = [one for one in self.evidence.accounts if one.detector == "sdp" and one.proven_at is not None]
        pictures = proven[0].witness.pictures(self.words.layout) if proven else []
        return tuple(picture for picture in pictures if picture.kind == "field")
