"""The scan, on every kernel that this CPU runs, and the primitives of those that it does not."""

import ctypes
import mmap
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
import reference
from helpers import ROOT, WINDOWS, random_text
from model_reference import pre_tokens

from wordtally._native.core.kernel import choose_kernel, kernels
from wordtally.batches import python_rows
from wordtally.options import make_options
from wordtally.tokens.mappers import Mappers


@pytest.fixture(scope="module")
def guarded():
    """Pages between two that cannot be touched."""
    size = 8 * mmap.PAGESIZE
    memory = mmap.mmap(-1, size + 2 * mmap.PAGESIZE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    for page in (address, address + mmap.PAGESIZE + size):
        span = ctypes.c_void_p(page), ctypes.c_size_t(mmap.PAGESIZE)
        if WINDOWS:  # 1 is PAGE_NOACCESS
            assert ctypes.windll.kernel32.VirtualProtect(*span, 1, ctypes.byref(ctypes.c_ulong()))
        else:
            assert ctypes.CDLL(None).mprotect(*span, 0) == 0
    return memoryview(memory)[mmap.PAGESIZE : mmap.PAGESIZE + size]


@pytest.fixture(params=kernels())
def kernel(request, monkeypatch):
    monkeypatch.setenv("WORDTALLY_KERNEL", request.param)
    assert choose_kernel() == request.param


def test_a_process_passes_over_a_kernel_that_its_cpu_lacks(monkeypatch):
    """A cluster's workers need not have the CPU of the driver."""
    monkeypatch.setenv("WORDTALLY_KERNEL", "neon" if "avx2" in kernels() else "avx2")
    assert choose_kernel() == kernels()[0]


@pytest.mark.parametrize(
    "options",
    [{}, {"ngram": (2, 2)}, {"tokenizer": "words", "lower": True}, {"tokenizer": "o200k"}],
)
def test_no_load_passes_the_end_of_a_mapping(guarded, kernel, options):
    rng, found, expected = random.Random(0), Counter(), Counter()

    def collect(channel, batches):
        for key, count in python_rows(batches):
            for word in reference.tokens(key, **options) if channel == "chunks" else [key]:
                found[word] += count

    mapper = Mappers(make_options(options)).mapper(1 << 20, collect)
    for trial in range(160):
        text = random_text(rng, rng.choice([0, 3, 900])) + " " + "x" * (trial % 40)
        data = text.encode()
        end = len(guarded) - trial // 2 if trial % 5 else len(data)
        guarded[end - len(data) : end] = data
        mapper.stream.start_piece(trial, b"", False, ())
        mapper.feed(guarded, end - len(data), end)
        is_lossless = options.get("tokenizer") == "o200k"
        expected.update(
            pre_tokens("o200k", text) if is_lossless else reference.tokens(text, **options)
        )
    mapper.flush()
    assert found == expected


@pytest.mark.parametrize(
    ("kernel", "compiler", "runner"),
    [
        ("avx512", ["gcc"], []),
        ("avx2", ["gcc"], []),
        ("neon", ["aarch64-linux-gnu-gcc", "-static"], ["qemu-aarch64"]),
    ],
)
def test_primitives_equal_the_scalar_ones(kernel, compiler, runner):
    if not all(map(shutil.which, compiler[:1] + runner)):
        pytest.skip("the cross-compiler or the emulator is not installed")
    if kernel != "neon" and kernel not in kernels():
        pytest.skip("this CPU cannot run that kernel")
    source = Path(__file__).with_name("primitives.c")
    flags = ["-O2", "-w", f"-I{ROOT}/ext/simd", f'-DHEADER="{kernel}.h"', f"-DKERNEL={kernel}"]
    clean = {"PATH": "/usr/local/bin:/usr/bin:/bin"}
    subprocess.run([*compiler, *flags, source, "-o", "check"], check=True, env=clean)
    done = subprocess.run([*runner, "./check"], capture_output=True, text=True, env=clean)
    assert (done.returncode, done.stdout) == (0, "20000 trials agree\n")
