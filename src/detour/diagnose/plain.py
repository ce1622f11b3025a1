"""Output as the tool wrote it: without colour, progress rewrites or a runner's line prefixes."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from detour.core.redaction import ends, without_escapes
from detour.diagnose.screen import two_ends

MAX_OUTPUT = 8_000_000  # characters read; of more, the first and the last half
MAX_LINE = 1_000  # characters read of one line; of more, its start and its end
_LINE_END = 200
_BLOCK = 100_000  # characters

_TO_FIRST_COLUMN = r"\x1b\[[01]?G"  # what Node's tools print in place of a carriage return
_ACTIONS_STAMP = r"(?:[^\t]*+\t[^\t]*+\t)?\ufeff?\d{4}-\d\d-\d\dT[\d:.]++Z(?: |$)(?:##\[error\])?"
_TASK = r"(?:lint|test|build|type|check|format(?!t)|fmt|tsc|dev|e2e|ci)[\w-]*+"
_PREFIX = rf"""(?x)(?:
    \[(?!warn\]|error\]|gw\d|\d++/)(?P<task>[a-z0-9@][\w:./@-]*+)\]            # mise, concurrently
  | (?P<service>[a-zA-Z][\w.-]*+)\ ++\|                             # docker compose, foreman
  | (?P<layer>\#\d++)\ \d++\.\d++                                   # docker build
  | (?P<package>[@\w/-]++:{_TASK}(?::[\w-]++)*):                    # turbo
  | (?P<script>(?P<folder>[\w./@-]++)\ {_TASK}(?::[\w-]++)*):       # pnpm -r
)(?:\ |$)"""

# In a workspace, tools print paths from their package. These name it once its task has failed.
_TURBO_PLACE = r"(?m)^(?: *ERROR +)?([@\w/.-]+)#[\w:-]+: .*?command \((/.+?)\) "
_NPM_MEMBER = r"npm (?:error|ERR!) +(?:in )?workspace:? (\S+)"
_NPM_START = r"> (@?[^\s@]+@\S+) \S+$"
_NPM_PLACE = r"npm (?:error|ERR!) +(?:at )?location:? (/.+)"
_PNPM_FAILED = "ERR_PNPM_RECURSIVE_"
_STAMPED, _NPM_PLACED, _HOOK = "Z ", " location", "- hook id: "
_SIGNS = (_STAMPED, _NPM_PLACED, _HOOK, _PNPM_FAILED)


def plain_lines(output: str) -> tuple[list[str], dict[int, str]]:
    """The lines, and the folder of each line whose prefix named one."""
    lines, signs = [""], set[str]()
    for number, block in enumerate(_blocks(output)):
        if "\x1b" in block:
            block = without_escapes(re.sub(_TO_FIRST_COLUMN, "\r", block))
        signs.update(sign for sign in _SIGNS if sign in block)
        lines[-1:] = _split(block if number else block.removeprefix("\ufeff"))
    if _STAMPED in signs:
        for at, found in enumerate(map(re.compile(_ACTIONS_STAMP).match, lines)):
            if found:
                lines[at] = lines[at][found.end() :]
    folders = _remove_prefixes(lines)
    if not folders and _PNPM_FAILED in signs:
        folders = _pnpm_folders(lines)
    if _NPM_PLACED in signs:
        folders = _npm_folders(lines) | folders
    return (_outdented(lines) if _HOOK in signs else lines), folders


def _blocks(output: str) -> Iterator[str]:
    """Whole lines, a few at a time: one emoji makes each copy take four bytes a letter."""
    spans = two_ends(output, MAX_OUTPUT)
    while spans:
        start, stop = spans.pop(0)
        while end := output.find("\n", start + _BLOCK, stop) + 1:
            yield output[start:end]
            start = end
        yield output[start:stop] + "\n" * len(spans)


def _split(block: str) -> list[str]:
    block = block.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    lines = [
        line.rstrip() if len(line) <= MAX_LINE else _clip(line.rstrip())
        for line in block.split("\n")
    ]
    shared: dict[str, str] = {}  # a short line costs far more than its letters, and often recurs
    return list(map(shared.setdefault, lines, lines))


def _outdented(lines: list[str]) -> list[str]:
    """prek indents what a hook printed, which pre-commit does not."""
    for start in [at for at, line in enumerate(lines) if line.startswith(_HOOK)]:
        while start < len(lines) and lines[start].startswith("- "):
            start += 1
        end = start
        while end < len(lines) and lines[end][:2] in ("", "  "):
            end += 1
        lines[start:end] = [line[2:] for line in lines[start:end]]
    return lines


def _npm_folders(lines: list[str]) -> dict[int, str]:
    """npm names a member as its script starts, and says on stderr where those that failed are."""
    failed = {
        member[1]: place[1]
        for above, line in pairwise(lines)
        if (member := re.match(_NPM_MEMBER, above)) and (place := re.match(_NPM_PLACE, line))
    }
    folders, folder = {}, None
    for at, line in enumerate(lines if failed else ()):
        if start := re.match(_NPM_START, line):
            folder = failed.get(start[1])
        if folder:
            folders[at] = folder
    if len(failed) == 1 and not folders:  # a member with no version starts with no name
        return dict.fromkeys(range(len(lines)), *failed.values())
    return folders


def _pnpm_folders(lines: list[str]) -> dict[int, str]:
    """For a single member pnpm prints no prefix. It names the folder at both ends of a script.

    Under `exec` it names it only at the end.
    """
    for end in (at for at, line in enumerate(lines) if _PNPM_FAILED in line):
        folder = lines[end - 1].removesuffix(":")
        starts = (at for at in range(end) if lines[at].startswith("> "))
        unnamed = 0 if "_EXEC_" in lines[end] else end
        start = next((at for at in starts if lines[at].endswith(f" {folder}")), unnamed)
        return dict.fromkeys(range(start, end), folder) if folder.startswith("/") else {}
    return {}


def _clip(line: str) -> str:
    if len(line) <= MAX_LINE:
        return line
    return ends(line, MAX_LINE - _LINE_END - 1, _LINE_END, "…")


def _remove_prefixes(lines: list[str]) -> dict[int, str]:
    """In place. Parallel tasks interleave their lines, so each task's are put together again."""
    prefix_of = re.compile(_PREFIX).match
    # A task's empty line is its prefix alone, but so is `[import-untyped]` on a line of its own.
    speaking = {
        _label(each): each["folder"]
        for each in filter(None, map(prefix_of, lines))
        if each.end() < len(each.string)
    }
    if not speaking:
        return {}
    packages = dict(re.findall(_TURBO_PLACE, "\n".join(e for e in lines if "command (/" in e)))
    folders: dict[int, str] = {}
    tasks: dict[str, list[str]] = {}
    for at, prefix in enumerate(chain(map(prefix_of, lines), [None])):
        if prefix and (label := _label(prefix)) in speaking:
            tasks.setdefault(label, []).append(prefix.string[prefix.end() :])
            lines[at] = ""
        elif tasks:
            start = at - sum(map(len, tasks.values()))
            for label, own in tasks.items():
                lines[start : start + len(own)] = own
                if folder := speaking[label] or packages.get(label.partition(":")[0]):
                    folders.update(dict.fromkeys(range(start, start + len(own)), folder))
                start += len(own)
            tasks = {}
    return folders


def _label(prefix: re.Match[str]) -> str:
    return prefix[prefix.lastgroup or 0]
