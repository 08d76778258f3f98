"""The Python function behind `rngsdp.entropy`."""

from typing import Unpack

from rngsdp.assessing.figures import assess
from rngsdp.assessing.options import EntropyOptions, EntropySettings
from rngsdp.assessing.samples import read_capture
from rngsdp.estimating.result import EntropyResult
from rngsdp.keywords import named_keywords
from rngsdp.options import SourceOptions
from rngsdp.running.config import read_options
from rngsdp.sources.spec import SourceSpec


@named_keywords
def entropy(source: object = None, /, **options: Unpack[EntropyOptions]) -> EntropyResult:
    """Estimate a source's min-entropy as NIST SP 800-90B does, and prove an upper bound on it.

    `source` is anything that `audit` takes, and each of its words is one sample. No test proves a lower bound.
    Raises RngsdpError for a bad option or unreadable input.
    """
    assessment = EntropySettings.from_options(options)
    return assess(read_capture(SourceSpec(source, **read_options(options, SourceOptions)), assessment), assessment)
