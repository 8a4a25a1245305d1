"""The tokens before a cut, which the n-grams after it reach back to."""

from wordtally.inputs.cutter import Cutter
from wordtally.inputs.frames import Frame
from wordtally.inputs.sources import Source
from wordtally.storage.files import Reader
from wordtally.tokens.mappers import Mappers

Context = tuple[bytes, ...]


def context_at(
    mappers: Mappers, cutter: Cutter, source: Source, reader: Reader, end: int, first: Context = ()
) -> Context:
    """Look back from the offset `end`. `first` is the context of the reader's own start."""
    found: list[bytes] = []
    step = 64 * mappers.reach
    while end and not mappers.context(found)[1]:
        begin = max(0, end - step)
        parts = cutter.of_range(source, reader, begin, end)
        found = [t for p in parts for t in mappers.places(p.data, p.start, p.end)] + found
        found = list(mappers.context(found)[0])
        end, step = begin, min(2 * step, 1 << 18)
    return mappers.context([*first, *found])[0]


def context_after(mappers: Mappers, cutter: Cutter, frame: Frame) -> Context:
    size = frame.end - frame.start
    text = Reader(memoryview(frame.data)[frame.start : frame.end])
    return context_at(mappers, cutter, frame.source._replace(size=size), text, size, frame.context)
