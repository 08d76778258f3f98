"""Which witnesses watch the words for local faults."""

from rngsdp.proof.health.base import HealthWitness
from rngsdp.proof.health.bursts import BurstWitness, ProportionWitness
from rngsdp.proof.health.copies import CopyWitness
from rngsdp.proof.health.lanes import LaneWitness


def health_witnesses(sample_bits: int) -> list[HealthWitness]:
    """The most exact first: of those that see a fault about equally well, the first describes it."""
    packed = sample_bits if sample_bits in (2, 4) else 8
    return [CopyWitness(), LaneWitness(), BurstWitness(), ProportionWitness(packed)]
