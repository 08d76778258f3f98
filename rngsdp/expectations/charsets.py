"""The alphabets that tokens usually have, and how a user writes another."""

import re
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits, punctuation

from rngsdp.errors import RngsdpError

BASE62 = ascii_uppercase + ascii_lowercase + digits
NAMED = {
    "digits": digits,
    "hex": digits + "abcdef",
    "HEX": digits + "ABCDEF",
    "lowercase": ascii_lowercase,
    "uppercase": ascii_uppercase,
    "base32": ascii_uppercase + "234567",
    "crockford": "0123456789ABCDEFGHJKMNPQRSTVWXYZ",
    "base36": digits + ascii_lowercase,
    "BASE36": digits + ascii_uppercase,
    "letters": ascii_letters,
    "base58": "".join(sorted(set(BASE62) - set("0OIl"))),
    "base62": BASE62,
    "base64": BASE62 + "+/",
    "base64url": BASE62 + "-_",
    "printable": BASE62 + punctuation,
}
"""In the order in which an encoding numbers its characters."""
USUAL = sorted(
    ["01", digits[:8], *NAMED.values(), NAMED["base32"].lower(), NAMED["crockford"].lower(), "./" + BASE62], key=len
)
LOOKALIKES = set("0Oo1IilL")


def parse_alphabet(given: str) -> str:
    """The characters of a name in NAMED, of ranges such as `A-Z0-9`, or as they are listed."""
    if given in NAMED:
        return NAMED[given]
    ranges = re.compile(r"[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d", re.ASCII)
    characters = ranges.sub(
        lambda ends: "".join(map(chr, range(ord(ends[0][0]), ord(ends[0][2]) + 1))) or ends[0], given
    )
    if len(set(characters)) != len(characters) or len(characters) < 2:
        raise RngsdpError(f"list two or more characters, once each, or name one of {', '.join(NAMED)}; not {given!r}")
    return next((usual for usual in USUAL if set(usual) == set(characters)), characters)


def guess_alphabet(seen: set[str], count: int) -> tuple[str, str]:
    """The alphabet of `count` characters, and the characters of a usual one whose absence may be a flaw."""
    usual = next((usual for usual in USUAL if seen <= set(usual)), None)
    if usual is None:
        return "".join(sorted(seen)), ""
    missing = set(usual) - seen
    if len(seen) < 2 or len(usual) * (len(seen) / len(usual)) ** count > 1e-4:  # they may be missing by chance
        return usual, ""
    by_design = (len(missing) > 1 and missing <= LOOKALIKES) or (usual == NAMED["printable"] and seen > set(BASE62))
    return "".join(sorted(seen)), "" if by_design else "".join(sorted(missing))
