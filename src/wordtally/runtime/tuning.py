"""Settings for a process that is wholly ours: the command, or a worker. Never for a caller's."""

import gc
import os

from wordtally._native.core.system import reuse_freed_memory
from wordtally.system.console import use_utf8


def tune_process() -> None:
    gc.set_threshold(50_000)
    reuse_freed_memory()
    use_utf8()
    # Importing NumPy, as pyarrow does, would start threads that spin on the workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own keeps what it frees
