from collections.abc import Callable
from typing import Any, final

from wordtally._native.map.mapper import Mapper
from wordtally._native.map.stream import TokenStream
from wordtally._native.tokenize.refine import Refiner

class Exited(Exception): ...

@final
class FunctionMapper(Mapper):
    def __init__(
        self,
        refiner: Refiner,
        stream: TokenStream,
        function: Callable[[str], Any],
        *,
        pairs: bool,
        keep_blank: bool,
        whole: bool = False,
    ) -> None: ...
