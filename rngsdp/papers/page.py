"""The reproduction as a Markdown page."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rngsdp.papers.rows import Row
from rngsdp.populations.imagefiles import VAN_HATEREN, find_photographs

VAN_HATEREN_CREDIT = (
    "The photographs are by van Hateren and van der Schaaf (1998), Proc. Biol. Sci. 265:359-366,"
    " and are for scientific, non-commercial use."
)


class Section(NamedTuple):
    title: str
    note: str
    rows: list[Row]
    figures: dict[str, Any]
    """By the name of the PNG file beside the page."""


def render(sections: Sequence[Section], inputs: Sequence[str], population: str, quick: bool, seed: int) -> str:
    command = f"rngsdp reproduce{' PHOTOGRAPHS' * bool(inputs)}{' --quick' * quick} --seed {seed}"
    plain_name = re.sub(r"([][\\`*_<>&|])", r"\\\1", population)
    parts = ["# Both papers, reproduced", f"Made by `{command}`. Natural images are {plain_name}."]
    if any(file.suffix.lower() in VAN_HATEREN for file in find_photographs(inputs)):
        parts.append(VAN_HATEREN_CREDIT)
    for section in sections:
        lines = [Row._fields, ("---", "---:", "---:"), *section.rows]
        parts += [f"## {section.title}", section.note, "\n".join(f"| {' | '.join(cells)} |" for cells in lines)]
        parts += [f"### {name}\n\n![{name}]({name}.png)" for name in section.figures]
    return "\n\n".join(parts) + "\n"
