"""The detectors: the named groups of learners and witnesses that reports and settings speak of."""

from typing import NamedTuple


class Detector(NamedTuple):
    summary: str
    awaited_images: int = 0
    """A failing audit reads on until this detector's rejection rate rests on this many bit-images."""


DETECTORS = {
    "sdp": Detector("rotations of Gaussian-replaced bit-images", awaited_images=100),
    "frequency": Detector("biased bits, bytes and 16-bit values"),
    "lattice": Detector("linear recurrences modulo an integer, even truncated"),
    "parity": Detector("XOR relations between bits, exact or noisy"),
    "difference": Detector("uneven XOR and arithmetic differences of words"),
    "repeat": Detector("too many or too few repeated values"),
    "spectrum": Detector("periodic lines, drift and correlation at long lags"),
}
