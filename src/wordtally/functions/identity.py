"""A digest of what a function does and uses, which is the same in every process.

Pickle cannot give one: it names a module's functions without their code or their globals, and
writes sets in an order that changes from run to run.
"""

import copyreg
import hashlib
import io
import logging
import os
import sys
import sysconfig
import threading
from collections.abc import Iterable, Iterator
from functools import cache
from pickle import PickleBuffer
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

SIMPLE = {type(None), bool, int, float, complex, str, type(...)}
# What these hold has no bearing on a function's tokens.
STATELESS = (io.IOBase, logging.Logger, type(threading.Lock()), type(threading.RLock()))
DESCRIPTORS = (staticmethod, classmethod)


@cache
def _is_library(name: str) -> bool:
    """Whether a module is installed or built in. Its functions are then known by their names."""
    module = sys.modules.get(name)
    if module is None or name == "__main__":
        return False
    path = getattr(module, "__file__", None) or ""
    is_installed = "site-packages" in path or "dist-packages" in path
    return not path or is_installed or path.startswith(sysconfig.get_path("stdlib"))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


class _Walk:
    """Feeds a hash with a value and with all that it refers to."""

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.seen: dict[int, tuple[int, object]] = {}  # which also keeps them, and so their ids
        self.names: list[str] = []  # those that the present function uses

    def say(self, *facts: object) -> None:
        self.hash.update(ascii(facts).encode())

    def add(self, value: Any) -> None:
        kind = type(value)
        if kind in SIMPLE:
            self.say(value)
        elif kind in (bytes, bytearray):
            self.say(len(value))
            self.hash.update(value)
        elif kind is PickleBuffer:  # a large array, which is not copied
            self.hash.update(value.raw())
        elif kind is tuple:
            self.add_all(value)
        elif isinstance(value, ModuleType):
            self.add_module(value)
        elif id(value) in self.seen:
            self.say("again", self.seen[id(value)][0])
        else:
            self.seen[id(value)] = len(self.seen), value
            self.say(kind.__name__)
            self.add_object(value)

    def add_all(self, values: Iterable[Any]) -> None:
        items = list(values)
        if {*map(type, items)} <= SIMPLE:
            self.say(items)
            return
        self.say(len(items))
        for item in items:
            self.add(item)

    def add_object(self, value: Any) -> None:
        if type(value) is list:
            self.add_all(value)
        elif type(value) is dict:
            self.add_all(value)
            self.add_all(value.values())
        elif isinstance(value, set | frozenset):
            self.say(sorted(ascii(it) if type(it) in SIMPLE else digest(it) for it in value))
        elif isinstance(value, CodeType):
            self.add((value.co_code, value.co_names, value.co_consts, value.co_exceptiontable))
        elif isinstance(value, FunctionType):
            self.add_function(value)
        elif isinstance(value, type):
            self.add_class(value)
        elif isinstance(value, MethodType):
            self.add((value.__func__, value.__self__))
        elif isinstance(value, BuiltinFunctionType):
            self.add((value.__qualname__, value.__self__))
        elif isinstance(value, property):
            self.add(value.fget)
        elif isinstance(value, DESCRIPTORS) or hasattr(type(value), "cache_info"):
            self.add(value.__wrapped__)
        elif not isinstance(value, STATELESS):
            self.add_state(value)

    def add_state(self, value: Any) -> None:
        """Any other object is what pickle would make it from."""
        reduce = copyreg.dispatch_table.get(type(value))
        parts = reduce(value) if reduce else value.__reduce_ex__(5)
        self.add(type(value))
        for part in [parts] if isinstance(parts, str) else parts:
            self.add(tuple(part) if isinstance(part, Iterator) else part)

    def add_function(self, function: FunctionType) -> None:
        code, scope = function.__code__, function.__globals__
        if _is_library(scope.get("__name__", "")):
            self.say(function.__module__, code.co_qualname)
            if "<" not in code.co_qualname:
                return
            scope = {}
        outer, self.names = self.names, sorted({*_names_in(code)})
        self.add((code, function.__defaults__, function.__kwdefaults__, vars(function)))
        self.add(tuple(cell.cell_contents for cell in function.__closure__ or ()))
        self.add({name: scope[name] for name in self.names if name in scope})
        self.names = outer

    def add_class(self, kind: type) -> None:
        self.say(kind.__qualname__)
        if _is_library(kind.__module__):
            self.say(kind.__module__)
            return
        self.add(kind.__bases__)
        for name, member in vars(kind).items():
            is_bookkeeping = name.startswith(("__", "_abc_")) and not callable(member)
            if not is_bookkeeping:
                self.add((name, getattr(member, "func", member)))

    def add_module(self, module: ModuleType) -> None:
        """Of a user's module, take the attributes whose names the function uses."""
        self.say(module.__name__)
        if _is_library(module.__name__):
            return
        for name in self.names:
            if name in vars(module):
                rest = [other for other in self.names if other != name]  # modules form cycles
                outer, self.names = self.names, rest
                self.add((name, vars(module)[name]))
                self.names = outer


def digest(value: object) -> str:
    """Return the digest of a function. One that cannot be looked into equals no other."""
    walk = _Walk()
    try:
        walk.add(value)
    except Exception:
        return os.urandom(8).hex()
    return walk.hash.hexdigest()[:16]
