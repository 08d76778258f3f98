"""Learns a template for each receptive field (eq. 33), which the paper leaves as future work."""

import numpy as np
from numpy.typing import NDArray

from rngsdp.papers.procedure.activity import Activity
from rngsdp.sdp.templates import CELLS_PER_UNIT, MASSES, Templates

SHARES = (1, 4, 12)
"""Candidates are fitted to all the images, and to the quarter and the twelfth with the least structure."""
AIM = 2.576
"""The z-score that rejects at 0.005."""


def fit_templates(responses: NDArray[np.float32]) -> Templates:
    """Fit candidate templates to three quarters of the images, and return the one that rejects most of the rest.

    Likelihood ratios suit the typical image, which may be rejected anyway. Where the amount of structure varies, as
    in photographs, templates fitted to the images with the least structure reject more.
    """
    judging, fitting = np.split(responses, [max(1, len(responses) // 4)])
    hardest_first = fitting[np.argsort(_histograms(fitting).contributions(fitting).sum(axis=1))]
    subsets = [hardest_first[: len(fitting) // share + 1] for share in SHARES]
    candidates = (fit(subset) for subset in subsets for fit in (_histograms, _normals))
    return max(candidates, key=lambda templates: _soft_rejections(templates, judging))


def _histograms(responses: NDArray[np.float32]) -> Templates:
    return Templates.of_histograms(Activity.of(responses).counts)


def _normals(responses: NDArray[np.float32]) -> Templates:
    energies = np.square(responses).mean(axis=0, dtype=float)
    return Templates.normal(np.zeros_like(energies), np.maximum(energies, CELLS_PER_UNIT**-2))


def _soft_rejections(templates: Templates, responses: NDArray[np.float32]) -> float:
    means = templates.table @ MASSES
    spread = np.sqrt(((templates.table - means[:, None]) ** 2 @ MASSES).sum())
    z = (templates.contributions(responses).sum(axis=1) - means.sum()) / spread
    return float(np.tanh(z - AIM).sum())
