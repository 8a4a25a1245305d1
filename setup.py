"""Builds the extensions. Everything else is in pyproject.toml."""

import os
import subprocess
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# No -march: the vector kernels carry their own target attributes and are chosen at run time.
# No contraction of a * b + c: floating-point output must not depend on the CPU.
FLAGS = [
    "-O3",
    "-funroll-loops",
    "-ffp-contract=off",
    "-Wno-unused",
    "-Wno-sign-compare",
]
DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "binding": False,
    "boundscheck": False,
    "cdivision": True,
    "wraparound": False,
}

# To build for another system, name it as Zig does, and give the folder of a Python made for it.
TARGET = os.environ.get("WORDTALLY_TARGET") or ("x86_64-windows-gnu" if os.name == "nt" else "")
TARGET_PYTHON = Path(os.environ.get("WORDTALLY_TARGET_PYTHON", sys.base_prefix))


class BuildWithZig(build_ext):
    """Compiles with the Clang in the ziglang package, for Windows or for another machine.

    The code needs GNU C's builtins and 128-bit integers, which Microsoft's compiler lacks. pip
    fetches ziglang for a build on Windows, so a user there needs no compiler at all.
    """

    def build_extension(self, extension):
        headers = next(TARGET_PYTHON.glob("include/**/Python.h")).parent
        if "windows" in TARGET:
            system = ["-DMS_WIN64", next(TARGET_PYTHON.glob("libs/python3??.lib"))]
        else:
            system = ["-undefined", "dynamic_lookup"]
        target = Path(self.get_ext_fullpath(extension.name))
        # Zig leaves an import library beside what it builds, which the wheel must not hold.
        built = Path(self.build_temp, extension.name + target.suffix)
        for folder in (target.parent, built.parent):
            folder.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", "ziglang", "cc", "-target", TARGET, "-shared", "-s"]
        command += ["-DNDEBUG", "-fwrapv", "-fno-sanitize=undefined", *FLAGS]
        command += [f"-I{folder}" for folder in (*extension.include_dirs, headers)]
        subprocess.run([*command, *extension.sources, *system, "-o", built], check=True)
        self.copy_file(str(built), str(target))


extensions = [
    Extension(
        f"wordtally._native.{source.parent.name}.{source.stem}",
        [str(source)],
        include_dirs=["ext/simd", "ext/system"],
        depends=[str(header) for header in Path("ext").glob("*/*.h")],
        extra_compile_args=FLAGS,
    )
    for source in sorted(Path("ext/wordtally/_native").glob("*/*.pyx"))
]
setup(
    ext_modules=cythonize(
        extensions, include_path=["ext"], build_dir="build/cython", compiler_directives=DIRECTIVES
    ),
    cmdclass={"build_ext": BuildWithZig} if TARGET else {},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
