"""What the driver asks of a runtime."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from wordtally.errors import Error, FunctionError, ResourceError, reason
from wordtally.storage.blobs import Store

T = TypeVar("T")
Task = Callable[[Store], T]
Advance = Callable[[int], object]


def unexpected(error: BaseException) -> Error:
    """Return the one-line error for a failure that a task did not explain itself."""
    if isinstance(error, SystemExit):
        return FunctionError(f"your function called sys.exit({error.code!r}); raise an error there")
    failure = ResourceError(f"a worker failed with {type(error).__name__}: {reason(error)}")
    if not isinstance(error, OSError):
        place = error.__traceback__
        while place and place.tb_next:
            place = place.tb_next
        if place:
            module = place.tb_frame.f_globals.get("__name__")
            failure.args = (f"{failure} (in {module}, line {place.tb_lineno})",)
    return failure


class Mapper(Protocol):
    """Takes any number of splits. Its work counts only once it is committed."""

    def feed(self, split: Any) -> None: ...

    def commit(self) -> Any: ...


# Called with a store, a function to tell of bytes read, and whether the process may be lost.
MapperFactory = Callable[[Store, Advance, bool], Mapper]


class MapJob(Protocol):
    """Splits have a `key`, a `size`, and a `frame` if they carry their own text."""

    @property
    def size(self) -> int:
        """The bytes in all the files."""

    @property
    def new_mapper(self) -> MapperFactory: ...

    def splits(self) -> Iterator[Any]: ...

    def is_small(self, first: Sequence[Any]) -> bool:
        """Whether a job that starts with these splits (three, if it has them) needs no workers."""

    def again(self, lost: Collection[Any]) -> Iterator[Any]: ...

    def advance(self, size: int) -> None: ...

    def commit_interval(self) -> float: ...


class Runtime(Protocol):
    def map(self, job: MapJob) -> Iterator[Any]:
        """Yield commits, which together cover each split exactly once."""

    def run(self, tasks: Sequence[Task[T]], small: bool) -> Iterator[T]:
        """Yield the tasks' results in order. `small` work is not worth starting workers for."""

    def has_workers(self) -> bool: ...

    def keep_busy(self) -> None:
        """Hand out more of the running tasks, without waiting for any."""

    def close(self) -> None:
        """Stop all work."""
