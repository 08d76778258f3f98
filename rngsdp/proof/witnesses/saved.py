"""Witnesses as plain JSON data."""

from typing import Any

from rngsdp.detectors import DETECTORS
from rngsdp.errors import RngsdpError
from rngsdp.expectations.symbols import Alphabet
from rngsdp.proof.block import Layout
from rngsdp.proof.health.bursts import BurstWitness, ProportionWitness
from rngsdp.proof.health.copies import CopyWitness
from rngsdp.proof.health.lanes import LaneWitness
from rngsdp.proof.sharing import SHARED_TYPE, SharedWitness
from rngsdp.proof.witnesses.base import Witness
from rngsdp.proof.witnesses.birthday import BirthdayWitness
from rngsdp.proof.witnesses.census import CensusWitness
from rngsdp.proof.witnesses.echo import EchoWitness
from rngsdp.proof.witnesses.line import LineWitness
from rngsdp.proof.witnesses.sdp import SdpWitness
from rngsdp.proof.witnesses.spacing import SpacingWitness
from rngsdp.proof.witnesses.table import TableWitness

WITNESS_TYPES: dict[str, type[Witness]] = {
    "sdp": SdpWitness,
    "table": TableWitness,
    "census": CensusWitness,
    "echo": EchoWitness,
    "birthday": BirthdayWitness,
    "line": LineWitness,
    "spacing": SpacingWitness,
    "copy": CopyWitness,
    "lane": LaneWitness,
    "burst": BurstWitness,
    "proportion": ProportionWitness,
}
"""The names are stored in users' files: they never change."""


def save_witness(detector: str, witness: Witness, layout: Layout) -> dict[str, Any]:
    kinds = WITNESS_TYPES | {SHARED_TYPE: SharedWitness}
    name = next(name for name, kind in kinds.items() if type(witness) is kind)
    return {"detector": detector, "type": name, "word": layout.word, "filler": layout.filler, "data": witness.to_data()}


def load_witness(saved: dict[str, Any], layout: Layout, alphabet: Alphabet | None = None) -> tuple[str, Witness]:
    """The detector's name and the witness, which must have been learned on words of the same bit width."""
    try:
        if saved["type"] == SHARED_TYPE:
            return "repeat", SharedWitness(saved["data"], alphabet, layout)
        if saved["detector"] not in DETECTORS or saved["type"] not in WITNESS_TYPES:
            raise ValueError(f"unknown type {saved['type']!r} of detector {saved['detector']!r}")
        learned_on = Layout(saved["word"], saved["filler"])
        if learned_on.filler != layout.filler or (layout.filler and learned_on.word != layout.word):
            raise RngsdpError(
                f"the witness was learned on {_width(learned_on)}, but this source gives {_width(layout)}"
            )
        return saved["detector"], WITNESS_TYPES[saved["type"]].from_data(saved["data"])
    except (KeyError, IndexError, TypeError, ValueError, OverflowError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise RngsdpError(f"the witness is damaged: {cause}") from error


def _width(layout: Layout) -> str:
    return f"{layout.word - layout.filler}-bit values" if layout.word else "raw bytes"
