"""Dividing --memory among the driver and the workers."""

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import ResourceError
from wordtally.options import Options
from wordtally.system import machine

MB = 1 << 20
LEAST_PROMISED = 128 * MB  # a smaller budget shrinks the tables, but Python alone may exceed it
DRIVER = 26 * MB  # the interpreter, and blocks on their way to workers or to the output
WORKER = 20 * MB  # the interpreter, the mapped text, and batches in flight
LEAST_SHARE = 56 * MB  # enough for the longest token
MOST_ROOM = 32 << 30  # keeps a table's rows countable in 32 bits
ARROW_WRITER, REMOTE = 88 * MB, 88 * MB
WEB = 24 * MB  # what reading over HTTP loads
COMPRESSOR = 16 * MB


class Needs(NamedTuple):
    """Memory that a job takes besides its tables."""

    driver: int = 0
    worker: int = 0
    window: int = 0  # of a decompressor
    records: bool = False  # whole records or row groups are held while they are parsed


class Budget(NamedTuple):
    workers: int
    room: int  # in each worker, for tables, sorts and merges
    spare: int  # in each worker, for reading
    share: int  # the two together, as far as the budget is a promise


def requested_workers(options: Options) -> int:
    return options.jobs or machine.cores()


def divide(workers: int, share: int, needs: Needs, usable: int = MOST_ROOM) -> Budget:
    """Divide a worker's share between reading and counting."""
    spare = share // 2 if needs.records else share // 4 if needs.window else 0
    return Budget(workers, min(share - spare, usable), max(spare, needs.window), share)


def local_budget(options: Options, needs: Needs) -> Budget:
    memory = options.memory or max(machine.available_memory() // 2, LEAST_PROMISED)
    free = max(memory, LEAST_PROMISED) - DRIVER - needs.driver
    each = WORKER + needs.worker + needs.window
    least = LEAST_SHARE // 4
    if free < each + least:
        wanted = -(-(DRIVER + needs.driver + each + least) // (32 * MB)) * 32
        raise ResourceError(
            f"{memory // MB}M of memory cannot hold what reading and writing these files takes;"
            f" use --memory {wanted}M or more"
        )
    # With several workers the driver may decompress too. It has three descriptors for each.
    workers = min(
        requested_workers(options),
        (free - needs.window) // (each + LEAST_SHARE),
        (machine.open_file_limit() // 2 - 16) // 3,
    )
    workers = max(workers, 1)
    share = (free - (needs.window if workers > 1 else 0)) // workers - each
    return divide(workers, share, needs, MOST_ROOM if memory >= LEAST_PROMISED else memory // 4)


def cluster_budget(options: Options, needs: Needs, slots: int, slot_memory: int | None) -> Budget:
    """--memory, if given, is for all the tasks together, and may lower the workers' own limits."""
    limits = [options.memory // slots] if options.memory else []
    if slot_memory is not None:
        limits.append(slot_memory - needs.worker - needs.window)
        if limits[-1] < 8 * MB:
            raise ResourceError(
                f"each thread of a Dask worker needs {(8 * MB - limits[-1]) * 2 // MB} MB more"
                " memory; raise its --memory-limit, or lower its --nthreads"
            )
    share = min(limits, default=1 << 30)
    return divide(slots, max(share, LEAST_SHARE), needs, min(share, MOST_ROOM))
