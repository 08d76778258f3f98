"""`rngsdp learn`."""

from typing import Annotated, Any

import typer

from rngsdp.cli.learn_shared import Inputs, Shuffle, Walsh, check_output
from rngsdp.cli.long_runs import prepare_folder, progress_bar
from rngsdp.cli.options import option, source_options, with_options
from rngsdp.cli.streams import announce_compiling
from rngsdp.errors import RngsdpError


@with_options(source=source_options)
def learn(
    inputs: Inputs = None,
    out: Annotated[str, typer.Option("--out", "-o", metavar="PATH", help="Where to save the model.")] = "model.npz",
    method: Annotated[str, typer.Option(metavar="NAME", help="kurtosis, biconvergent or eigen.")] = "kurtosis",
    images: Annotated[int | None, option("N", "Images that train the basis. Default: the paper's number.")] = None,
    size: Annotated[int | None, option("N", "Side of a patch or a Walsh image. Default: 16.")] = None,
    q: Annotated[float | None, option("Q", "The kurtosis method's power runs from Q to 1. Default: 1.25.")] = None,
    replacement: Annotated[bool, typer.Option(help="Train on Gaussian-replaced images.")] = True,
    residual_of: Annotated[str | None, option("MODEL", "Train on what this model's active fields leave.")] = None,
    figures: Annotated[str | None, option("FOLDER", "Draw the fields, templates and response histogram.")] = None,
    walsh: Walsh = False,
    shuffle: Shuffle = False,
    *,
    source: dict[str, Any],
) -> None:
    """Train receptive fields and their templates on a population of images, and save them for `rngsdp test`."""
    inputs = inputs or []
    if q is not None and method != "kurtosis":
        raise RngsdpError("--q is for --method kurtosis")
    check_output(out, inputs)
    folder = prepare_folder(figures) if figures else None

    from rngsdp import papers
    from rngsdp.papers.populations.opening import open_population
    from rngsdp.papers.procedure.training import DEFAULT_Q

    announce_compiling()
    earlier = papers.load_model(residual_of) if residual_of else None
    side = size if size is not None else earlier.side if earlier else 16
    with (
        open_population(inputs, source, walsh=walsh, size=side, keep_uniform=method == "biconvergent") as population,
        progress_bar() as step,
    ):
        if size is not None and population.shape != (size, size):
            raise RngsdpError(f"--size is for photographs and --walsh; it cannot change {population.name}")
        model = papers.learn(
            papers.Shuffled(population) if shuffle else population,
            method=method,
            images=images,
            q=DEFAULT_Q if q is None else q,
            replacement=replacement,
            residual_of=earlier,
            seed=abs(source["seed"] or 0),
            progress=step("training"),
        )
    papers.save_model(model, out)
    rows, columns = population.shape
    print(f"Trained by the {model.origin}.")
    print(f"{model.active} of {len(model.tested)} fields of {rows} x {columns} pixels have more energy than noise.")
    if model.code is not None:
        print("Legendre code:", " ".join(f"{weight:+.2f}" for weight in model.code))
    print(f"Saved {out}; `rngsdp test` applies it to fresh images.")
    if folder and model.activity:
        from rngsdp.reporting.figures import model_figures, save_figures

        save_figures(model_figures(model, population.shape, model.activity), folder)
        print(f"Figures are in {folder}.")
