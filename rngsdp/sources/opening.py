"""From what the user asked for to a Source."""

import numpy as np

from rngsdp.sources.base import Source, SourceInfo
from rngsdp.sources.bytestream import from_chunks, from_file, open_path
from rngsdp.sources.catalogue import find_generator
from rngsdp.sources.spec import SourceSpec, container
from rngsdp.sources.words import Words, WordSource


def _ready(words):
    return words
    yield


def open_source(spec: SourceSpec) -> Source:
    if spec.gen:
        entry = find_generator(spec.gen)
        made = entry.start(spec.first_seed)
        if hasattr(made, "random_raw"):
            draw = lambda n: made.random_raw(n).astype(f"u{entry.word // 8}")
        else:
            draw = made.randbytes if hasattr(made, "randbytes") else made
        info = SourceInfo(spec.gen, "", seed=spec.first_seed, arguments=spec.arguments(spec.first_seed))
        chunks = (draw(1 << 15) for _ in iter(int, 1))
        return WordSource(info, _ready(Words(from_chunks(chunks), "words", entry.word, spec.bits or entry.bits)))
    if spec.path is None:
        data = np.frombuffer(spec.target, np.uint8)
        words = Words(from_chunks([data]), "raw bytes", spec.word, spec.bits, data.size)
        return WordSource(SourceInfo("bytes", "", finite=True), _ready(words))
    file = open_path(spec.path)
    stream = from_file(file)
    info = SourceInfo(spec.path, "", finite=stream.finite, arguments=spec.arguments())
    word = spec.word or (container(spec.bits) if spec.bits else None)
    return WordSource(info, _ready(Words(stream.readinto, "raw bytes", word, spec.bits, stream.size)), file.close)
