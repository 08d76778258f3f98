"""`rngsdp test`."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import typer

from rngsdp.cli.learn_shared import Inputs, Shuffle, Walsh, check_output
from rngsdp.cli.long_runs import prepare_folder, print_table, progress_bar
from rngsdp.cli.options import option, source_options, with_options
from rngsdp.cli.streams import announce_compiling
from rngsdp.errors import RngsdpError
from rngsdp.files import write_whole


@with_options(source=source_options)
def apply_model(
    path: Annotated[str, typer.Argument(metavar="MODEL", help="From `rngsdp learn`, or an orthonormal basis as .npy.")],
    inputs: Inputs = None,
    alpha: Annotated[float, typer.Option(metavar="P", help="Level of the test on each image.")] = 0.05,
    images: Annotated[int | None, option("N", "Images to test. Default: the paper's number.")] = None,
    bins: Annotated[int, typer.Option(metavar="M", help="Bins of the chi-square test.")] = 16,
    figures: Annotated[str | None, option("FOLDER", "Draw the fields, templates and response histogram.")] = None,
    json_path: Annotated[str | None, option("PATH", "Write the rates as JSON; - prints that alone.", "--json")] = None,
    walsh: Walsh = False,
    shuffle: Shuffle = False,
    *,
    source: dict[str, Any],
) -> None:
    """Apply a model to images that it has not learned from, and report how often it rejects them as structured.

    This measures; it gives no verdict, and exits with 0. `rngsdp audit` is the gate."""
    inputs = inputs or []
    if json_path and json_path != "-":
        check_output(json_path, [path, *inputs])
    folder = prepare_folder(figures) if figures else None

    from rngsdp import papers
    from rngsdp.papers.populations.opening import open_population

    announce_compiling()
    model = papers.load_model(path)
    if model.seen and not (inputs or walsh or source["gen"] or source["cmd"]):
        raise RngsdpError(f"{path} was not trained on photographs; name a file, - for a pipe, --gen or --cmd to test")
    with (
        open_population(
            inputs, source, walsh=walsh, size=model.side, keep_uniform=model.code is not None
        ) as population,
        progress_bar() as step,
    ):
        result = papers.assess(
            model,
            papers.Shuffled(population) if shuffle else population,
            images=images,
            alpha=alpha,
            bins=bins,
            seed=abs(source["seed"] or 0),
            progress=step("testing"),
        )
    if folder:
        from rngsdp.reporting.figures import model_figures, save_figures

        save_figures(model_figures(model, population.shape, result.activity), folder)

    tests = {name: asdict(rate) for name, rate in result.tests.items()}
    record = {"schema": 1, "population": result.population, "images": result.images, "alpha": alpha, "tests": tests}
    if json_path == "-":
        print(json.dumps(record, indent=2))
        return
    if json_path:
        write_whole(json_path, json.dumps(record, indent=2).encode())
    print(f"Model:  {path} ({model.origin})")
    print(f"Images: {result.population}; {result.images:,} fresh ones")
    print_table(
        ("test", "alpha", "rejected", "95% interval", "mean p"),
        (
            (
                name,
                f"{100 * alpha:g}%",
                f"{r.rejection_rate:.2%}",
                "{:.2%}-{:.2%}".format(*r.interval),
                f"{r.mean_p:.3f}",
            )
            for name, r in result.tests.items()
        ),
    )
    print("Without structure, the share rejected is alpha and the mean p-value is 0.5.")
    if folder:
        print(f"Figures are in {folder}.")
