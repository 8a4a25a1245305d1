"""Builds the extensions. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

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
    options={"build_ext": {"parallel": os.cpu_count()}},
)
