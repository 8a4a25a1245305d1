from typing import final

from wordtally._native.map.mapper import ChunkMapper

@final
class OrderedMapper(ChunkMapper): ...
