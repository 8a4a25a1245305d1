"""What every format does: cut a source into frames, and parse a frame into documents."""

from collections.abc import Callable, Iterable, Iterator

from wordtally._native.core.tuples import NamedTuple
from wordtally._native.tokenize.scanner import Scanner
from wordtally.errors import InputError, ResourceError
from wordtally.inputs.frames import Documents, Frame, Piece, Reading
from wordtally.inputs.notes import Notes
from wordtally.inputs.sources import Source


class Setting(NamedTuple):
    """What the formats of one process share."""

    reading: Reading
    notes: Notes
    advance: Callable[[int], object]  # is told of stored bytes as they are read
    scanner: Scanner  # finds where the tokenizer allows text to be cut
    may_map: bool = False  # the process can be lost, as it is if a mapped file shrinks


class Format:
    """`frames` may run in the driver and `parse` in a worker, so a frame must be picklable.

    The driver imports every format of its job: import a heavy library where it is used.
    """

    shares_frames = True  # the frames of one large source are worth handing to other processes

    def __init__(self, setting: Setting) -> None:
        self.setting, self.reading, self.options = setting, setting.reading, setting.reading.options
        self.notes, self.advance = setting.notes, setting.advance

    def is_divisible(self, source: Source) -> bool:
        """Whether `frames` can take any range of this source, and not only all of it."""
        return False

    def frames(self, piece: Piece) -> Iterable[Frame]:
        """The frames that a piece owns. Its bytes are reported to `advance`."""
        raise NotImplementedError

    def parse(self, frame: Frame) -> Iterator[Documents]:
        raise NotImplementedError

    def hold(self, size: int, source: Source, what: str) -> None:
        """Refuse something that would take more memory than there is for reading."""
        if size > self.reading.spare:
            raise ResourceError(
                f"{source.label}: {what} takes about {size >> 20} MiB to read;"
                f" use -j 1 --memory {(2 * size >> 20) + 192}M, or more"
            )

    def invalid(self, frame: Frame) -> InputError:
        """The error for a frame whose text a mapper found not to be UTF-8."""
        return InputError(
            f"{frame.source.label or 'the texts'}: invalid UTF-8 in record {frame.offset + 1} or"
            " soon after; use --errors replace"
        )
