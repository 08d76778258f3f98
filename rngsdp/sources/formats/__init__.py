"""The input formats. This table imports none of their readers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    summary: str
    reader: str
    """`module:function` in this package. It takes a ByteStream and a SourceSpec, and returns Waiting[Words]."""


FORMATS = {
    "raw": Format("binary words; also NIST STS packed bits and SP 800-90B samples", "raw:read"),
    "float32": Format("binary 32-bit floats in [0, 1)", "arrays:read_floats"),
    "float64": Format("binary 64-bit floats in [0, 1)", "arrays:read_floats"),
    "npy": Format("a numpy array of integers, floats or booleans", "arrays:read_npy"),
    "bits": Format("the characters 0 and 1, as NIST STS reads them", "table:read"),
    "hex": Format("hexadecimal bytes or words", "table:read"),
    "digits": Format("decimal digits, each one a value", "table:read"),
    "int": Format("decimal or 0x integers, signed too", "table:read"),
    "float": Format("floats in [0, 1), printed to any precision", "table:read"),
    "csv": Format("CSV or TSV that holds any of the text formats above; see --column", "table:read"),
    "hexdump": Format("the output of xxd or hexdump -C", "hexdump:read"),
    "dieharder": Format("dieharder's text files, of any type", "dieharder:read"),
}
