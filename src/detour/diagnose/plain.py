"""Output as the tool wrote it: without colour, progress rewrites or a runner's line prefixes."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from detour.core.redaction import ends, without_escapes
from detour.diagnose.screen import both_ends

MAX_OUTPUT = 8_000_000  # characters read; of more, the first and the last half
MAX_LINE = 1_000  # characters read of one line; of more, its start and its end
_LINE_END = 200

_TO_FIRST_COLUMN = r"\x1b\[[01]?G"  # what Node's tools print in place of a carriage return
_ACTIONS_STAMP = r"(?:[^\t]*+\t[^\t]*+\t)?\ufeff?\d{4}-\d\d-\d\dT[\d:.]++Z(?: |$)(?:##\[error\])?"
_TASK = r"(?:lint|test|build|type|check|format|fmt|tsc|dev|e2e|ci)[\w-]*+"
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
_PNPM_FAILED = "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL"


def plain_lines(output: str) -> tuple[list[str], dict[int, str]]:
    """The lines, and the folder of each line whose prefix named one."""
    output = both_ends(output, MAX_OUTPUT)
    if "\x1b" in output:
        output = without_escapes(re.sub(_TO_FIRST_COLUMN, "\r", output))
    output = output.removeprefix("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n")
    lines = [
        line.rstrip() if len(line) <= MAX_LINE else _clip(line.rstrip())
        for line in output.replace("\r", "\n").split("\n")
    ]
    if "Z " in output:
        stamp = re.compile(_ACTIONS_STAMP).match
        lines = [line[found.end() :] if (found := stamp(line)) else line for line in lines]
    lines, folders = _without_prefixes(lines)
    if not folders and _PNPM_FAILED in output:
        folders = _pnpm_folders(lines)
    if " location" in output:
        folders = _npm_folders(lines) | folders
    return (_outdented(lines) if "- hook id: " in output else lines), folders


def _outdented(lines: list[str]) -> list[str]:
    """prek indents what a hook printed, which pre-commit does not."""
    for start in [at for at, line in enumerate(lines) if line.startswith("- hook id: ")]:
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
    """For a single member pnpm prints no prefix. It names the folder at both ends of the script."""
    for end in (at for at, line in enumerate(lines) if _PNPM_FAILED in line):
        folder = lines[end - 1].removesuffix(":")
        starts = (at for at in range(end) if lines[at].startswith("> "))
        start = next((at for at in starts if lines[at].endswith(f" {folder}")), end)
        return dict.fromkeys(range(start, end), folder) if folder.startswith("/") else {}
    return {}


def _clip(line: str) -> str:
    if len(line) <= MAX_LINE:
        return line
    return ends(line, MAX_LINE - _LINE_END - 1, _LINE_END, "…")


def _without_prefixes(lines: list[str]) -> tuple[list[str], dict[int, str]]:
    bare: list[str] = []
    folders: dict[int, str] = {}
    prefixes = list(map(re.compile(_PREFIX).match, lines))
    if not any(prefixes):
        return lines, folders
    # A task's empty line is its prefix alone, but so is `[import-untyped]` on a line of its own.
    packages = dict(re.findall(_TURBO_PLACE, "\n".join(e for e in lines if "command (/" in e)))
    speaking = {_label(each) for each in prefixes if each and each.end() < len(each.string)}
    prefixes = [each if each and _label(each) in speaking else None for each in prefixes]
    for prefixed, run in groupby(zip(prefixes, lines, strict=True), key=lambda pair: bool(pair[0])):
        if not prefixed:
            bare += [line for _, line in run]
            continue
        for prefix in _by_task([prefix for prefix, _ in run if prefix]):
            if folder := prefix["folder"] or packages.get(_label(prefix).partition(":")[0]):
                folders[len(bare)] = folder
            bare.append(prefix.string[prefix.end() :])
    return bare, folders


def _label(prefix: re.Match[str]) -> str:
    return prefix[prefix.lastgroup or 0]


def _by_task(prefixes: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    """Parallel tasks interleave their lines; put each task's together again."""
    tasks: dict[str, list[re.Match[str]]] = {}
    for prefix in prefixes:
        tasks.setdefault(_label(prefix), []).append(prefix)
    for task in tasks.values():
        yield from task
