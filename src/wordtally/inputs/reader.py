"""Reading any source, through the format that it is in."""

from collections.abc import Iterable
from importlib import import_module

from wordtally.inputs.choice import format_of
from wordtally.inputs.formats.base import Format, Setting
from wordtally.inputs.frames import Frame, Piece
from wordtally.inputs.sources import Source


class Formats:
    """The formats of one process. Each is imported and made when it is first needed."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.options = setting, setting.reading.options
        self.made: dict[str, Format] = {}

    def of(self, source: Source) -> Format:
        if (name := format_of(source, self.options)) not in self.made:
            module = import_module(f"wordtally.inputs.formats.{name}")
            self.made[name] = module.FORMAT(self.setting)
        return self.made[name]

    def whole(self, source: Source) -> Iterable[Frame]:
        """The frames of all of a source."""
        return self.of(source).frames(Piece(source, 0, source.size or 0))
