"""The `use` statements of a Rust file: what they bind, and where another belongs."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from detour.fix.drafts import Splice, shared, spliced

STANDARD = ("std", "core", "alloc")

_USE = rb"(?P<public>pub(?:\([^)]*\))? +)?use\s+(?P<tree>[^;]+);"
_IN_A_ROW = re.compile(
    rb"(?:\s|//[^\n]*+|(?!))*+(?P<whole>(?P<attributes>(?:#\[[^\]]*\]\s*)*)%s)(?:[ \t]*//[^\r\n]*)?"
    % _USE
)
_ANYWHERE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?P<indent>[ \t]*)(?:#\[[^\]]*\] *)*" + _USE)
_CONDITION = re.compile(rb"#\[(?:cfg\([^\]]*\)|test)\]")
_IN_AN_ATTRIBUTE = re.compile(rb"#\[cfg_attr\(([^,(]+|\w+\([^()]*\)),")
_ITEM = re.compile(rb"//[^\n]*|([\w:*#\x80-\xff]+)\s*(\{|\bas\s+(\w+))?|\}")


class Binding(NamedTuple):
    name: str  # "*" for a glob, "_" for a trait with no name
    path: str
    start: int
    end: int
    is_public: bool
    is_nested: bool  # in a function or an inline module


def bindings(data: bytes) -> Iterator[Binding]:
    for statement in _ANYWHERE.finditer(data):
        prefixes = [b""]
        for item in _ITEM.finditer(data, *statement.span("tree")):
            if item[0] == b"}":
                del prefixes[max(1, len(prefixes) - 1) :]
            elif item[2] == b"{":
                prefixes.append(prefixes[-1] + item[1])
            elif item[1]:
                path = os.fsdecode(prefixes[-1] + item[1]).removeprefix("::").removesuffix("::self")
                name = os.fsdecode(item[3] or b"") or path.rpartition("::")[2]
                yield Binding(
                    name, path, *item.span(1), bool(statement["public"]), bool(statement["indent"])
                )


def _row(data: bytes, at: int) -> Iterator[re.Match[bytes]]:
    while statement := _IN_A_ROW.match(data, at):
        yield statement
        at = statement.end()


def inherits(data: bytes, at: int) -> bool:
    """Whether the module whose imports start here also sees those of one above it."""
    return any(re.match(rb"(?:super|crate)::(?s:.*)\*", each["tree"]) for each in _row(data, at))


def first_use(data: bytes, before: int) -> int | None:
    """Where the imports of a file start, unless this place is in an inline module."""
    margin = re.findall(rb"(?m)^[^\s/].*", data[:before])
    use = re.search(rb"(?m)^(?:#\[.*\n|///.*\n)*(?:pub\S* )?use ", data)
    return use.start() if use and not re.search(rb"\bmod \w", b"".join(margin[-1:])) else None


def conditions(data: bytes, at: int, line: int) -> set[bytes]:
    """The `cfg` and `test` attributes over a line, within the module whose imports start at `at`.

    It goes by indentation, as rustfmt leaves it.
    """
    margin = len(_indent(data, at))
    lines, depth, is_over_it = data.split(b"\n")[:line], len(data), True
    found = {b"#[cfg(%s)]" % each for each in _IN_AN_ATTRIBUTE.findall(lines[-1])}
    for text in reversed(lines):
        code, indent = text.strip(), len(text) - len(text.lstrip())
        if not code or code.startswith(b"//"):
            continue
        if indent < margin:
            break
        if indent < depth or (is_over_it and indent == depth and _continues(code)):
            depth, is_over_it = indent, True
        elif indent == depth:
            is_over_it = False
        if is_over_it and indent == depth and (attribute := _CONDITION.match(code)):
            found.add(attribute[0])
    return found


def is_bound_for_another_build(data: bytes, at: int, name: str) -> bool:
    """Whether the module whose imports start at `at` imports or defines a name under a `cfg`."""
    item = rb"(?m)^[^/\n]*?\b(?:struct|enum|union|trait|type|fn|mod|const|static) +%s\b"
    defined = [match.end() for match in re.finditer(item % re.escape(os.fsencode(name)), data)]
    statements = list(_ANYWHERE.finditer(data))
    imported = (each.start for each in bindings(data) if each.name == name)
    starts = (s.start("tree") for e in imported for s in statements if s.start() <= e < s.end())
    lines = ((data.rfind(b"\n", 0, each) + 1, each) for each in (*defined, *starts))
    return any(
        re.match(rb"(?:\xef\xbb\xbf)?%s\S" % _indent(data, at), data[start:end])
        and conditions(data, at, data.count(b"\n", 0, end) + 1) - {b"#[test]"}
        for start, end in lines
    )


def _continues(code: bytes) -> bool:
    """Whether a line is the start of the item that goes on below it."""
    return (code.endswith(b"]") and code.startswith(b"#[")) or not code.endswith((b"}", b";", b","))


def _indent(data: bytes, at: int) -> bytes:
    return re.sub(rb"[^ \t]", b"", data[data.rfind(b"\n", 0, at) + 1 : at])


def with_use(data: bytes, at: int, path: str, attribute: bytes = b"") -> bytes:
    """`at` is where rustc would put it: before the module's first `use`, or its first item."""
    new, row, indent = os.fsencode(path), list(_row(data, at)), _indent(data, at)
    if attribute:
        text = b"%s\n%suse %s;" % (attribute, indent, new)
        at, text = (row[-1].end(), b"\n" + indent + text) if row else (at, text + b"\n\n" + indent)
        return spliced(data, [Splice(at, at, text)])
    plain = [each for each in row if not each["attributes"] and not each["public"]]
    if any(each["tree"] == new for each in plain):
        return data
    lists = [(each, m) for each in plain if (m := re.match(rb"([\w:]+::)\{\s*", each["tree"]))]
    if fitting := [(each, opening) for each, opening in lists if new.startswith(opening[1])]:
        statement, opening = max(fitting, key=lambda pair: len(pair[1][1]))
        inside = statement.start("tree") + opening.end()
        gap = opening[0].partition(b"{")[2] or b" "
        return spliced(data, [Splice(inside, inside, new.removeprefix(opening[1]) + b"," + gap)])
    kin = max((_kinship(each["tree"], new) for each in plain), default=0)
    near = [each for each in plain if _kinship(each["tree"], new) == kin]
    gap = b"\n" if kin else b"\n\n"  # with nothing like it, it starts a group
    is_first = kin == 0 and path.partition("::")[0] in STANDARD
    if earlier := [e for e in near if not is_first and (e["tree"] < new or kin == 0)]:
        end = earlier[-1].end()
        return spliced(data, [Splice(end, end, b"%s%suse %s;" % (gap, indent, new))])
    start = near[0].start("whole") if kin else at
    return spliced(data, [Splice(start, start, b"use %s;%s%s" % (new, gap, indent))])


def _kinship(first: bytes, second: bytes) -> int:
    """How many leading parts two paths share. The standard crates count as one, as do its own."""
    alike = (re.sub(rb"^(?:core|alloc)\b", b"std", each) for each in (first, second))
    return shared(*(re.sub(rb"^(?:super|self)\b", b"crate", each).split(b"::") for each in alike))
