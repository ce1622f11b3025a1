"""Notice when a change breaks a file that used to parse."""

import warnings
from collections.abc import Callable

from detour.core.encoding import decode_document
from detour.patch.syntax import clip
from detour.text import Message, say

MAX_PARSED_BYTES = 2**20


def newly_broken(name: str, before: bytes, after: bytes) -> Message | None:
    parser = _PARSERS.get(name.rpartition(".")[2].lower())
    if parser is None or max(len(before), len(after)) > MAX_PARSED_BYTES:
        return None
    problem = _problem(parser, after)
    if problem is None or _problem(parser, before) is not None:
        return None
    return say("patch.no_longer_parses", path=name, problem=clip(problem))


def _problem(parser: Callable[[bytes], object], data: bytes) -> str | None:
    try:
        parser(data)
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})"
    except (ValueError, RecursionError, MemoryError) as error:
        return str(error)
    return None


def _python(data: bytes) -> object:
    import ast

    with warnings.catch_warnings(action="ignore"):
        return ast.parse(data)


def _json(data: bytes) -> object:
    import json

    return json.loads(decode_document(data))


def _toml(data: bytes) -> object:
    import tomllib

    return tomllib.loads(decode_document(data))


_PARSERS = {"py": _python, "pyi": _python, "json": _json, "toml": _toml}
