from typing import final

from wordtally._native.mapper import ChunkMapper

@final
class OrderedMapper(ChunkMapper): ...
