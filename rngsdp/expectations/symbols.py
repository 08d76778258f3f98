"""The user's own values as symbols 0, 1, 2, ..., with the distribution that they have if the source is sound."""

import copy
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

RowOrder = Literal["independent", "drawn", "sorted"]


class Atoms(NamedTuple):
    """No exact value whose symbol is below `low`, or from `high` on, has a probability above `chance`."""

    low: int
    high: int
    chance: float


@dataclass(frozen=True, eq=False)
class Alphabet:
    """Rows are independent. So are the symbols of a row, unless they are drawn without replacement."""

    size: int
    label: Callable[[int], str]
    """A symbol as the user wrote it. For one that stands for an interval, its lower end."""
    masses: np.ndarray | None = None
    """The probability of each symbol. None if they are all equal."""
    slack: float | np.ndarray = 0.0
    """How far rounding may have moved the probability of being below a symbol: one number, or `size + 1` of them."""
    width: int = 1
    """Symbols in a row."""
    order: RowOrder = "independent"
    """A "sorted" row is given in an order that the audit drew, which makes it a "drawn" one."""
    first: int | None = None
    """The integer that symbol 0 stands for, if the symbols are consecutive integers."""
    intervals: bool = False
    """Whether a symbol stands for an interval of numbers."""
    atoms: tuple[Atoms, ...] = ()
    """Bounds for the exact values, where the symbols are intervals."""
    spare: "Alphabet | None" = None
    """Of one more symbol in each row that has fewer values, as the last character of base64 has."""
    places: tuple[int, ...] = ()
    """Where each symbol of a row stands in its text, counted from 1, if not simply in order."""
    seen: tuple[int, int] | None = None
    """Set if `size` is a guess: the lowest and highest of the first symbols, which the true range must hold."""
    boot: int = 0
    """Symbols from one restart of the source to the next, if it was restarted."""
    noun: str = "value"
    item: str = "value"
    """What the input is a list of: values, or one kind of row."""

    @property
    def is_exactly_uniform(self) -> bool:
        return self.masses is None and not np.any(self.slack)

    @property
    def likeliest(self) -> np.ndarray:
        """An upper bound on the probability of each symbol, or one bound for all."""
        if self.masses is None:
            return np.minimum([1 / self.size + 2 * float(self.slack)], 1)
        slack = np.broadcast_to(self.slack, self.size + 1)
        return np.clip(self.masses + slack[:-1] + slack[1:], 1e-40, 1)


def integer_alphabet(span: range, width: int = 1) -> Alphabet:
    return Alphabet(span.stop - span.start, lambda symbol: f"{span.start + symbol:,}", width=width, first=span.start)


@dataclass(frozen=True)
class Symbols:
    """Consecutive symbols. They start a row, and only the last of a stream can end inside one."""

    values: np.ndarray
    start: int = 0
    """How many came before."""
    detail: np.ndarray | None = None
    """For intervals, the bits of each exact value. Without replacement, each symbol's rank among those that were
    left. With a spare symbol, that of each row."""
    marks: np.ndarray | None = None
    """For text, two rows: the index of a symbol, and its line less the number of its row, which holds to the next."""

    def rows(self, width: int) -> np.ndarray:
        return self.values[: len(self.values) // width * width].reshape(-1, width)

    def part(self, begin: int, end: int) -> "Symbols":
        count, detail = max(len(self.values), 1), self.detail
        if detail is not None:
            detail = detail[begin * len(detail) // count : end * len(detail) // count]
        return replace(self, values=self.values[begin:end], start=self.start + begin, detail=detail)

    def lines(self, indices: np.ndarray, width: int) -> np.ndarray:
        """The line of each of these symbols, which are counted from the start of the stream. 0 if there is no text."""
        if self.marks is None:
            return np.zeros_like(indices)
        return self.marks[1, np.maximum(np.searchsorted(self.marks[0], indices, "right") - 1, 0)] + indices // width


class SymbolQueue:
    """Holds symbols from when their words are made until the audit has come that far."""

    def __init__(self, alphabet: Alphabet, row_words: int | None = None) -> None:
        self.alphabet, self.row_words = alphabet, row_words or alphabet.width
        self.is_wanted = False
        """Nothing is kept for a reader that takes only the words."""
        self._waiting: deque[Symbols] = deque()
        self._added = self._taken = 0

    def add(self, values: np.ndarray, lines: np.ndarray | None, detail: np.ndarray | None = None) -> None:
        if not self.is_wanted or not values.size:
            return
        marks = None
        if lines is not None:
            indices = np.arange(self._added, self._added + values.size)
            offsets = lines - indices // self.alphabet.width
            changes = np.flatnonzero(np.diff(offsets, prepend=offsets[0] - 1))
            marks = np.stack([indices[changes], offsets[changes]])
        small = np.uint8 if self.alphabet.size <= 256 else np.uint64  # two types, so that few kernels are compiled
        self._waiting.append(Symbols(values.astype(small).ravel(), self._added, detail, marks))
        self._added += values.size

    def peek(self, words: int) -> Symbols:
        """What `take` would return before the end. The symbols stay."""
        twin = copy.copy(self)
        twin._waiting = self._waiting.copy()
        return twin.take(words, is_last=False)

    def take(self, words: int, is_last: bool) -> Symbols:
        """The symbols not yet taken of the rows that end within the first `words` words."""
        width = self.alphabet.width
        stop = words if is_last and self.alphabet.item == "value" else words // self.row_words * width
        start, parts = self._taken, []
        while self._waiting and self._taken < stop:
            part = self._waiting.popleft()
            if (count := stop - self._taken) < len(part.values):
                self._waiting.appendleft(part.part(count, len(part.values)))
                part = part.part(0, count)
            parts.append(part)
            self._taken += len(part.values)
        if not parts:
            return Symbols(np.zeros(0, np.uint8), start)
        details = [part.detail for part in parts if part.detail is not None]
        marks = [part.marks for part in parts if part.marks is not None]
        return Symbols(
            np.concatenate([part.values for part in parts]),
            start,
            np.concatenate(details) if details else None,
            np.hstack(marks) if marks else None,
        )
