from collections.abc import Callable
from typing import Any, final

from wordtally._native.mapper import Mapper
from wordtally._native.refine import Refiner
from wordtally._native.stream import TokenStream

@final
class LineMapper(Mapper):
    def __init__(
        self,
        refiner: Refiner,
        stream: TokenStream,
        function: Callable[[str], Any],
        *,
        pairs: bool,
        keep_blank: bool,
    ) -> None: ...
