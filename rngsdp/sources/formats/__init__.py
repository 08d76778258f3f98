"""The input formats. This table imports none of their decoders."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    summary: str
    decoder: str
    """`module:function` in this package. It takes a ByteStream and a Decoding, and returns Waiting[Values]."""
    text: bool = False
    """Its decoder is given UTF-8 with plain newlines, however the file was saved."""
    signature: bytes | None = None
    """A regular expression that only the start of this format holds."""


FORMATS = {
    "raw": Format("binary words; also NIST STS packed bits and SP 800-90B samples", "raw:decode"),
    "float32": Format("binary 32-bit floats", "arrays:decode_bare"),
    "float64": Format("binary 64-bit floats", "arrays:decode_bare"),
    "npy": Format("a numpy array of integers, floats or booleans", "arrays:decode_npy", signature=rb"\A\x93NUMPY"),
    "bits": Format("the characters 0 and 1, as NIST STS reads them", "table:decode", text=True),
    "hex": Format("hexadecimal bytes or words", "table:decode", text=True),
    "digits": Format("decimal digits, each one a value", "table:decode", text=True),
    "int": Format("decimal or 0x integers, signed too", "table:decode", text=True),
    "float": Format("floats, printed to any precision", "table:decode", text=True),
    "csv": Format("CSV or TSV that holds any of the text formats above; see --column", "table:decode", text=True),
    "strings": Format("tokens, UUIDs or names; see --expect", "strings:decode", text=True),
    "base64": Format(
        "one long run of base64",
        "base64:decode",
        text=True,
        signature=rb"\A(?=.*[G-Z])(?=.*[g-z])(?=(?s:.*)[+/])(([\w+/]{76}\n){4}|([\w+/]{64}\n){4}|[\w+/]{1025})(?=[^_]*\Z)",
    ),
    "hexdump": Format(
        "the output of xxd or hexdump -C", "hexdump:decode", text=True, signature=rb"(?m)^0{7,16}(: \w\w|  \w\w \w\w )"
    ),
    "dieharder": Format(
        "dieharder's text files, of any type", "dieharder:decode", text=True, signature=rb"(?m)^\s{0,9}numbit:"
    ),
}
