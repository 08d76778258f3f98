"""Catches on composed generators: a held-out set gives the score, and a practice set shows what each ladder earns."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rngsdp.detectors import DETECTORS
from rngsdp.learners.base import worth_a_stake
from rngsdp.learners.roster import LADDERS, LadderPlan, ladder_of
from rngsdp.learners.scheduler import Scheduler
from rngsdp.measuring.benchmark.composer import FAMILIES, compose
from rngsdp.measuring.benchmark.detection import peer_failure
from rngsdp.measuring.spreading import Step, spread
from rngsdp.pages import Section
from rngsdp.proof.evidence import Evidence, Purse
from rngsdp.running.blocks import BlockReader
from rngsdp.running.engine import run_audit
from rngsdp.running.intake import Intake
from rngsdp.running.settings import Settings
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec
from rngsdp.units import format_size

FEW = 4


def _words(name: str, index: int, size: int) -> np.ndarray:
    recipe = compose(name, index)
    return recipe.words(8 * size // recipe.word)


def race(index: int, size: int, peer: str | None) -> tuple[bool, bool]:
    """Whether we fail a held-out generator, and whether PractRand does."""
    words = _words("held out", index, size)
    ours = run_audit(open_source(SourceSpec(words)), Settings(threads=1)).verdict == "fail"
    if not peer:
        return ours, False
    with tempfile.TemporaryDirectory() as folder:
        words.tofile(path := Path(folder) / "words.bin")
        return ours, peer_failure(peer, f"stdin{8 * words.itemsize}", ["cat", path], size, first=size) is not None


def catches_alone(plan: LadderPlan, words: np.ndarray) -> bool:
    """Whether one ladder proves a flaw, with the work and the stakes that it has in a whole audit."""
    settings = Settings()
    reader = BlockReader(Intake(open_source(SourceSpec(words)), settings))
    scheduler = Scheduler([ladder_of(plan, reader.layout)], settings.effort)
    evidence = Evidence([Purse(plan.detector, 1 / len(DETECTORS))], settings.false_alarm, lambda _: False)
    while not evidence.failed and (block := reader.next()):
        evidence.settle(block, [account.witness.score(block) for account in evidence.open(block)])
        for name, lesson in scheduler.lessons(block, [plan.detector]):
            evidence.admit(name, worth_a_stake(lesson()), block.stop)
    return evidence.failed


def catchers(index: int, size: int) -> list[str]:
    """The ladders that catch a practice generator."""
    words = _words("practice", index, size)
    return [name for name, plan in LADDERS.items() if catches_alone(plan, words)]


def composed_sections(count: int, size: int, peer: str | None, step: Step) -> Iterator[Section]:
    races = spread([(race, index, size, peer) for index in range(count)], step("held out"))
    groups = {family: races[at :: len(FAMILIES)] for at, family in enumerate(FAMILIES)} | {"all": races}
    rows = []
    for family, group in groups.items():
        ours, theirs = np.array(group, bool).reshape(-1, 2).T
        of_peer = (str(theirs.sum()), str((theirs & ~ours).sum())) if peer else ("", "")
        rows.append((family, str(len(group)), str(ours.sum()), *of_peer))
    note = (
        f"Generators failed within {format_size(size)}. They are drawn at random to be weak, though some may not be."
        " Nothing else about this set is ever shown, so no learner can be shaped to it."
    )
    yield Section("Held out", note, ("family", "generators", "rngsdp", "PractRand", "PractRand alone"), rows)

    caught = spread([(catchers, index, size) for index in range(count)], step("practice"))
    hard = [names for names in caught if len(names) <= FEW]
    earnings = []
    for name, plan in LADDERS.items():
        credits = [1 / len(names) for names in hard if name in names]
        counts = sum(name in names for names in caught), len(credits), credits.count(1)
        earnings.append((name, f"{plan.share:.1%}", *map(str, counts), f"{sum(credits) / (100 * plan.share):.2f}"))
    note = (
        f"Each ladder alone, on {count} other generators. A catch is hard if at most {FEW} ladders make it. The last"
        " column splits each hard catch between those, for each 1% of the work. No hardware faults are composed, so the"
        " ladders for them earn little here."
    )
    header = ("ladder", "work", "catches", "hard", "by no other", "for each 1%")
    yield Section("What each ladder earns", note, header, earnings)
