"""Both papers from Python: populations, the structure detection procedure, and redundancy reduction."""

from rngsdp.populations.arrays import ImageArray
from rngsdp.populations.base import Population, Shuffled
from rngsdp.populations.bits import BitImages
from rngsdp.populations.photographs import Photographs
from rngsdp.populations.walsh import WalshMixtures
from rngsdp.redundancy.reduction import Redundancy, measure_redundancy
from rngsdp.sdp.assessment import Assessment, assess
from rngsdp.sdp.model import Model
from rngsdp.sdp.modelfile import load_model, save_model
from rngsdp.sdp.training import learn

__all__ = [
    "Assessment",
    "BitImages",
    "ImageArray",
    "Model",
    "Photographs",
    "Population",
    "Redundancy",
    "Shuffled",
    "WalshMixtures",
    "assess",
    "learn",
    "load_model",
    "measure_redundancy",
    "save_model",
]
