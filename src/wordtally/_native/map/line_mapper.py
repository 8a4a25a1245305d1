"""The former name of the function mapper, until tokens/mappers.py asks the scheme."""

from wordtally._native.map.function_mapper import FunctionMapper as LineMapper

__all__ = ["LineMapper"]
