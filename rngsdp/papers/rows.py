"""A line of the reproduction's tables."""

from typing import NamedTuple


class Row(NamedTuple):
    experiment: str
    paper: str
    """Empty where the paper has no such figure."""
    measured: str
