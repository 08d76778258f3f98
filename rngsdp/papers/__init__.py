"""Both papers from Python: populations, the structure detection procedure, and redundancy reduction."""

from rngsdp.papers.populations.arrays import ImageArray
from rngsdp.papers.populations.base import Population, Shuffled
from rngsdp.papers.populations.bits import BitImages
from rngsdp.papers.populations.photographs import Photographs
from rngsdp.papers.populations.walsh import WalshMixtures
from rngsdp.papers.procedure.assessment import Assessment, assess
from rngsdp.papers.procedure.model import Model
from rngsdp.papers.procedure.modelfile import load_model, save_model
from rngsdp.papers.procedure.training import learn
from rngsdp.papers.redundancy.reduction import Redundancy, measure_redundancy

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
