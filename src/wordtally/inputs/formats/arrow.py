"""Arrow's own files and streams, as Feather and Hugging Face datasets use them, by batch."""

from typing import Any, BinaryIO

from wordtally.inputs.formats.library import ColumnarFormat
from wordtally.inputs.formats.limits import Limits


class Arrow(ColumnarFormat):
    title = "Arrow"

    def reader(self, file: BinaryIO, limits: Limits) -> Any:
        from wordtally.inputs.columnar.messages import Messages

        return Messages(file, limits)


FORMAT = Arrow
