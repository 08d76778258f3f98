"""Explains a stretch that two streams share."""

from collections.abc import Sequence

from rngsdp.explaining.base import Explanation
from rngsdp.explaining.health import Ruler
from rngsdp.proof.sharing import Mark, SharedWitness


def describe_sharing(
    matches: Sequence[tuple[Mark, Mark]], length: int, ruler: Ruler, is_whole: bool, other: str, more: int
) -> str:
    """`matches` are windows of `length` in this stream and in the one named `other`, in order."""
    rest = f" (and {more:,} more)" * (more > 0)
    if is_whole:
        return f"It is identical to {other}{rest}, as far as was read: a copy, or a source that ignores its seed."
    own, theirs = matches[0]
    last = max(mine.start for mine, its in matches if mine.start - its.start == own.start - theirs.start)
    return (
        f"It shares a stretch with {other}{rest}: about {ruler.span(own.start, last + length)}, "
        f"which are at {ruler.place(theirs.start)} there."
    )


class SharedExplanation(Explanation[SharedWitness]):
    def describe(self) -> str:
        return "It holds the stretch that streams of the batch shared."
