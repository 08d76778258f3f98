"""A picture of the terminal report, in colour, for a README or a bug report."""

import io
import re

from rich.console import CONSOLE_SVG_FORMAT, Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from rngsdp.reporting import terminal
from rngsdp.result import Outcome

LOCAL_FONTS = re.sub(r"@font-face \{\{.*?\}\}", "", CONSOLE_SVG_FORMAT, flags=re.DOTALL)
"""rich's template, without the font that it would fetch from the web."""


def render(outcome: Outcome) -> str:
    console = Console(file=io.StringIO(), width=80, force_terminal=True, color_system="truecolor", no_color=False)
    shown = Text.from_ansi(terminal.render_for(console, outcome).rstrip("\n"))
    console.record = True
    console.print(shown, end="\n\n")
    return console.export_svg(title="rngsdp", theme=MONOKAI, code_format=LOCAL_FONTS, unique_id="rngsdp")
