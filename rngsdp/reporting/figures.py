"""The papers' figures, as PNG files."""

import io
import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from PIL import Image

from rngsdp.files import write_whole
from rngsdp.papers.procedure.activity import Activity
from rngsdp.papers.procedure.model import Model
from rngsdp.papers.redundancy.reduction import Redundancy
from rngsdp.sdp.templates import UNIFORM_CENTRES, Templates, legendre_template, null_ratios

DPI = 100
MOST_FIELDS = 256
U_LABEL = r"response on the scale $u = 2\Phi(y) - 1$"


def model_figures(model: Model, shape: tuple[int, int], activity: Activity) -> dict[str, Figure]:
    """By file name: the fields, the templates that the model has, and the histogram of the responses in `activity`."""
    figures = {"fields": model_fields(model, shape, activity), "histogram": response_histogram(activity)}
    if model.code is not None:
        figures["template"] = shared_template(model.code)
    if model.templates is not None:
        figures["field-templates"] = field_templates(model.templates, activity)
    return figures


def redundancy_figures(result: Redundancy) -> dict[str, Figure]:
    weights = np.linalg.norm(result.filters, axis=(1, 2))
    title = "Filters of the ICA after radial Gaussianization"
    return {"layers": redundancy_layers(result), "filters": field_grid(result.filters[np.argsort(weights)], title)}


def model_fields(model: Model, shape: tuple[int, int], activity: Activity, count: int = MOST_FIELDS) -> Figure:
    """The model's first `count` fields, strongest first (figures 3, 5, 6, 7 and 9)."""
    if model.code is None:
        strengths, title = activity.energies, "Receptive fields, most active first"
    else:
        strengths = activity.counts @ legendre_template(model.code, UNIFORM_CENTRES)
        title = "Receptive fields, by their contribution to the template's score"
    if model.fixed:
        title = f"{model.fixed} fixed fields, then the residual's, most active first"
    fields = np.concatenate([model.basis[: model.fixed], model.tested[np.argsort(-strengths)]])
    return field_grid(fields[:count].reshape(-1, *shape), title)


def field_grid(fields: NDArray[Any], title: str) -> Figure:
    """The fields in a grid, each scaled to its own largest weight. Black is negative and white positive."""
    count, height, width = fields.shape
    across = min(count, math.ceil(math.sqrt(count * height / width * (1.6 if count < 64 else 1))))
    down = math.ceil(count / across)
    cells = np.full((down * across, height + 1, width + 1), np.nan)
    cells[:count, :height, :width] = fields / np.abs(fields).max(axis=(1, 2), keepdims=True)
    mosaic = cells.reshape(down, across, height + 1, width + 1).swapaxes(1, 2).reshape(down * (height + 1), -1)
    mosaic = np.pad(mosaic, ((1, 0), (1, 0)), constant_values=np.nan)

    # Each weight gets a whole number of output pixels, which avoids aliasing.
    zoom = math.ceil(540 / max(mosaic.shape))
    tall, wide = zoom * mosaic.shape[0], zoom * mosaic.shape[1]
    page_wide, page_tall = max(wide, 520), tall + 30
    figure = Figure(figsize=(page_wide / DPI, page_tall / DPI), dpi=DPI)
    axes = figure.add_axes(((page_wide - wide) // 2 / page_wide, 0, wide / page_wide, tall / page_tall))
    axes.imshow(mosaic, cmap="gray", vmin=-1, vmax=1, interpolation="nearest")
    axes.set(xticks=[], yticks=[], facecolor="#35618f")
    axes.set_title(title, fontsize=10)
    axes.spines[:].set_visible(False)
    return figure


def shared_template(code: NDArray[np.float64]) -> Figure:
    """The biconvergent SDP's template (figure 10)."""
    figure = _page(5.5)
    u = np.linspace(-1, 1, 801)
    axes = figure.subplots()
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.plot(u, legendre_template(code, u))
    axes.set(title="Histogram distortion template", xlabel=U_LABEL, ylabel="f(u)")
    return figure


def field_templates(templates: Templates, activity: Activity) -> Figure:
    """The templates of eq. 33, for a few fields from the most to the least active."""
    figure = _page(5.5)
    axes = figure.subplots()
    order = np.argsort(-activity.energies)
    shown = np.abs(UNIFORM_CENTRES) < 0.995
    for rank in np.unique(np.geomspace(1, len(order), 5).round().astype(int)):
        axes.plot(UNIFORM_CENTRES[shown], templates.table[order[rank - 1], shown], label=f"field {rank}")
    axes.legend(fontsize=8, ncols=2)
    axes.set(title="Templates of single fields", xlabel=U_LABEL, ylabel="log likelihood ratio")
    return figure


def response_histogram(activity: Activity) -> Figure:
    """The histogram of all fields' responses (figure 11)."""
    figure = _page(5.5)
    axes = figure.subplots()
    ratios = null_ratios(activity.counts.sum(axis=0) / activity.counts.sum(), 80)
    axes.stairs(ratios, np.linspace(-1, 1, len(ratios) + 1), fill=True, label=f"{activity.images:,} images")
    axes.axhline(1, color="black", linestyle="--", linewidth=1, label="without structure")
    axes.legend(fontsize=8, loc="upper right")
    axes.set(title="Responses of all fields", xlabel=U_LABEL, ylabel="relative frequency")
    axes.set_ylim(0, 1.3 * ratios.max())
    return figure


def redundancy_layers(result: Redundancy) -> Figure:
    """Each layer's reduction in multi-information, and the running totals (the poster's figure 1)."""
    figure = _page(9)
    each, total = figure.subplots(1, 2)
    layers = np.arange(len(result.ica_layers) + 1)
    each.axhline(0, color="grey", linewidth=0.8)
    each.plot(layers[1:], result.ica_layers, "o-", color="tab:blue")
    each.set_title("(a) Multi-layer ICA, layer by layer")
    total.plot(layers, np.cumsum([0, *result.ica_layers]), "o-", color="tab:blue", label="multi-layer ICA")
    radial = np.cumsum([0, result.radial, result.ica_after_radial])
    total.plot(radial, "s-", color="tab:red", label="radial Gaussianization, then ICA")
    total.set_title("(b) Cumulative")
    total.legend(fontsize=8, loc="lower right")
    for axes in (each, total):
        axes.set(xlabel="layer", ylabel="reduction (bits per pixel)")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def save_figures(figures: dict[str, Figure], folder: Path) -> None:
    """Write each figure to `folder` as NAME.png. A palette of 64 colours keeps the files small."""
    for name, figure in figures.items():
        drawn, packed = io.BytesIO(), io.BytesIO()
        figure.savefig(drawn, format="png", dpi=DPI)
        Image.open(drawn).convert("RGB").quantize(64, Image.Quantize.MAXCOVERAGE).save(packed, "png", optimize=True)
        write_whole(folder / f"{name}.png", packed.getvalue())


def _page(inches_wide: float) -> Figure:
    return Figure(figsize=(inches_wide, 3.5), dpi=DPI, layout="constrained")
