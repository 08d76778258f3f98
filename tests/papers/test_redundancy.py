"""The estimator on distributions whose multi-information is known."""

import numpy as np
import pytest
from scipy import interpolate, special, stats
from sklearn.decomposition import FastICA

from rngsdp.errors import RngsdpError
from rngsdp.papers import ImageArray, measure_redundancy
from rngsdp.papers.redundancy.gaussianization import Marginal, Radial, normal_log_likelihood
from rngsdp.papers.redundancy.linear import Linear, fastica_step

SAMPLES = 60_000


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def test_correlated_normals_have_nothing_left_after_whitening(rng):
    result = measure_redundancy(ImageArray(rng.standard_normal((SAMPLES, 4)) @ rng.random((4, 4)) + 5), layers=2)
    np.testing.assert_allclose([*result.ica_layers, result.radial, result.ica_after_radial], 0, atol=0.003)


def test_ica_gains_the_negentropy_of_laplace_sources(rng):
    """A random rotation of so many sources is nearly normal, though not quite: 0.003 bits remain."""
    result = measure_redundancy(ImageArray(rng.laplace(size=(SAMPLES, 36)) @ rng.standard_normal((36, 36))), layers=2)
    assert result.ica_layers[0] == pytest.approx(np.log2(np.pi / np.e) / 2, abs=0.005)
    assert result.ica_layers[1] == pytest.approx(0, abs=0.003)


def test_radial_gaussianization_removes_all_dependence_from_a_student_t(rng):
    pixels, freedom = 9, 5
    law = stats.multivariate_t(shape=np.eye(pixels), df=freedom)
    information = (stats.t.entropy(freedom) - law.entropy() / pixels) / np.log(2)
    result = measure_redundancy(ImageArray(law.rvs(SAMPLES, rng)), layers=1)
    assert information > 0.04
    assert result.radial == pytest.approx(information, abs=0.004)
    assert [result.ica_layers[0], result.ica_after_radial] == pytest.approx([0, 0], abs=0.003)


@pytest.mark.parametrize("law", [stats.laplace, stats.uniform, stats.lognorm(1)])
def test_a_marginal_map_gives_the_entropy(rng, law):
    training, held_out = law.rvs(size=(2, 1, 200_000), random_state=rng).astype(np.float32)
    mapped, log_determinant = Marginal.fit(training).apply(held_out)
    assert -log_determinant - normal_log_likelihood(mapped) == pytest.approx(law.entropy(), abs=0.01)
    assert stats.kstest(special.ndtr(mapped[0]), "uniform").statistic < 0.01


def test_a_marginal_map_is_linear_between_its_knots_and_beyond_them(rng):
    inputs, outputs = np.cumsum(rng.integers(1, 5, (3, 7)), axis=1) - 10.0, np.cumsum(rng.uniform(0.1, 1, 7))
    data = np.hstack([inputs, rng.uniform(-30, 30, (3, 200))]).astype(np.float32)
    lines = [interpolate.make_interp_spline(knots, outputs, k=1) for knots in inputs]
    mapped, log_determinant = Marginal(inputs, outputs).apply(data)
    np.testing.assert_allclose(mapped, [line(row) for line, row in zip(lines, data, strict=True)], atol=1e-5)
    slopes = [line(row, nu=1) for line, row in zip(lines, data, strict=True)]
    assert log_determinant == pytest.approx(np.log(slopes).sum(axis=0).mean())


def test_the_radial_log_determinant_is_the_jacobians(rng):
    radial = Radial.fit(rng.laplace(size=(3, 5000)).astype(np.float32))
    point = np.array([[0.5], [-1.0], [1.5]], np.float32)
    mapped, log_determinant = radial.apply(point)
    jacobian = (radial.apply(point + 1e-3 * np.eye(3, dtype=np.float32))[0] - mapped) / 1e-3
    assert np.linalg.slogdet(jacobian)[1] == pytest.approx(log_determinant, abs=0.01)


def test_images_that_cannot_be_whitened_are_named(rng):
    with pytest.raises(RngsdpError, match=r"mine.*cannot be whitened"):
        measure_redundancy(ImageArray(rng.random((2000, 2)).repeat(2, axis=1), "mine"))


@pytest.mark.filterwarnings("ignore:FastICA did not converge")
def test_fastica_is_scikit_learns(rng):
    mixed = (rng.standard_normal((8, 8)) @ rng.laplace(size=(8, 5000))).astype(np.float32)
    white, _ = Linear.whitening(mixed).apply(mixed)
    rotation = np.eye(8, dtype=np.float32)
    expected = FastICA(whiten=False, w_init=np.eye(8), max_iter=3, tol=0).fit(white.T.astype(float)).components_
    for _ in range(3):
        rotation = fastica_step(white, rotation)
    np.testing.assert_allclose(rotation, expected, atol=1e-3)


def test_layers_on_many_gaussian_variables_lose_only_a_little_to_overfitting(rng):
    result = measure_redundancy(ImageArray(rng.standard_normal((5000, 100))), layers=2)
    assert all(-0.05 < gain < 0.003 for gain in (*result.ica_layers, result.ica_after_radial))
