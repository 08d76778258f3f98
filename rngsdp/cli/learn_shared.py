"""What the papers' commands share: options, the progress bar, tables and output folders."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from rngsdp.errors import RngsdpError
from rngsdp.files import check_writable

INPUTS_HELP = (
    "Photographs or folders of them, an .npy array of images, or a file of random bits (- for a pipe)."
    " Default: five photographs that come with scikit-image."
)
Inputs = Annotated[list[str] | None, typer.Argument(metavar="INPUT", help=INPUTS_HELP, show_default=False)]
Walsh = Annotated[bool, typer.Option("--walsh", help="Use sums of two Walsh functions as the images.")]
Shuffle = Annotated[bool, typer.Option("--shuffle", help="Shuffle each image's pixels, which leaves no structure.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="Seed of the sampling and training.")]


@contextmanager
def progress_bar() -> Iterator[Callable[[str], Callable[[int, int], None]]]:
    """Yields a function that starts a named step, and returns its `Progress`. Only a terminal gets the bar."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task("reading", total=None)

        def step(name: str) -> Callable[[int, int], None]:
            bar.reset(task, description=name)
            return lambda done, total: bar.update(task, completed=done, total=total)

        yield step


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = [
        Column(name, justify="right" if index else "left", no_wrap=index > 0) for index, name in enumerate(header)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, highlight=False)
    with console.capture() as text:
        console.print(table)
    print(f"\n{text.get()}")


def prepare_folder(name: str) -> Path:
    """Make it now, so that a long run cannot end with nowhere to write."""
    try:
        Path(name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RngsdpError(f"cannot make the folder {name}: {error.strerror}") from error
    check_writable(Path(name) / "figure.png")
    return Path(name)


def check_output(path: str, inputs: Iterable[str]) -> None:
    check_writable(path)
    if any(Path(path).resolve() == Path(name).resolve() for name in inputs):
        raise RngsdpError(f"cannot write {path}: it is also an input")
