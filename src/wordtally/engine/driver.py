"""The driver: it owns a job's scratch space and its runtime, and runs the stages of reducers."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from wordtally.batches import Batches
from wordtally.engine.budget import Budget, Needs, cluster_budget, local_budget
from wordtally.engine.progress import Meter
from wordtally.engine.reducetask import Reduced, ReduceTask, Stage, cut_points
from wordtally.errors import FunctionError, InputError, ResourceError, UsageError
from wordtally.options import Options
from wordtally.outputs.forms import AsRuns, Form, outlet_for
from wordtally.runtime.base import Runtime
from wordtally.runtime.local import LocalRuntime
from wordtally.storage.blobs import BlobWriter, Store
from wordtally.storage.files import REMOTE_WINDOW, Unreadable
from wordtally.storage.parts import Part, read_part
from wordtally.storage.remote import is_url
from wordtally.storage.runs import DamagedScratch, Run, read_run
from wordtally.storage.scratch import Scratch
from wordtally.system import machine
from wordtally.system.signals import cleanup_before_termination

if TYPE_CHECKING:
    from wordtally.engine.journal import Journal

SMALL_REDUCE = 2 << 20  # a stage with fewer bytes of runs is quicker in the driver than in workers
COLD_START = 6  # and so is one this many times larger, if the workers would have to be started
RANGE_BYTES = 1 << 20
RANGES_PER_WORKER = 8
MAX_FAN_IN = 512

Present = Callable[[Batches], Batches]


def _write_out(present: Present, form: Form, batches: Batches, store: Store) -> Any:
    with BlobWriter(store) as blob:
        outlet = outlet_for(blob, form)
        for batch in present(batches):
            outlet.add(batch)
        return outlet.finish()


class Driver:
    def __init__(
        self, options: Options, scratch: Scratch, runtime: Runtime, budget: Budget
    ) -> None:
        self.options, self.scratch, self.runtime, self.budget = options, scratch, runtime, budget
        self.meter, self.kernel = Meter(options.progress), machine.kernel()
        self.journal: Journal | None = None
        self.started = time.monotonic()
        self.counters: Counter[str] = Counter()
        self.warnings: list[str] = []  # said even when all else is quiet
        self.ruled_out = 0  # n-grams that are in no run, as each is known to occur only once

    def _fan_in(self, runs: Sequence[Run]) -> int:
        """Return how many runs one merge can take. Each holds two blocks, and one decoded."""
        each = max(2 * run.largest + min(run.rows, 4096) * 64 for run in runs)
        each += 2 * REMOTE_WINDOW if any(is_url(run.blob.location) for run in runs) else 0
        files = machine.open_file_limit() // 2 - 8  # the other half is for the workers' pipes
        files //= 1 if self.options.scheduler is None else 8  # threads share a worker's limit
        return max(2, min(self.budget.room // 2 // each, files, MAX_FAN_IN))

    def _narrowed(self, runs: list[Run], width: int, keep: bool) -> list[Run]:
        """Merge the smallest runs, in passes, until one merge can take them all."""
        while runs and len(runs) > (fan_in := self._fan_in(runs)):
            runs = sorted(runs, key=lambda run: run.size)
            tasks: list[ReduceTask] = []
            while len(runs) > 1 and (excess := len(runs) + len(tasks) - fan_in) > 0:
                size = min(fan_in, max(excess + 1, 2))
                tasks.append(ReduceTask(runs[:size], None, None, Stage(width=width)))
                runs = runs[size:]
            merged = [run for task in tasks for run in task.runs]
            for result in self._run(tasks, merged):
                self.counters["spilled_records"] += sum(run.rows for run in result)
                runs += result
            self.counters["merge_passes"] += 1
            self.discard([] if keep else merged)
        return runs

    def is_small(self, size: int) -> bool:
        """Whether the work of merging so many bytes is best done in the driver."""
        return size < SMALL_REDUCE * (1 if self.runtime.has_workers() else COLD_START)

    def _run(self, tasks: list[ReduceTask], runs: list[Run]) -> Iterator[Any]:
        """Yield the tasks' results. The counts that they saw must be the counts in the runs."""
        size, rows, total = sum(run.size for run in runs), 0, 0
        self.meter.start("reduce", size)
        small = self.is_small(size * tasks[0].stage.slowness)
        for reduced in self._results(tasks, small):
            rows, total = rows + reduced.rows, total + reduced.total
            yield reduced.result
            self.meter.advance(size // len(tasks))
        self._conclude(tasks[0].stage, runs, rows, total)

    def _conclude(self, stage: Stage, runs: list[Run], rows: int, total: int) -> None:
        self.meter.finish()
        if stage.census is not None:
            self.counters["distinct"] = rows + self.ruled_out
        if total != (expected := sum(run.total for run in runs)):
            named = [run.name for run in runs if run.name]
            message = f"{expected:,} tokens were counted, but {total:,} were reduced"
            if named:
                raise InputError(f"{' or '.join(named[:3])} is damaged: {message}")
            raise DamagedScratch(f"{message}; the scratch files are damaged")

    def _results(self, tasks: list[ReduceTask], small: bool) -> Iterator[Reduced]:
        if self.journal is None:
            yield from self.runtime.run([task.reduce for task in tasks], small)
            return
        from wordtally.engine.journal import digest

        saved = self.journal.records
        keys = [digest(task.stage.name, task.runs, task.low, task.high) for task in tasks]
        todo = [task.reduce for task, key in zip(tasks, keys, strict=True) if key not in saved]
        results = self.runtime.run(todo, small)
        for key in keys:
            if key not in saved:
                self.journal.add(key, next(results))
            yield saved[key]

    def reduce(self, runs: list[Run], stage: Stage, keep: bool = False) -> Iterator[Any]:
        """Yield the stage's result for each range of keys, in order. Unless kept, the runs go."""
        runs = runs if stage.side_by_side else [run for run in runs if run.rows]
        if not runs:
            self._conclude(stage, runs, 0, 0)
            return
        runs = runs if stage.side_by_side else self._narrowed(runs, stage.width, keep)
        size, workers = sum(run.size for run in runs), self.budget.workers
        # Each range seeks in each run. Wider ranges keep that in proportion to the data.
        least = RANGE_BYTES * max(1, len(runs) // 16)
        ranges = min(size * stage.slowness // least, stage.ranges or RANGES_PER_WORKER * workers)
        ranges -= ranges % workers if ranges > workers else 0
        cuts: list[bytes | None] = [*cut_points(runs, ranges, stage)] if ranges > 1 else []
        bare = [run._replace(samples=()) for run in runs]
        bounds = zip([None, *cuts], [*cuts, None], strict=True)
        yield from self._run([ReduceTask(bare, low, high, stage) for low, high in bounds], runs)
        if not keep:
            self.discard(runs)

    def rerun(self, runs: list[Run], stage: Stage, keep: bool = False) -> list[Run]:
        """Run a stage whose work gives new runs, and return those."""
        return [run for result in self.reduce(runs, stage, keep) for run in result]

    def deliver(self, runs: list[Run], stage: Stage, present: Present, form: Form) -> Iterator[Any]:
        """Run the last stage, and yield what `present` makes of the rows, in that form."""
        if form is None and len(runs) == 1 and runs[0].name and stage.ranges is None:
            # One tally needs no merging, and its batches no formatting: workers would only copy.
            seen = [0, 0]
            self.meter.start("reduce", runs[0].size)
            for batch in present(ReduceTask(runs, None, None, stage).merged(seen)):
                self.meter.advance(runs[0].size * seen[0] // max(runs[0].rows, 1) - self.meter.done)
                yield batch
            self._conclude(stage, runs, *seen)
            return
        work = partial(_write_out, present, form)
        for result in self.reduce(runs, stage._replace(work=work)):
            yield from self.read_back(result, form)

    def read_back(self, finished: Sequence[Part | Run], form: Form = None) -> Iterator[Any]:
        for stored in finished:
            pieces: Iterable[Any]
            if isinstance(stored, Part):
                pieces = read_part(stored)
            else:
                pieces = [stored] if isinstance(form, AsRuns) else read_run(stored)
            for piece in pieces:
                yield piece
                self.runtime.keep_busy()
            self.discard([stored])

    def discard(self, used: Sequence[Any]) -> None:
        if self.journal is None:
            for item in used:
                self.scratch.remove(item.blob)

    def release(self) -> None:
        """Give back the workers and the disk, unless a resumed job could still need the disk."""
        self.runtime.close()
        if self.journal is None:
            self.scratch.close()


@contextmanager
def open_driver(options: Options, needs: Needs, resume_key: str = "") -> Iterator[Driver]:
    """Yield a driver, and clean up after it. Its scratch stays if the job can be resumed."""
    scratch, keep = Scratch(options.scratch, resume_key), bool(resume_key)
    if options.scheduler is None and is_url(options.scratch or ""):
        raise UsageError("--scratch can be a URL only with --scheduler")
    if resume_key and is_url(options.scratch or ""):
        raise UsageError("--resume needs a folder as --scratch, not a URL")
    with cleanup_before_termination(), ExitStack() as stack:
        stack.callback(lambda: scratch.close(keep))
        try:
            scratch.prepare()
            runtime: Runtime
            if options.scheduler is None:
                budget = local_budget(options, needs)
                runtime = LocalRuntime(scratch, budget.workers)
                stack.callback(runtime.close)
            else:
                from wordtally.runtime.cluster import Cluster

                runtime = cluster = Cluster(options.scheduler, scratch)
                stack.callback(runtime.close)
                cluster.check_workers()
                budget = cluster_budget(options, needs, cluster.slots, cluster.slot_memory)
            driver = Driver(options, scratch, runtime, budget)
            stack.callback(driver.meter.close)
            yield driver
            keep = False
        except (DamagedScratch, InputError, UsageError) as error:
            # The same command would fail the same way, unless the fault may pass.
            keep = keep and isinstance(error, Unreadable)
            raise
        except FunctionError as error:
            from wordtally.functions import as_both

            raise as_both(error) from error.original
        except MemoryError:
            raise ResourceError("the machine ran out of memory; try a lower --memory") from None
        except OverflowError:
            raise InputError("the counts add up to more than 64 bits hold") from None
