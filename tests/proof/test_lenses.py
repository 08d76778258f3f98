import json
import random

import numpy as np
import pytest
from planted import block_of, noise
from scipy import stats

from rngsdp.errors import RngsdpError
from rngsdp.learners.training import trained_table
from rngsdp.proof.block import Layout
from rngsdp.proof.lenses.lens import Lens, parity_lens
from rngsdp.proof.lenses.mixes import Sum, Xor
from rngsdp.proof.lenses.readouts import Field, Parity, Range, Residue, Weight
from rngsdp.proof.lenses.views import View
from rngsdp.proof.witnesses.images import image_p_values
from rngsdp.proof.witnesses.saved import load_witness, save_witness

MIXES = {
    "xor": lambda draw: Xor(((0, 0, 255), *((draw(3), draw(8), draw(256)) for _ in range(draw(4))))),
    "sum": lambda draw: Sum(tuple((draw(3), draw(511) - 255) for _ in range(1 + draw(3))), draw(3)),
}
READOUTS = {
    "parity": lambda draw: Parity(draw(256)),
    "weight": lambda draw: Weight(draw(256)),
    "residue": lambda draw: Residue([3, 7, 255][draw(3)]),
    "field": lambda draw: Field(draw(8), 1 + draw(4)),
    "range": lambda draw: Range(draw(6), 3, draw(8), 1 + draw(7)),
}


@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("readout", READOUTS)
def test_whatever_the_past_a_lens_that_can_be_built_has_exactly_its_null(mix, readout):
    draw, checked = random.Random(0).randrange, 0
    for _ in range(600):
        try:
            lens = Lens(View(1), MIXES[mix](draw), READOUTS[readout](draw), period=3, phase=2)
        except ValueError:
            continue
        past = draw(256), draw(256)
        counts = lens.counts(block_of(np.uint8([[*past, newest] for newest in range(256)]).ravel()))
        assert np.array_equal(counts[0], 256 * lens.null)
        checked += 1
    assert checked >= 30


@pytest.mark.parametrize(
    ("mix", "readout"),
    [
        (Sum(((0, 4), (1, 1))), Field(1, 4)),
        (Sum(((1, 1), (2, 1))), Field(4, 4)),
        (Xor(((0, 0, 255), (0, 1, 255))), Weight(255)),
        (Xor(((0, 0, 255), (-1, 0, 255))), Parity(1)),
    ],
)
def test_a_lens_that_the_past_could_steer_is_refused(mix, readout):
    with pytest.raises(ValueError, match=r"past decides|looks ahead"):
        Lens(View(1), mix, readout)


@pytest.mark.parametrize("view", [View(2), View(4, 1), View(8, 5, swapped=True)])
def test_responses_are_those_of_the_wholly_fresh_words(view):
    data = noise(1000, np.uint8)
    starts = range(view.offset, len(data) - view.width + 1, view.width)
    words = [int.from_bytes(data[at : at + view.width].tobytes(), "big" if view.swapped else "little") for at in starts]
    lens = Lens(view, Sum(((0, 3), (2, -5))), Field(view.bits - 2, 2), period=3, phase=1)
    fresh = [t for t, at in enumerate(starts) if at >= 128 and t % 3 == 1]
    expected = [(3 * words[t] - 5 * words[t - 2]) % 2**view.bits >> view.bits - 2 for t in fresh]
    assert lens.counts(block_of(data, start=128))[0].tolist() == np.bincount(expected).tolist()


def test_image_p_values_are_fishers():
    uniforms = np.random.default_rng(0).random((3, 32)) ** 2
    expected = [stats.combine_pvalues(image, "fisher").pvalue for image in uniforms]
    assert image_p_values(uniforms.ravel(), np.zeros(96), np.random.default_rng()) == pytest.approx(expected)


def saved_parity():
    witness = trained_table(parity_lens(View(4), {0: 1, 1: 2}), np.array([[90, 10]]))
    return json.loads(json.dumps(save_witness("parity", witness, Layout(32))))


def test_a_saved_template_cannot_be_made_to_win_on_noise():
    saved = saved_parity()
    saved["data"]["ratios"] = [[1000, 1000]]
    assert load_witness(saved, Layout())[1].score(block_of(noise(1000))) == pytest.approx(0)


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved.update(type="oracle"),
        lambda saved: saved["data"].pop("lens"),
        lambda saved: saved["data"].update(ratios=[[1, -1]]),
        lambda saved: saved["data"].update(ratios=[[1, 1, 1]]),
        lambda saved: saved["data"]["lens"]["view"].update(width=3),
        lambda saved: saved["data"]["lens"]["mix"]["xor"].update(taps=[[1, 0, 1]]),
        lambda saved: saved["data"]["lens"]["mix"]["xor"].update(taps=[[0, 0, 1.5]]),
        lambda saved: saved["data"]["lens"].update(given=[1] * 40),
    ],
)
def test_a_damaged_witness_is_refused(damage):
    saved = saved_parity()
    damage(saved)
    with pytest.raises(RngsdpError, match="damaged"):
        load_witness(saved, Layout())
