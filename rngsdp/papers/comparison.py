"""A paper's result beside the measured one: a row of the reproduction's tables."""

from typing import NamedTuple


class Comparison(NamedTuple):
    experiment: str
    paper: str
    """Empty where the paper has no such figure."""
    measured: str
