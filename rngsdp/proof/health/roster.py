"""Which witnesses watch the words for local faults."""

from rngsdp.proof.health.base import HealthWitness
from rngsdp.proof.health.bursts import BurstWitness, ProportionWitness
from rngsdp.proof.health.copies import CopyWitness


def health_witnesses(sample_bits: int) -> list[HealthWitness]:
    return [CopyWitness(), BurstWitness(), ProportionWitness(sample_bits if sample_bits in (2, 4) else 8)]
