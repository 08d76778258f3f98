"""The figures of `rngsdp reproduce`, named after the papers' own."""

from matplotlib.figure import Figure

from rngsdp.papers.chubb import Experiments
from rngsdp.reporting import figures

FIELD_FIGURES = {
    "rand": ("figure-03-rand", 15),
    "natural": ("figure-05-natural", 256),
    "residual": ("figure-06-residual", 256),
    "no replacement": ("figure-07-no-replacement", 256),
    "biconvergent": ("figure-09-biconvergent", 256),
}


def chubb_figures(experiments: Experiments) -> dict[str, Figure]:
    drawn = {
        "figure-04a-walsh": figures.field_grid(experiments.walsh_bases["true"], "The Walsh basis"),
        "figure-04b-walsh-learned": figures.field_grid(
            experiments.walsh_bases["learned"], "The nearest learned fields"
        ),
    }
    for experiment, (name, count) in FIELD_FIGURES.items():
        model, assessment = experiments.assessed[experiment]
        drawn[name] = figures.model_fields(model, (model.side, model.side), assessment.activity, count)
    natural, assessment = experiments.assessed["natural"]
    code = experiments.assessed["biconvergent"].model.code
    assert code is not None and natural.templates is not None
    drawn["figure-10-template"] = figures.shared_template(code)
    drawn["figure-11-histogram"] = figures.response_histogram(assessment.activity)
    drawn["per-field-templates"] = figures.field_templates(natural.templates, assessment.activity)
    return dict(sorted(drawn.items()))
