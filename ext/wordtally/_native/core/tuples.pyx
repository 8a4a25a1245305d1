# cython: binding=True
"""typing.NamedTuple, less the source that it compiles for each class.

A job defines some fifty of them as it starts, and with the standard class that takes a tenth of a
small count's time. The stub gives type checkers the standard class.
"""
from collections import namedtuple

# Its descriptors serve every class, since they are faster than a property.
Places = namedtuple("Places", [f"at{place}" for place in range(16)])


def _new(cls, *given, **named):
    cdef tuple fields = cls._fields
    cdef dict defaults = cls._field_defaults
    if len(given) == len(fields) and not named:
        return tuple.__new__(cls, given)
    try:
        rest = [named.pop(f) if f in named else defaults[f] for f in fields[len(given):]]
    except KeyError as missing:
        raise TypeError(f"{cls.__name__} needs {missing}") from None
    if named or len(given) > len(fields):
        raise TypeError(f"{cls.__name__} takes only {', '.join(fields)}, each once")
    return tuple.__new__(cls, given + tuple(rest))


def _replace(self, **changes):
    cdef list values = list(self)
    for field, value in changes.items():
        values[self._fields.index(field)] = value
    return tuple.__new__(type(self), values)


class _Declared(type):
    """Turns the annotations of a class into its fields."""

    def __new__(meta, name, bases, members):
        cls = type.__new__(meta, name, bases, {**members, "__slots__": ()})
        cls._fields = tuple(cls.__annotations__)
        cls._field_defaults = {field: members[field] for field in cls._fields if field in members}
        for place, field in enumerate(cls._fields):
            setattr(cls, field, getattr(Places, f"at{place}"))
        return cls


class NamedTuple(tuple, metaclass=_Declared):
    __new__ = staticmethod(_new)
    _replace = _replace

    def _asdict(self):
        return dict(zip(self._fields, self))

    def __getnewargs__(self):
        return tuple(self)

    def __repr__(self):
        fields = [f"{field}={value!r}" for field, value in self._asdict().items()]
        return f"{type(self).__name__}({', '.join(fields)})"
