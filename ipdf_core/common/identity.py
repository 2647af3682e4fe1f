"""A digest of code that is loaded, with all that it refers to: values, closures and helpers.

Source text would not do, as a notebook has none, and the same text may close over other values.
"""

import dis
import hashlib
import re
import sys
from functools import cached_property, partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

# These are known by their names. Any other package's code is followed as a plug-in's is.
_LIBRARIES = {"ipdf_core", "numpy", "scipy", "sklearn", "builtins", "abc", "dataclasses", "math"}
_LIBRARIES |= {"functools", "itertools", "operator", "_operator", "typing", "__future__"}
# Names by which those reach beyond the program, above all to files.
_OUTSIDE = re.compile(
    r"load|open|file|txt|regex|memmap|(^|_|mm)read|^(eval|exec|input|globals|__import__)$"
)
_VALUES = (type(None), type(...), bool, int, float, complex, str, bytes, slice, range, np.dtype)
_MOST_NUMBERS = 2**20  # of an array, which may be hashed at every use


class _Unknown(Exception):
    pass


def digest(code: object) -> str | None:
    """None if it may read something from outside, or holds an object that cannot be followed."""
    try:
        return hashlib.sha256(repr(_parts(code, [])).encode()).hexdigest()[:16]
    except Exception:  # a stranger's object may also raise anything when it is looked at
        return None


def _parts(thing: Any, seen: list[object]) -> object:
    """Plain values whose `repr` is the same in every process."""
    kind = type(thing)
    if kind in _VALUES or isinstance(thing, np.dtype | np.number | np.bool_):
        return thing
    if kind is np.ndarray and thing.size <= _MOST_NUMBERS and not thing.dtype.hasobject:
        return thing.dtype.str, thing.shape, hashlib.sha256(thing.tobytes()).hexdigest()
    if kind in (tuple, list, dict):
        return kind, [_parts(each, seen) for each in (thing.items() if kind is dict else thing)]
    if kind in (set, frozenset):
        return sorted(repr(_parts(each, [*seen])) for each in thing)
    if name := _name_in_library(thing):
        return _inside(name)
    for place, earlier in enumerate(seen):
        if earlier is thing:
            return "seen", place
    seen.append(thing)
    return kind.__name__, _parts(_held(thing), seen)


def _held(thing: Any) -> object:
    match thing:
        case CodeType():
            for step in dis.get_instructions(thing):
                if step.opname == "IMPORT_NAME" and not _is_library(step.argval):
                    raise _Unknown
            names = [*map(_inside, thing.co_names)]
            arguments = thing.co_varnames[: thing.co_argcount + thing.co_kwonlyargcount]
            return thing.co_code, thing.co_consts, names, arguments
        case FunctionType() if _is_library(thing.__globals__.get("__name__")):
            return thing.__qualname__, thing.__closure__  # such as a decorator's wrapper
        case FunctionType():
            scope = thing.__globals__
            used = {name: scope[name] for name in _names(thing.__code__) if name in scope}
            defaults = thing.__defaults__, thing.__kwdefaults__
            return thing.__code__, defaults, thing.__closure__, used, vars(thing)
        case CellType():
            return thing.cell_contents
        case partial():
            return thing.func, thing.args, thing.keywords
        case MethodType():
            return thing.__func__, thing.__self__
        case staticmethod() | classmethod():
            return thing.__func__
        case property():
            return thing.fget
        case cached_property():
            return thing.func
        case ModuleType():
            return _members(thing)
        case type():
            return thing.__bases__, _members(thing)
    # An instance is its class and its attributes, unless a base keeps more out of sight.
    bases = type(thing).__mro__[:-1]
    if not hasattr(thing, "__dict__") or any("__new__" in vars(base) for base in bases):
        raise _Unknown
    return type(thing), vars(thing)


def _members(owner: object) -> dict[str, object]:
    """Without Python's own bookkeeping, such as the name of the file."""
    return {
        name: value
        for name, value in vars(owner).items()
        if isinstance(value, FunctionType) or not name.startswith(("__", "_abc_"))
    }


def _names(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names(each))]


def _name_in_library(thing: Any) -> str:
    name, home = getattr(thing, "__name__", ""), getattr(thing, "__module__", None)
    if isinstance(thing, ModuleType):
        return name if _is_library(name) else ""
    if isinstance(thing, np.ufunc):
        return name if name.isidentifier() else ""
    found = _is_library(home) and getattr(sys.modules.get(str(home)), name, None) is thing
    return f"{home}_{name}" if found else ""


def _is_library(module: object) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def _inside(name: str) -> str:
    if _OUTSIDE.search(name):
        raise _Unknown
    return name
