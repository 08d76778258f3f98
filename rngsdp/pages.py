"""The Markdown pages under reports/: sections of measured figures."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple


class Section(NamedTuple):
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    figures: Mapping[str, Any] = MappingProxyType({})
    """By the name of the PNG file beside the page."""


def render_page(title: str, introduction: Sequence[str], sections: Sequence[Section]) -> str:
    parts = [f"# {title}", *introduction]
    for section in sections:
        lines = [section.header, ["---"] + ["---:"] * (len(section.header) - 1), *section.rows]
        parts += [f"## {section.title}", section.note, "\n".join(f"| {' | '.join(cells)} |" for cells in lines)]
        parts += [f"### {name}\n\n![{name}]({name}.png)" for name in section.figures]
    return "\n\n".join(parts) + "\n"
