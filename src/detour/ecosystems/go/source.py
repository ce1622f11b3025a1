"""The head of a Go file: read its imports, add one where gofmt would have it, or take one out."""

import os
import re
from typing import NamedTuple

from detour.fix.drafts import Splice, shared, spliced

_GAP = rb"(?:[\s;]|//[^\n]*+|/\*(?s:.*?)\*/|\xef\xbb\xbf|(?!))*+"
_PACKAGE = re.compile(_GAP + rb"package\s+([\w\x80-\xff]+)")
_IMPORT = re.compile(_GAP + rb"(import)\b" + _GAP + rb"(\(?)")
_SPEC = re.compile(_GAP + rb'((?:([\w.\x80-\xff]+)[ \t]*)?["`]([^"`\n]+)["`])')
_CLOSE = re.compile(_GAP + rb"\)")
_REST_OF_LINE = re.compile(rb"[ \t;]*(?://[^\n]*|/\*(?s:.*?)\*/[ \t]*)?\r?(?:\n|\Z)")


class Import(NamedTuple):
    path: str
    alias: str = ""

    def __str__(self) -> str:
        return f'{self.alias} "{self.path}"'.lstrip()


class Spec(NamedTuple):
    value: Import
    start: int
    end: int


class Declaration(NamedTuple):
    start: int
    end: int
    inside: int  # just after its bracket; 0 if it has none
    specs: tuple[Spec, ...]


class Head(NamedTuple):
    package: str = ""
    end: int = 0  # of the package clause
    declarations: tuple[Declaration, ...] = ()

    @property
    def imports(self) -> set[Import]:
        return {spec.value for each in self.declarations for spec in each.specs}


def is_standard(path: str) -> bool:
    """As goimports tells them apart."""
    return "." not in path.partition("/")[0]


def head_of(data: bytes) -> Head:
    if not (clause := _PACKAGE.match(data)):
        return Head()
    declarations, at = [], clause.end()
    while opening := _IMPORT.match(data, at):
        at, specs = opening.end(), list[Spec]()
        while (opening[2] or not specs) and (spec := _SPEC.match(data, at)):
            value = Import(os.fsdecode(spec[3]), os.fsdecode(spec[2] or b""))
            specs.append(Spec(value, spec.start(1), at := spec.end()))
        if opening[2] and (closing := _CLOSE.match(data, at)):
            at = closing.end()
        elif opening[2] or not specs:
            break
        inside = opening.end() if opening[2] else 0
        declarations.append(Declaration(opening.start(1), at, inside, tuple(specs)))
    return Head(os.fsdecode(clause[1]), clause.end(), tuple(declarations))


def module_path(go_mod: str) -> str:
    """The path that a go.mod's text gives its module; empty if it gives none."""
    lines = (line.split() for line in go_mod.splitlines())
    return next((w[1].strip('"') for w in lines if w[:1] == ["module"] and w[1:]), "")


def declared_names(text: str) -> list[str]:
    """At the top level of a file that gofmt has laid out. Methods are not among them."""
    names = re.findall(r"(?m)^(?:func|type|var|const) (\w+)", text)
    blocks = re.findall(r"(?m)^(?:type|var|const) \(\r?\n((?:[\t\r\n].*\n|(?!))*+)", text)
    return names + re.findall(r"(?m)^\t(\w+)", "".join(blocks))


def with_import(data: bytes, new: Import) -> bytes:
    head, text = head_of(data), os.fsencode(str(new))
    # The comment above `import "C"` is C code, so that declaration stays as it is.
    usable = [d for d in head.declarations if all(s.value.path != "C" for s in d.specs)]
    home = max(usable, key=lambda each: _kinship(each.specs, new), default=None)
    if home is None or not (line_end := _line_end(data, home.end)):
        last = head.declarations[-1].end if head.declarations else head.end
        if at := _line_end(data, last):
            return spliced(data, [Splice(at, at, b"\nimport %s\n" % text)])
        return spliced(data, [Splice(last, last, b"; import %s" % text)])
    if not home.inside and len(usable) == 1:
        only = data[home.specs[0].start : line_end].rstrip()
        block = Splice(home.start, line_end, b"import (\n\t%s\n)\n" % only)
        return with_import(spliced(data, [block]), new)
    if home.inside and not data[home.inside : home.end - 1].strip():
        return spliced(data, [Splice(home.inside, home.end - 1, b"\n\t%s\n" % text)])
    if home.inside and home.specs and all(_own_lines(data, *spec[1:]) for spec in home.specs):
        return spliced(data, [_into_block(data, home, new)])
    return spliced(data, [Splice(line_end, line_end, b"import %s\n" % text)])


def _kinship(specs: tuple[Spec, ...], new: Import) -> int:
    """How many parts of its path the nearest of these shares; -1 if none is of its sort."""
    alike = [s.value.path for s in specs if is_standard(s.value.path) == is_standard(new.path)]
    return max((shared(path.split("/"), new.path.split("/")) for path in alike), default=-1)


def _into_block(data: bytes, block: Declaration, new: Import) -> Splice:
    line = b"\t%s\n" % os.fsencode(str(new))
    groups: list[tuple[Spec, ...]] = []
    for spec in block.specs:
        if groups and not re.search(rb"\n\s*\n", data[groups[-1][-1].end : spec.start]):
            groups[-1] += (spec,)
        else:
            groups.append((spec,))
    group = max(groups, key=lambda each: _kinship(each, new))
    earlier = [spec for spec in group if spec.value.path < new.path]
    if _kinship(group, new) < 0 and is_standard(new.path):
        at, line = _above(data, block.specs[0].start), line + b"\n"
    elif _kinship(group, new) < 0:
        at, line = _line_end(data, block.specs[-1].end), b"\n" + line
    else:
        at = _line_end(data, earlier[-1].end) if earlier else _above(data, group[0].start)
    return Splice(at, at, line)


def without_import(data: bytes, old: Import) -> bytes:
    for each in head_of(data).declarations:
        if spec := next((spec for spec in each.specs if spec.value == old), None):
            is_all = data[each.inside : each.end - 1].strip() == data[spec.start : spec.end]
            whole = each[:2] if is_all or not each.inside else spec[1:]
            if not (lines := _own_lines(data, *whole)):
                after = data[whole[1] :]
                return data[: whole[0]] + re.sub(rb"\A[ \t]*;", b"", after)
            before, after = data[: lines[0]], data[lines[1] :]
            if re.search(rb"[(\n]\r?\n\Z", before):
                after = re.sub(rb"\A\r?\n", b"", after)
            if after[:1] in (b")", b""):
                before = re.sub(rb"(?<=\n)\r?\n\Z", b"", before)
            return before + after
    return data


def _line_end(data: bytes, at: int) -> int:
    """Where the next line starts; 0 if there is more code on this one."""
    return rest.end() if (rest := _REST_OF_LINE.match(data, at)) else 0


def _own_lines(data: bytes, start: int, end: int) -> tuple[int, int] | None:
    first, last = data.rfind(b"\n", 0, start) + 1, _line_end(data, end)
    return (first, last) if last and not data[first:start].strip() else None


def _above(data: bytes, at: int) -> int:
    """The start of a line, or of the comments that belong to it."""
    start = data.rfind(b"\n", 0, at) + 1
    previous = data[data.rfind(b"\n", 0, start - 1) + 1 : start]
    return _above(data, start - 1) if previous.lstrip().startswith(b"//") else start


def declares_variable(data: bytes, name: str) -> bool:
    """At the top of the package, as gofmt lays it out."""
    names = rb"(?:\w+, )*%s\b" % re.escape(name.encode())
    opening = rb"\(\r?\n(?:[^)\n].*\n|\n)*?\t"
    return bool(re.search(rb"(?m)^var (?:%s)?%s" % (opening, names), data))
