"""The tokens before a cut, which the n-grams after it reach back to."""

from wordtally.inputs.blocks import Block
from wordtally.inputs.cutter import Cutter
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
        parts = cutter.range_blocks(source, reader, begin, end)
        found = [t for p in parts for t in mappers.tokens(p.data, p.start, p.end)] + found
        found = list(mappers.context(found)[0])
        end, step = begin, min(2 * step, 1 << 18)
    return mappers.context([*first, *found])[0]


def context_after(mappers: Mappers, cutter: Cutter, block: Block) -> Context:
    size = block.end - block.start
    text = Reader(memoryview(block.data)[block.start : block.end])
    return context_at(mappers, cutter, block.source._replace(size=size), text, size, block.context)
