"""Seeded text, and ways to run and watch the command."""

import os
import random
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
WINDOWS = sys.platform == "win32"
COMMAND = [sys.executable, "-m", "wordtally"]
PIECES = [
    *[
        "a",
        "b",
        "c",
        "the",
        "The",
        "THE",
        "of",
        "x1",
        "3.14",
        "1,000",
        "a_b",
        "don't",
        "don’t",
        "e.g.",
        "co-op",
        "(",
        ")",
        "...",
        "=",
        "-",
        '"',
        "'",
        "\\",
        ",",
        ";",
    ],
    *[
        "café",
        "café",
        "É",
        "İ",
        "ΟΔΟΣ",
        "Σ",
        "ß",
        "ǅ",
        "ẞ",
        "Ⱥ",
        "नमस्ते",
        "किताब",
        "क़",
        "日本語",
        "カタカナ",
        "한글",
        "한",
    ],
    *["שלום", 'צה"ל', "٣٤", "½", "😀", "👩\u200d👩", "🇫🇷", "́", "̣̇", "̣̇", "≮", "Å", "\xad", "𐐀"],
    *["\ufeff", "\x7f", "\x01", "\x1b", "q" * 7, "q" * 8, "q" * 23, "q" * 24, "long" * 30],
]
BLANKS = [*"      \n\n\t\r\f\v\x1c\x1f\x85\xa0\u2003\u2028\u3000", "\r\n", "\n\n", "  "]


def random_text(rng, size):
    """Awkward text, with enough distinct words to make a small table spill."""
    parts = []
    for _ in range(size):
        parts += rng.choices(PIECES, k=rng.choice([1, 1, 1, 2, 3]))
        if rng.random() < 0.3:
            parts.append(f"{rng.randrange(size):x}")
        parts.append(rng.choice(BLANKS))
    return "".join(parts[: len(parts) - rng.randrange(2)])


def plain_text(seed, words, vocabulary):
    rng = random.Random(seed)
    found = [f"w{int(vocabulary ** rng.random()):x}" for _ in range(words)]
    return "".join(" ".join(found[at : at + 10]) + "\n" for at in range(0, words, 10))


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path.as_posix()


def tsv(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def assert_rows(result, expected):
    found = list(result.items() if hasattr(result, "items") else result)
    exact = [
        [tuple(v for v in row if not isinstance(v, float)) for row in x] for x in (found, expected)
    ]
    assert exact[0] == exact[1]
    floats = [[v for row in x for v in row if isinstance(v, float)] for x in (found, expected)]
    assert floats[0] == pytest.approx(floats[1], rel=1e-12)


def run(*arguments, stdin=b"", **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, timeout=120, **options
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def output(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_page(name):
    """Run the examples of a page of the manual: its shell blocks, and then its Python."""
    if WINDOWS:
        pytest.skip("Windows lacks bash")
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / name).read_text("utf-8"), re.S)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-e", "-c", "".join(code for kind, code in blocks if kind == "sh")],
        env={**os.environ, "PATH": path},
        check=True,
    )
    script = "".join(code for kind, code in blocks if kind == "python")
    subprocess.run([sys.executable, "-c", script], check=True)


def assert_refused(done, status, *words):
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    assert done.stderr.startswith("wordtally: ")
    assert done.stderr.count("\n") == 1, done.stderr
    assert all(word in done.stderr for word in words), done.stderr


def children(pid):
    """Return the numbers of a process's children."""
    import psutil

    try:
        return [child.pid for child in psutil.Process(pid).children()]
    except psutil.Error:
        return []


def is_alive(pid):
    import psutil

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def kill(pid):
    """End a process at once, as the system does when memory runs out."""
    with suppress(OSError):
        os.kill(pid, signal.SIGTERM if WINDOWS else signal.SIGKILL)


def limited(kind, limit):
    """Return the options with which run() sets a limit, such as NOFILE, on the command."""
    import resource

    number = getattr(resource, f"RLIMIT_{kind}")
    return {"preexec_fn": lambda: resource.setrlimit(number, (limit, limit))}


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.002)
    return value


def peak_memory(*arguments, command=COMMAND):
    """Run a command. Returns the peak of its processes' summed PSS, its status and its messages."""
    import tempfile

    import psutil

    if sys.platform != "linux":
        pytest.skip("only Linux reports PSS")
    peak = 0
    with tempfile.TemporaryFile() as errors:
        job = psutil.Popen(
            [*command, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=errors
        )
        while job.poll() is None:
            with suppress(psutil.Error):
                processes = [job, *job.children(recursive=True)]
                peak = max(peak, sum(process.memory_full_info().pss for process in processes))
            time.sleep(0.005)
        errors.seek(0)
        return peak, job.returncode, errors.read().decode()


def assert_within(megabytes, *arguments, refused=None):
    """The command keeps to its budget. It succeeds or, given `refused`, fails with those words."""
    peak, status, errors = peak_memory(*arguments, "--memory", f"{megabytes}M")
    assert (status != 0 and refused in errors) if refused else status == 0, errors
    assert peak <= megabytes << 20, f"{peak >> 20} MiB"


def rounds(usual):
    """WORDTALLY_TEST_ROUNDS makes the seeded tests longer."""
    return range(int(os.environ.get("WORDTALLY_TEST_ROUNDS", usual)))


def posix_only(facility):
    """Mark a test that needs something which Linux and macOS have, and Windows lacks."""
    return pytest.mark.skipif(WINDOWS, reason=f"Windows lacks {facility}")


windows_only = pytest.mark.skipif(not WINDOWS, reason="it is about Windows")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's /proc")
