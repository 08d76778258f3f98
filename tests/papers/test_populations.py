import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

from rngsdp.errors import RngsdpError
from rngsdp.papers import BitImages, ImageArray, Photographs, WalshMixtures
from rngsdp.papers.populations.imagefiles import find_photographs, read_grey
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec

LUMA = [0.299, 0.587, 0.114]


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def test_bit_images_are_the_papers(rng):
    x, words = 1, []
    for _ in range(62):
        x = (1103515245 * x + 12345) % 2**31
        words.append([x >> bit & 1 for bit in range(31)])
    with open_source(SourceSpec(gen="lcg", seed=1)) as source:
        assert BitImages(source).draw("train", 1, 1, rng).reshape(31, 31).tolist() == words[31:]


def test_a_walsh_mixture_has_two_components(rng):
    walsh = WalshMixtures()
    assert [(np.diff(field[:16]) != 0).sum() for field in walsh.basis[:16]] == list(range(16))
    weights = walsh.draw("train", 0, 500, rng) @ walsh.basis.T
    assert (np.sort(np.abs(weights)) == [0] * 254 + [1, 1]).all()


@pytest.mark.parametrize("shape", [(200, 300), (8, 16), (16, 8), (250, 9)])
def test_training_and_test_patches_share_no_pixel(tmp_path, rng, shape):
    Image.fromarray(np.arange(np.prod(shape), dtype=np.uint16).reshape(shape)).save(tmp_path / "numbered.png")
    training, test = (Photographs(tmp_path, 8).draw(part, 0, 2000, rng) for part in ("train", "test"))
    assert not np.intersect1d(training, test).size
    assert (training - training[:, :1] == (shape[1] * np.arange(8)[:, None] + np.arange(8)).ravel()).all()


def test_uniform_patches_are_left_out_unless_kept(tmp_path, rng):
    grey = rng.integers(256, size=(64, 128), dtype=np.uint8)
    grey[:32] = 0
    Image.fromarray(grey).save(tmp_path / "half.png")
    assert np.ptp(Photographs(tmp_path, 4).draw("train", 0, 500, rng), axis=1).min() > 0
    assert np.ptp(Photographs(tmp_path, 4, keep_uniform=True).draw("train", 0, 500, rng), axis=1).min() == 0
    continuous = Photographs(tmp_path, 4, log_intensity=True).draw("train", 0, 500, rng)
    assert np.isfinite(continuous).all()
    assert len(np.unique(continuous)) > 0.95 * continuous.size


@pytest.mark.parametrize("options", [{}, {"byteorder": ">"}, {"compression": "zlib"}, {"tile": (16, 16)}])
def test_16_bit_colour_tiff_keeps_every_bit(tmp_path, rng, options):
    colour = rng.integers(1 << 16, size=(20, 30, 3), dtype=np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", colour, photometric="rgb", **options)
    np.testing.assert_allclose(read_grey(tmp_path / "a.tif"), colour @ LUMA, atol=0.51)


def test_16_bit_colour_png_keeps_every_bit(tmp_path, rng):
    colour = rng.integers(1 << 16, size=(20, 30, 3)).astype(">u2")
    pixels = zlib.compress(b"".join(b"\0" + row.tobytes() for row in colour))
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 30, 20, 16, 2, 0, 0, 0), b"IDAT" + pixels, b"IEND"]
    framed = [struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks]
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    np.testing.assert_allclose(read_grey(tmp_path / "a.png"), colour @ LUMA, atol=0.51)


@pytest.mark.parametrize(("name", "mode"), [("a.png", "P"), ("a.png", "RGBA"), ("a.JPG", "RGB"), ("a.tiff", "I;16")])
def test_common_files_give_their_grey_levels(tmp_path, name, mode):
    grey = np.add.outer(np.arange(40), 3 * np.arange(50)).astype(np.uint8)
    Image.fromarray(grey).convert(mode).save(tmp_path / name)
    (tmp_path / "._a.png").write_text("left by a file manager")
    (tmp_path / "notes.txt").write_text("no picture")
    (found,) = find_photographs([tmp_path])
    np.testing.assert_allclose(read_grey(found), grey, atol=3)


def test_van_hateren_files_lose_their_padding(tmp_path, rng):
    image = rng.integers(6000, size=(1024, 1536)).astype(">u2")
    image.tofile(tmp_path / "imk1.imc")
    assert (read_grey(tmp_path / "imk1.imc") == image[:, 2:-2]).all()


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("gone.png", lambda path: None, "No such file"),
        ("text.png", lambda path: path.write_text("hello"), "no readable PNG"),
        ("short.iml", lambda path: path.write_bytes(b"abc"), "has 3 bytes"),
        ("tiny.png", lambda path: Image.effect_noise((20, 20), 9).save(path), "too small"),
        ("blank.png", lambda path: Image.new("RGB", (99, 99), "red").save(path), "is blank"),
        ("empty", lambda path: path.mkdir(), "no photographs"),
    ],
)
def test_a_bad_photograph_is_named(tmp_path, name, make, message):
    make(tmp_path / name)
    with pytest.raises(RngsdpError, match=f"{name}.*{message}"):
        Photographs(tmp_path / name)


def test_a_nearly_blank_photograph_is_named(tmp_path, rng):
    grey = np.zeros((300, 300), np.uint8)
    grey[0, 0] = 1
    Image.fromarray(grey).save(tmp_path / "speck.png")
    with pytest.raises(RngsdpError, match=r"speck\.png are blank"):
        Photographs(tmp_path / "speck.png").draw("train", 0, 100, rng)


@pytest.mark.parametrize(
    "images", [np.ones(50), np.ones((50, 4, 4)), np.full((50, 16), np.nan), np.eye(3), np.eye(16, dtype=complex)]
)
def test_a_bad_array_is_named(images):
    with pytest.raises(RngsdpError, match="mine"):
        ImageArray(images, "mine")
