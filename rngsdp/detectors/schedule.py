"""When a search runs, and on how much data. Budgets are sizes and positions, so the same bytes get the same work."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.views import View, likely_views, misread_views
from rngsdp.detectors.searches.leads import Lead

KIB, MIB = 1 << 10, 1 << 20
REVISIT = 1.8
"""A search that repeats does so each time the stream has grown this much: before it doubles after any late fault."""
LATE = 112 * MIB
"""Where costly searches begin to repeat."""
THOROUGH = 32 * MIB
"""Running totals that cannot afford every byte take them all up to here, and one in 32 after."""

Search = Callable[[Block, View], Lead | None]


@dataclass
class Job:
    search: Search
    view: View
    size: int
    due: float
    """The stream position from which it may run."""
    again: float = math.inf
    """The position from which it repeats."""

    def run(self, block: Block) -> Lead | None:
        lead = self.search(block.tail(self.size), self.view)
        return lead and replace(lead, likely=self.view in likely_views(block.layout))


def ladder(first: int, last: int, step: int = 2) -> list[int]:
    return [first * step**rung for rung in range(32) if first * step**rung <= last]


def plan(
    search: Search, views: Iterable[View], sizes: Sequence[int], again: float = math.inf, wait: int = 1
) -> list[Job]:
    """Run `search` on the latest `size` bytes once there are `wait` times as many; repeat the last from `again`."""
    return [
        Job(search, view, size, size * wait, again if size == sizes[-1] else math.inf)
        for view in views
        for size in sizes
    ]


def plan_misread(search: Search, layout: Layout, size: int) -> list[Job]:
    """A costly search, once on each misread view. Words that are both swapped and offset are least likely, and wait."""
    return [
        Job(search, view, size, 2 * MIB if view.swapped and view.offset else size * (1 + bool(view.offset)))
        for view in misread_views(layout)
    ]


def allowance(block: Block) -> int:
    return len(block.fresh) // (1 if block.stop <= THOROUGH else 32)
