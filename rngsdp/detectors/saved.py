"""Witnesses as plain JSON data."""

import pkgutil
from typing import Any

from rngsdp.detectors import DETECTORS
from rngsdp.detectors.base import Witness
from rngsdp.detectors.block import Layout
from rngsdp.errors import RngsdpError

WITNESS_TYPES = {
    "sdp": "rngsdp.detectors.sdp:SdpWitness",
    "table": "rngsdp.detectors.witnesses.table:TableWitness",
    "census": "rngsdp.detectors.witnesses.census:CensusWitness",
    "echo": "rngsdp.detectors.witnesses.echo:EchoWitness",
    "birthday": "rngsdp.detectors.witnesses.birthday:BirthdayWitness",
    "line": "rngsdp.detectors.witnesses.line:LineWitness",
}
"""The names are stored in users' files: they never change."""


def save_witness(detector: str, witness: Witness, layout: Layout) -> dict[str, Any]:
    location = f"{type(witness).__module__}:{type(witness).__name__}"
    name = next(name for name, place in WITNESS_TYPES.items() if place == location)
    return {"detector": detector, "type": name, "word": layout.word, "filler": layout.filler, "data": witness.to_data()}


def load_witness(saved: dict[str, Any], layout: Layout) -> tuple[str, Witness]:
    """The detector's name and the witness, which must have been learned on words of the same bit width."""
    try:
        if saved["detector"] not in DETECTORS or saved["type"] not in WITNESS_TYPES:
            raise ValueError(f"unknown type {saved['type']!r} of detector {saved['detector']!r}")
        learned_on = Layout(saved["word"], saved["filler"])
        if learned_on.filler != layout.filler or (layout.filler and learned_on.word != layout.word):
            raise RngsdpError(
                f"the witness was learned on {_width(learned_on)}, but this source gives {_width(layout)}"
            )
        return saved["detector"], pkgutil.resolve_name(WITNESS_TYPES[saved["type"]]).from_data(saved["data"])
    except (KeyError, IndexError, TypeError, ValueError, OverflowError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise RngsdpError(f"the witness is damaged: {cause}") from error


def _width(layout: Layout) -> str:
    return f"{layout.word - layout.filler}-bit values" if layout.word else "raw bytes"
