"""What the lines above a unified diff's hunks say about the file."""

import codecs
import re

from detour.patch.model import FileEdit, InvalidDiffError, Operation
from detour.patch.syntax import Reader, clip, cut_off
from detour.text import say

_NO_FILE = "/dev/null"
_GIT = "diff --git "
_EXTENDED = re.compile(
    r"(old mode|new mode|new file mode|deleted file mode|rename from|rename to|copy from|copy to"
    r"|similarity index|dissimilarity index|index) (.+)"
)
_QUOTED = re.compile(r'"((?:[^"\\]|\\(?!000)[0-3][0-7]{2}|\\[abtnvfr"\\]|(?!))*+)"')
_TIMESTAMP = re.compile(r" \d{4}-\d\d-\d\d \d\d:\d\d.{0,30}$")
_PREFIXES = ("a/", "b/", "c/", "i/", "o/", "w/")  # the last four: diff.mnemonicPrefix
_BACKUPS = (".orig", ".old", ".bak", "~")


def at_names(reader: Reader, at: int) -> bool:
    return reader.line(at).startswith("--- ") and reader.line(at + 1).startswith("+++ ")


def at_file_header(reader: Reader, at: int) -> bool:
    return reader.line(at).startswith(_GIT) or at_names(reader, at)


def read_file_header(reader: Reader) -> FileEdit:
    from_git = reader.peek().startswith(_GIT)
    old = new = ""
    facts: dict[str, str] = {}
    if from_git:
        old, new = _git_names(reader.take().removeprefix(_GIT))
        while fact := _EXTENDED.match(reader.peek()):
            facts[fact[1]] = fact[2].rstrip()
            reader.take()
    if at_names(reader, reader.at):
        old, new = _name(reader.take()[4:]), _name(reader.take()[4:])
        if reader.done and new != _NO_FILE:
            raise cut_off(say("patch.no_hunks", path=clip(new)))
    old, new = _without_prefixes(old, new)
    inner = old.partition("/")[2]  # `diff -r old new` puts each tree's name in front
    in_trees = inner == new.partition("/")[2] and old != new and reader.is_file(inner)
    if in_trees and not reader.is_file(old) and not reader.is_file(new):
        old = new = inner
    modes = [value for key, value in facts.items() if key.endswith("mode")]
    modes += facts.get("index", "").split()[1:]
    if any(mode.startswith(("120", "160")) for mode in modes):
        raise InvalidDiffError(say("patch.not_text", path=clip(new)))
    mode = facts.get("new mode") or facts.get("new file mode")
    executable = mode.endswith("755") if mode else None
    return _operation(old, new, facts)._replace(executable=executable, from_git=from_git)


def _operation(old: str, new: str, facts: dict[str, str]) -> FileEdit:
    for operation in (Operation.RENAME, Operation.COPY):
        source, target = (facts.get(f"{operation.value} {end}") for end in ("from", "to"))
        if source and target:
            return FileEdit(_name(source), (), operation, _name(target))
    if old == _NO_FILE or "new file mode" in facts:
        return FileEdit(new, (), Operation.CREATE)
    if new == _NO_FILE or "deleted file mode" in facts:
        return FileEdit(old, (), Operation.DELETE)
    if old == new or old.removeprefix(new) in _BACKUPS:
        return FileEdit(new or None)
    return FileEdit(old, new_name=new)


def _git_names(both: str) -> tuple[str, str]:
    """The two are equally long unless the file moves, and then other lines name them."""
    middle = len(both.rstrip()) // 2
    return _name(both[:middle]), _name(both[middle + 1 :])


def _name(text: str) -> str:
    if quoted := _QUOTED.match(text):
        escaped = quoted[1].encode(errors="replace")
        spelled = codecs.decode(escaped, "unicode_escape").encode("latin-1")
        return spelled.decode(errors="surrogateescape")
    name, tab, stamp = text.partition("\t")
    if tab and stamp.startswith("1970-01-01 00:00:00"):  # how `diff -N` spells an absent file
        return _NO_FILE
    return _TIMESTAMP.sub("", name).strip()


def _without_prefixes(old: str, new: str) -> tuple[str, str]:
    if old == _NO_FILE:
        return old, new.removeprefix("b/")
    if new == _NO_FILE:
        return old.removeprefix("a/"), new
    if old[:2] != new[:2] and old.startswith(_PREFIXES) and new.startswith(_PREFIXES):
        return old[2:], new[2:]
    return old, new
