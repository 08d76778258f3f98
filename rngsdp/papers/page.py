"""The reproduction as a Markdown page."""

import re
from collections.abc import Sequence

from rngsdp.pages import Section, render_page
from rngsdp.papers.populations.imagefiles import VAN_HATEREN, find_photographs

VAN_HATEREN_CREDIT = (
    "The photographs are by van Hateren and van der Schaaf (1998), Proc. Biol. Sci. 265:359-366,"
    " and are for scientific, non-commercial use."
)


def render(sections: Sequence[Section], inputs: Sequence[str], population: str, quick: bool, seed: int) -> str:
    command = f"rngsdp reproduce{' PHOTOGRAPHS' * bool(inputs)}{' --quick' * quick} --seed {seed}"
    plain_name = re.sub(r"([][\\`*_<>&|])", r"\\\1", population)
    introduction = [f"Made by `{command}`. Natural images are {plain_name}."]
    if any(file.suffix.lower() in VAN_HATEREN for file in find_photographs(inputs)):
        introduction.append(VAN_HATEREN_CREDIT)
    return render_page("Both papers, reproduced", introduction, sections)
