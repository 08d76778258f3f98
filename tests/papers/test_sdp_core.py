"""The SDP's kernels against the paper's equations written plainly, and its nulls against enumeration."""

import itertools
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.polynomial import legendre
from scipy import special, stats

from rngsdp.papers.procedure.chisquare import ChiSquare
from rngsdp.papers.procedure.rules import biconvergent_rule, kurtosis_rule
from rngsdp.sdp.bases import leading_eigenfields, orthonormalised, orthonormality_error, random_basis
from rngsdp.sdp.nulls import scatter_null, sum_null
from rngsdp.sdp.replacement import replace, replace_bits, residual
from rngsdp.sdp.rotation import BLOCK, refine, rotate
from rngsdp.sdp.templates import MASSES, Templates

IMAGES = 2 * BLOCK + 7


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def unit(vector):
    return vector / np.linalg.norm(vector)


def rotation(x, y):
    """Eq. 4-6."""
    x, y = unit(x), unit(y)
    beta, y = x @ y, unit(y - (x @ y) * x)
    sine = np.sqrt(1 - beta**2)
    return np.eye(len(x)) + np.outer(x * (beta - 1) + y * sine, x) + np.outer(y * (beta - 1) - x * sine, y)


def assert_uniform(p_values):
    assert stats.kstest(p_values, "uniform").pvalue > 1e-3
    assert stats.binomtest(int((p_values < 0.005).sum()), len(p_values), 0.005).pvalue > 1e-3


@pytest.mark.parametrize(("q", "fields"), [(1.25, 25), (0.7, 25), (2.0, 25), (1.25, 17)])
def test_the_blocked_trainer_is_the_papers(rng, q, fields):
    basis, images = random_basis(25, rng)[:fields], rng.standard_normal((IMAGES, 25), np.float32)
    powers = np.linspace(q, (1 + q) / 2, IMAGES)
    expected = basis.astype(float)
    for image, power in zip(images, powers, strict=True):
        y = expected @ image
        expected = rotation(y, np.sign(y) * np.abs(y) ** power) @ expected
    assert np.abs(basis - expected).max() > 0.1
    rotate(basis, images, partial(kurtosis_rule, powers))
    np.testing.assert_allclose(basis, expected, atol=1e-3)


def test_the_biconvergent_rule_is_the_papers(rng):
    basis, images = random_basis(25, rng), rng.standard_normal((BLOCK + 7, 25), np.float32)
    code, steps = unit(rng.standard_normal(12)), np.linspace(0.05, 0.01, len(images))
    expected, w, scale = basis.astype(float), code.copy(), np.sqrt(2 * np.arange(1, 13) + 1)
    for image, alpha in zip(images, steps, strict=True):
        y, f = expected @ image, legendre.Legendre([0, *w * scale])
        u = 2 * special.ndtr(y) - 1
        step = alpha * stats.norm.sf(f(u).sum() / 5)
        moved = u + np.sign(f.deriv()(u)) * step
        moved = np.where(np.abs(moved) < 1, moved, np.sign(moved) * 0.999999999)
        target = unit(special.ndtri((moved + 1) / 2)) * np.linalg.norm(y)
        expected = rotation(y, target) @ expected
        w = unit(step * unit(legendre.legvander(2 * special.ndtr(target) - 1, 12).sum(0)[1:] * scale) + (1 - step) * w)
    rotate(basis, images, partial(biconvergent_rule, code, steps))
    np.testing.assert_allclose(basis, expected, atol=1e-3)
    np.testing.assert_allclose(code, w, atol=1e-4)


def test_refining_a_few_fields_is_rotating_a_whole_basis(rng):
    whole, images = random_basis(80, rng), rng.standard_normal((IMAGES, 80), np.float32)
    expected = whole.astype(float)
    for image in images:
        y = expected @ image
        expected = rotation(y, y * np.where(np.arange(80) < 3, 1.3, 1)) @ expected
    np.testing.assert_allclose(refine(whole[:3], images, 1.3), expected[:3], atol=1e-4)


def test_blank_images_and_a_power_of_one_change_nothing(rng):
    start = random_basis(16, rng)
    basis, images = start.copy(), rng.standard_normal((10, 16), np.float32)
    rotate(basis, images, partial(kurtosis_rule, np.ones(10)))
    rotate(basis, 0 * images, partial(kurtosis_rule, np.full(10, 1.25)))
    rotate(basis, 0 * images, partial(biconvergent_rule, unit(np.ones(12)), np.full(10, 1e-9)))
    np.testing.assert_allclose(basis, start, atol=1e-6)


def test_eigenfields_without_energy_are_left_out(rng):
    planted = orthonormalised(rng.standard_normal((2, 30)))
    fields = leading_eigenfields(rng.standard_normal((9, 2), np.float32) @ planted, 5)
    assert len(fields) == 2
    assert orthonormality_error(fields @ planted.T) < 1e-4


@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_replacement_keeps_order_and_turns_biased_ties_into_normal_noise(rng, dtype):
    images = (rng.random((40_000, 6)) < 0.3).astype(dtype)
    replaced = replace(images, rng)
    assert (np.where(images, replaced, np.inf).min(axis=1) > np.where(images, -np.inf, replaced).max(axis=1)).all()
    np.testing.assert_allclose(np.cov(replaced.T), np.eye(6), atol=0.03)
    for column in replaced.T:
        assert_uniform(special.ndtr(column))


def slow_deal(image, normals):
    """The zeros get the smallest normals and the ones the rest, each in the order drawn. Earlier ties are smaller."""
    smallest_first, zeros = np.argsort(normals, kind="stable"), np.count_nonzero(image == 0)
    dealt = np.empty_like(normals)
    dealt[image == 0] = normals[np.sort(smallest_first[:zeros])]
    dealt[image == 1] = normals[np.sort(smallest_first[zeros:])]
    return dealt


@pytest.mark.parametrize("decimals", [0, 6], ids=["ties", "no ties"])
def test_bits_are_dealt_in_the_order_drawn(rng, decimals):
    images = np.array(list(itertools.product([0, 1], repeat=9)), np.uint8)
    normals = rng.standard_normal(images.shape, np.float32).round(decimals)
    expected = [slow_deal(image, row) for image, row in zip(images, normals, strict=True)]
    np.testing.assert_array_equal(replace_bits(images, SimpleNamespace(standard_normal=lambda *_: normals)), expected)


def test_the_residual_of_noise_is_normal_noise(rng):
    basis = random_basis(9, rng)
    responses = residual(replace(rng.integers(3, size=(20_000, 9)), rng), basis[:4], rng) @ basis.T
    assert np.abs(responses[:, :4]).max() < 1e-4
    assert_uniform(stats.chi2.sf((responses[:, 4:] ** 2).sum(axis=1), 5))


class Lowest:
    """Breaks ties so that a p-value is the chance of a greater statistic."""

    def uniform(self, _low, _high, size):
        return np.zeros(size)


def test_the_scatter_null_is_the_enumerated_one():
    falls = np.array(list(itertools.product(range(4), repeat=7)))
    scatters = (((falls[:, :, None] == np.arange(4)).sum(axis=1) - 1) ** 2).sum(axis=1)
    values = np.arange(45)
    expected = (scatters > values[:, None]).mean(axis=1)
    np.testing.assert_allclose(scatter_null(7, 4).p_values(values, Lowest()), expected, atol=1e-9)


def test_the_sum_null_of_coins_is_binomial():
    p_values = sum_null(np.tile([0, 1], (20, 1)), np.array([0.7, 0.3])).p_values(np.arange(21), Lowest())
    np.testing.assert_allclose(p_values, stats.binom.sf(np.arange(21), 20, 0.3), atol=1e-12)


def test_the_chi_square_test_is_equation_8(rng):
    responses = 0.9 * rng.standard_normal((50, 961), np.float32)
    counts = [np.histogram(special.ndtr(row), 16, (0, 1))[0] for row in responses]
    expected = stats.chisquare(counts, axis=1).pvalue
    np.testing.assert_allclose(ChiSquare(961, 16).p_values(responses, rng), expected, atol=0.01)


def test_every_test_has_uniform_p_values_even_on_small_images(rng):
    normal = Templates.normal(rng.standard_normal(9), rng.uniform(0.2, 9, 9))
    for test in (ChiSquare(9, 16), Templates.legendre(unit(np.ones(12)), 9), normal):
        assert_uniform(test.p_values(rng.standard_normal((100_000, 9), np.float32), rng))


def test_likelihood_ratios_have_mean_one(rng):
    templates = Templates.normal(np.array([0, 7, -2.0]), np.array([100, 0.1, 1]))
    np.testing.assert_allclose(np.exp(templates.table) @ MASSES, 1)
