"""The table of detectors. Reading it imports none of them."""

from typing import NamedTuple


class Entry(NamedTuple):
    location: str
    summary: str


DETECTORS = {
    "sdp": Entry("rngsdp.detectors.sdp:Sdp", "rotations of Gaussian-replaced bit-images"),
    "frequency": Entry("rngsdp.detectors.frequency:Frequency", "biased bits, bytes and 16-bit values"),
    "lattice": Entry("rngsdp.detectors.lattice:Lattice", "linear recurrences modulo an integer, even truncated"),
    "parity": Entry("rngsdp.detectors.parity:Parity", "XOR relations between bits, exact or noisy"),
    "difference": Entry("rngsdp.detectors.difference:Difference", "uneven XOR and arithmetic differences of words"),
    "repeat": Entry("rngsdp.detectors.repeat:Repeat", "too many or too few repeated values"),
    "spectrum": Entry("rngsdp.detectors.spectrum:Spectrum", "periodic lines, drift and correlation at long lags"),
}
