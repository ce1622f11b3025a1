"""Add a declaration to a manifest's bytes. Every byte that was there stays."""

import ast
import codecs
import re
from collections.abc import Callable
from typing import Any

from detour.core.errors import DetourError
from detour.python.dependencies.groups import Group, SetupScript
from detour.python.dependencies.requirements import add_line, insert_lines, key, parse_requirement
from detour.python.source import Source, Splice
from detour.text import say

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def declare(data: bytes, group: Group, name: str, specifier: str) -> bytes:
    """`data` with `name` added to `group`, which is created if need be."""
    spec = name + specifier
    edits: dict[str, Callable[[str], str]] = {
        "lines": lambda text: add_line(text, spec),
        "cfg": lambda text: _add_to_cfg(text, group.keys[0], group.keys[-1], spec),
        "array": lambda text: _add_to_toml(text, group, name, specifier),
        "poetry": lambda text: _add_to_toml(text, group, name, specifier),
    }
    try:
        if group.syntax == "setup":
            return _add_to_setup(SetupScript(Source(group.path, data)), group.keys, spec)
        return edit_text(data, edits[group.syntax])
    except (ValueError, TypeError, KeyError, AttributeError) as error:  # not the shape it should be
        raise DetourError(say("deps.cannot_edit", file=group.path.name, name=name)) from error


def edit_text(data: bytes, edit: Callable[[str], str]) -> bytes:
    """Let `edit` see plain text, and keep the file's encoding, mark and line ends."""
    mark, encoding = next((each for each in _MARKS if data.startswith(each[0])), (b"", "utf-8"))
    text = data[len(mark) :].decode(encoding, "surrogateescape")
    windows = 0 < text.count("\r\n") == text.count("\n")
    edited = edit(text.replace("\r\n", "\n")).replace("\n", "\r\n") if windows else edit(text)
    remaining = iter(edited)
    if not all(character in remaining for character in text):
        raise ValueError("the edit did more than add")
    return mark + edited.encode(encoding, "surrogateescape")


def _add_to_toml(text: str, group: Group, name: str, specifier: str) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    tables = group.keys if group.syntax == "poetry" else group.keys[:-1]
    parent: Any = document
    for part in tables:
        if part not in parent:
            return _add_table(text, tables, _toml_entry(group, name, specifier))
        parent = parent[part]
    if group.syntax == "poetry":
        parent[name] = specifier or "*"
    elif group.keys[-1] in parent:
        _add_to_array(parent[group.keys[-1]], name, name + specifier)
    else:
        parent[group.keys[-1]] = [name + specifier]
    edited = tomlkit.dumps(document)
    tomlkit.parse(edited)
    return edited


def _toml_entry(group: Group, name: str, specifier: str) -> str:
    if group.syntax == "array":
        return f'{group.keys[-1]} = ["{name}{specifier}"]'
    return f'''{f'"{name}"' if "." in name else name} = "{specifier or "*"}"'''


def _add_table(text: str, keys: tuple[str, ...], entry: str) -> str:
    import tomllib

    gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    edited = f"{text}{gap}[{'.'.join(keys)}]\n{entry}\n"
    tomllib.loads(edited)
    return edited


def _add_to_array(array: Any, name: str, spec: str) -> None:
    import tomlkit

    written = array.as_string()
    item = tomlkit.string(spec, literal=written.lstrip("[ \t\r\n").startswith("'"))
    names = [key(each.name) for each in map(parse_requirement, array) if each]
    in_order = len(names) == len(array) > 1 and names == sorted(names) and "#" not in written
    later = [at for at, other in enumerate(names) if other > key(name)]
    if not array and "\n" in written:
        array.add_line(item, indent="    ")
        if not written.rstrip("] \t").endswith("\n") or not array.as_string().endswith("\n]"):
            array.add_line(indent="")
    else:
        array.insert(later[0] if in_order and later else len(array), item)


def _add_to_cfg(text: str, section: str, option: str, spec: str) -> str:
    lines = text.splitlines(keepends=True)
    headers = [at for at, line in enumerate(lines) if line.startswith("[")]
    start = next((at for at in headers if lines[at].startswith(f"[{section}]")), None)
    indent = next((line[: -len(line.lstrip())] for line in lines if _continues(line)), "    ")
    if start is None:
        gap = "\n" if text.strip() else ""
        return insert_lines(lines, len(lines), f"{gap}[{section}]\n{option} =\n{indent}{spec}")
    end = next((at for at in headers if at > start), len(lines))
    opening = re.compile(rf"{re.escape(option)}[ \t]*[=:]")
    first = next((at for at in range(start, end) if opening.match(lines[at])), None)
    if first is None:
        last = max(at for at in range(start, end) if lines[at].strip()[:1] not in "#;")
        return insert_lines(lines, last + 1, f"{option} =\n{indent}{spec}")
    last = first
    for at in range(first + 1, end):
        if _continues(lines[at]):
            last = at
        elif lines[at].strip()[:1] not in "#;":
            break
    if last == first and ";" in lines[first]:  # `a; b` on one line
        lines[first] = re.sub(r"(?=\r?\n)|\Z", f"; {spec}", lines[first], count=1)
        return "".join(lines)
    indent = lines[last][: -len(lines[last].lstrip())] if last > first else indent
    return insert_lines(lines, last + 1, indent + spec)


def _continues(line: str) -> bool:
    return line[:1] in " \t" and bool(line.strip())


def _add_to_setup(script: SetupScript, keys: tuple[str, ...], spec: str) -> bytes:
    source = script.source
    quote = "'" if source.text.count("'") > source.text.count('"') else '"'
    item, depth = f"{quote}{spec}{quote}", len(keys)
    while (container := script.at(keys[:depth])) is None:
        if not depth:
            raise ValueError("no setup() call")
        value = f"[{item}]" if depth == len(keys) else f"{{{item}}}"
        depth -= 1
        item = f"{quote}{keys[depth]}{quote}: {value}" if depth else f"{keys[0]}={value}"
    edited = source.splice(_append(source, container, item))
    ast.parse(edited.data)
    return edited.data


def _append(source: Source, container: ast.expr, item: str) -> list[Splice]:
    """Add a last item to a list, tuple, dict or call, laid out like the one before it."""
    fields = ("elts", "values", "args", "keywords")
    children = [child for field in fields for child in getattr(container, field, ())]
    closing = source.span(container)[1] - 1
    if not children:
        one = "," if isinstance(container, ast.Tuple) else ""
        return [Splice(closing, closing, item + one)]
    last = max(children, key=lambda child: source.span(child)[1])
    end = source.span(last)[1]
    tail = re.sub(r"#[^\r\n]*", "", source.text[end:closing])
    if ")" in tail or source.text[closing] not in ")]}":
        raise ValueError("unusual brackets")
    if "\n" not in tail:
        return [Splice(end, end, f", {item}")]
    line = source.indent(last.lineno) + item + ("," if "," in tail else "")
    added = source.insert_lines(container.end_lineno or 0, f"{line}\n")
    return [added] if "," in tail else [Splice(end, end, ","), added]
