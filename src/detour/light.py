"""Stand-ins for `typing`, `signal` and `json`, in the modules that a passing command imports.

With the `re` and `enum` that they bring, those three were a third of that command's cost.
"""

import sys
from _json import encode_basestring_ascii

__all__ = ["TYPE_CHECKING", "Any", "Literal", "NamedTuple", "NoReturn", "compact_json", "signal"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import Any, Literal, NamedTuple, NoReturn
else:
    import _signal as signal  # the same functions, with plain numbers in place of enums
    from collections import namedtuple

    class _Unchecked:
        def __class_getitem__(cls, _values):
            return cls

    class _MakesNamedTuples(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            plain = type(name, (), body)  # from Python 3.14, only a class knows its annotations
            fields = plain.__annotations__
            made = namedtuple(name, fields, defaults=[body[f] for f in fields if f in body])
            for key in (body.keys() & vars(plain).keys()) - fields.keys():
                setattr(made, key, body[key])
            made.__annotations__ = fields
            return made

    class _NamedTuple(metaclass=_MakesNamedTuples):
        pass

    def __getattr__(name):
        """Once `typing` is loaded its own names are free, and a caller may inspect the types."""
        if name not in __all__:
            raise AttributeError(name)
        stand_in = _NamedTuple if name == "NamedTuple" else _Unchecked
        return getattr(sys.modules.get("typing"), name, stand_in)


def compact_json(value: object) -> str:
    """`json.dumps` with no spaces, which is loaded only for values that are rare in a journal."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if value is None or type(value) in (bool, int):
        return "null" if value is None else repr(value).lower()
    if type(value) is float and abs(value) < 1e300:
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{','.join(map(compact_json, value))}]"
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        pairs = (f"{compact_json(key)}:{compact_json(item)}" for key, item in value.items())
        return f"{{{','.join(pairs)}}}"
    import json

    return json.dumps(value, separators=(",", ":"))
