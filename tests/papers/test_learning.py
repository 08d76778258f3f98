from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from rngsdp.errors import RngsdpError
from rngsdp.papers import (
    ImageArray,
    Model,
    Photographs,
    Shuffled,
    WalshMixtures,
    assess,
    learn,
    load_model,
    measure_redundancy,
    save_model,
)
from rngsdp.papers.chubb import PAPER_CODE
from rngsdp.sdp.bases import orthonormality_error, random_basis
from rngsdp.sdp.templates import legendre_template

IDENTITY = Model.of_basis(np.eye(16))


@pytest.fixture(scope="module")
def patches():
    return Photographs(size=8)


@pytest.fixture(scope="module")
def models(patches):
    first = learn(patches, images=6000)
    return {
        "kurtosis": first,
        "raw": learn(patches, images=6000, replacement=False),
        "eigen": learn(patches, images=6000, method="eigen"),
        "residual": learn(patches, images=6000, residual_of=first),
        "biconvergent": learn(patches, images=6000, method="biconvergent"),
    }


def test_the_walsh_basis_is_recovered():
    walsh = WalshMixtures(8)
    assert np.abs(learn(walsh).basis @ walsh.basis.T).max(axis=0).min() > 0.99


def test_a_power_below_one_finds_thin_tailed_sources():
    rng = np.random.default_rng(0)
    planted = random_basis(8, rng)
    images = rng.choice([-1.0, 1.0], (20_000, 8)) @ planted
    cosines = {q: np.abs(learn(ImageArray(images), q=q, replacement=False).basis @ planted.T) for q in (0.8, 1.25)}
    assert np.median(cosines[0.8].max(axis=0)) > 0.9 > np.median(cosines[1.25].max(axis=0))


@pytest.mark.parametrize("variant", ["kurtosis", "raw", "eigen", "residual", "biconvergent"])
def test_photographs_are_rejected(models, patches, variant):
    model = models[variant]
    assert orthonormality_error(model.basis) < 1e-5
    real = assess(model, patches, images=2000).tests
    assert min(rate.rejection_rate for rate in real.values()) > 0.07
    assert real["per-field"].rejection_rate > max(0.5, real["chi-square"].rejection_rate)


@pytest.mark.parametrize("variant", ["residual", "biconvergent"])
def test_shuffled_photographs_are_rejected_at_alpha(models, patches, variant):
    """The nulls hold for any orthonormal basis, and these two models use them all.

    Rounding changes the biconvergent basis, so each processor draws its own sample, and chance failures must be rare.
    """
    for rate in assess(models[variant], Shuffled(patches), images=25_000).tests.values():
        assert stats.binomtest(round(25_000 * rate.rejection_rate), 25_000, 0.05).pvalue > 1e-6


def test_a_residual_keeps_the_active_fields(models):
    first, second = models["kurtosis"], models["residual"]
    assert second.fixed == first.active > 0
    assert (second.basis[: second.fixed] == first.basis[: first.active]).all()


@pytest.mark.parametrize("seed", range(4))
def test_the_biconvergent_template_rewards_heavy_tails_from_any_start(patches, seed):
    code = learn(patches, images=3000, method="biconvergent", seed=seed).code
    assert code[1] < 0 < code[11]
    # The paper's template (figure 10) is above 6 at both ends, and 1 at the centre. An unconverged one is lopsided.
    left, centre, right = legendre_template(code, np.array([-1.0, 0.0, 1.0]))
    assert min(left, right) > 2
    assert centre > 0
    assert code @ PAPER_CODE > 0.8


def test_an_array_is_tested_on_images_that_training_left_alone():
    noise = np.random.default_rng(0).standard_normal((320, 20, 20))
    model = learn(ImageArray(noise), method="eigen")
    fresh = assess(model, ImageArray(noise))
    assert fresh.images == 40
    assert fresh.tests["chi-square"].rejection_rate < 0.25
    assert assess(Model.of_basis(model.basis), ImageArray(noise)).tests["chi-square"].rejection_rate > 0.7
    with pytest.raises(RngsdpError, match="only 40 images"):
        assess(model, ImageArray(noise), images=41)


@pytest.mark.parametrize(
    ("function", "keyword", "value"),
    [
        (learn, "q", 0),
        (learn, "images", 1),
        (learn, "seed", -1),
        (learn, "residual_of", IDENTITY),
        (partial(assess, IDENTITY), "alpha", 2),
        (partial(assess, IDENTITY), "bins", 1),
        (partial(assess, IDENTITY), "images", 0),
        (measure_redundancy, "layers", 0),
        (measure_redundancy, "patches", 1),
    ],
)
def test_an_error_names_the_keyword(function, keyword, value):
    with pytest.raises(RngsdpError, match=f"`{keyword}`"):
        function(WalshMixtures(4), **{keyword: value})


def test_the_same_seed_gives_the_same_model(models, patches):
    assert (learn(patches, images=6000).basis == models["kurtosis"].basis).all()


@pytest.mark.parametrize("variant", ["residual", "biconvergent"])
def test_a_saved_model_tests_alike(models, patches, tmp_path, variant):
    save_model(models[variant], tmp_path / "model")
    before, after = (assess(model, patches, images=500) for model in (models[variant], load_model(tmp_path / "model")))
    assert before.tests.keys() == after.tests.keys()
    for name, rate in before.tests.items():
        assert after.tests[name].mean_p == pytest.approx(rate.mean_p, abs=1e-3)


def test_a_model_of_version_1_opens():
    model = load_model(Path(__file__).with_name("model-version-1.npz"))
    tests = assess(model, WalshMixtures(4), images=2000).tests
    assert tests.keys() == {"chi-square", "legendre", "per-field"}
    assert max(rate.rejection_rate for rate in tests.values()) > 0.1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rngsdp_model": 2}, "version 2"),
        ({"basis": np.ones((4, 4))}, "not orthonormal"),
        ({"templates": np.ones(3)}, "does not fit"),
        ({"fixed": 16}, "no field to test"),
        ({"origin": np.array([{}])}, "neither a whole model"),
    ],
)
def test_a_damaged_model_is_named(tmp_path, change, message):
    with np.load(Path(__file__).with_name("model-version-1.npz")) as arrays:
        np.savez(tmp_path / "bad.npz", **(dict(arrays) | change))
    with pytest.raises(RngsdpError, match=f"bad.npz.*{message}"):
        load_model(tmp_path / "bad.npz")
