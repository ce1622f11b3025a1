"""Add a declaration to a manifest's bytes. Every byte that was there stays."""

import ast
import bisect
import contextlib
import itertools
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from detour.core.encoding import mark_of
from detour.core.errors import DetourError
from detour.ecosystems.python.dependencies.groups import Group, SetupScript
from detour.ecosystems.python.dependencies.requirements import (
    add_line,
    insert_lines,
    key,
    parse_requirement,
)
from detour.ecosystems.python.source import Source, SourceError, Splice
from detour.text import say

_MAX_TRIES = 50
_TOKEN = re.compile(r"""#.*|"(?:\\.|[^"\\\n]|(?!))*+"?|'[^'\n]*'?|\{[^}\n]*\}?|\S""")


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
    except (ValueError, TypeError, AttributeError, SourceError) as error:  # an unexpected shape
        raise DetourError(say("deps.cannot_edit", file=group.path.name, name=name)) from error


def edit_text(data: bytes, edit: Callable[[str], str]) -> bytes:
    """Let `edit` see plain text, and keep the file's encoding, mark and line ends."""
    mark, encoding = mark_of(data)
    text = data[len(mark) :].decode(encoding, "surrogateescape")
    windows = 0 < text.count("\r\n") == text.count("\n")
    edited = edit(text.replace("\r\n", "\n")).replace("\n", "\r\n") if windows else edit(text)
    remaining = iter(edited)
    if not all(character in remaining for character in text):
        raise ValueError("the edit did more than add")
    return mark + edited.encode(encoding, "surrogateescape")


def _add_to_toml(text: str, group: Group, name: str, specifier: str) -> str:
    """Of the possible edits, the one that parses to the same document but for this entry."""
    is_table = group.syntax == "poetry"
    tables, field = (group.keys, name) if is_table else (group.keys[:-1], group.keys[-1])
    expected = parent = tomllib.loads(text)
    for part in tables:
        parent = parent.setdefault(part, {})
    if field in parent and not is_table:
        at = _place_among(parent[field], name)
        parent[field].insert(at, name + specifier)
        edits = _array_edits(text, field, at, name + specifier)
    else:
        parent[field] = (specifier or "*") if is_table else [name + specifier]
        edits = _key_edits(text, tables, field, parent[field])
    for edited in itertools.islice(edits, _MAX_TRIES):
        with contextlib.suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(edited) == expected:
                return edited
    raise ValueError("no edit has the intended meaning")


def _place_among(items: list[object], name: str) -> int:
    """In order if the list is sorted, else last."""
    names = [key(each.name) for each in map(parse_requirement, items) if each]
    in_order = len(names) == len(items) > 1 and names == sorted(names)
    return bisect.bisect(names, key(name)) if in_order else len(items)


def _key_edits(text: str, tables: tuple[str, ...], field: str, value: object) -> Iterator[str]:
    import tomlkit

    with contextlib.suppress(KeyError):
        parent: Any = tomlkit.parse(text)
        document = parent
        for part in tables:
            parent = parent[part]
        parent[field] = value
        yield tomlkit.dumps(document)
    gap = "" if text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    yield f"{text}{gap}[{'.'.join(tables)}]\n{tomlkit.dumps({field: value})}"


def _array_edits(text: str, field: str, at: int, spec: str) -> Iterator[str]:
    """One edit per array of that name. tomlkit's own may leave the new item inside a comment."""
    for opening in re.finditer(rf"""{re.escape(field)}["']?[ \t]*=[ \t]*\[""", text):
        tokens = []
        for token in _TOKEN.finditer(text, opening.end() - 1):
            tokens += [] if token[0].startswith("#") else [token]
            if token[0] == "]":
                yield _insert_item(text, tokens, at, spec)
                break


def _insert_item(text: str, tokens: list[re.Match[str]], at: int, spec: str) -> str:
    """`tokens` run from one bracket to the other."""
    *_, last, closing = tokens
    items = [token for token in tokens[1:-1] if token[0] != ","]
    item = f"'{spec}'" if items and items[0][0].startswith("'") else f'"{spec}"'
    start = (items[at] if at < len(items) else closing).start()
    line = text.rfind("\n", 0, start) + 1
    ends_list = start == closing.start()
    if text[line:start].strip():  # it shares its line
        if not ends_list:
            return f"{text[:start]}{item}, {text[start:]}"
        joined = {"[": item, ",": f" {item},"}.get(last[0], f", {item}")
        return text[: last.end()] + joined + text[last.end() :]
    indents = re.findall(r"\n([ \t]*)[^\s\]]", text[tokens[0].end() : start + 1])
    indent = indents[-1] if indents else "    "
    if ends_list and last[0] not in "[,":
        return f"{text[: last.end()]},{text[last.end() : line]}{indent}{item}\n{text[line:]}"
    above = _above_its_comments(text, line) if not ends_list else line
    return f"{text[:above]}{indent}{item},\n{text[above:]}"


def _above_its_comments(text: str, line: int) -> int:
    while text[(previous := text.rfind("\n", 0, line - 1) + 1) : line].lstrip().startswith("#"):
        line = previous
    return line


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
    while (container := script.extendable(keys[:depth])) is None:
        if not depth:
            raise ValueError("no setup() call")
        value = f"[{item}]" if depth == len(keys) else f"{{{item}}}"
        depth -= 1
        item = f"{quote}{keys[depth]}{quote}: {value}" if depth else f"{keys[0]}={value}"
    return source.splice(_append(source, container, item)).data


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
    if "\n" not in tail or tail.rpartition("\n")[2].strip():
        return [Splice(end, end, f", {item}")]
    line = source.indent(last.lineno) + item + ("," if "," in tail else "")
    added = source.insert_lines(container.end_lineno or 0, f"{line}\n")
    return [added] if "," in tail else [Splice(end, end, ","), added]
