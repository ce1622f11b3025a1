"""set-up, in any language: a submodule that is still empty, or a script with no execute bit."""

import os
import re
import stat
from functools import partial
from pathlib import Path

from detour.core.redaction import redact
from detour.core.tools import ECOSYSTEMS
from detour.fix.files import WriteFile
from detour.fix.git.submodules import InitSubmodule, uninitialised
from detour.fix.proposal import Fix, Proposal, Situation
from detour.fix.suspicion import failing_files, is_no_better, mentions, printed
from detour.host.project_files import read_text
from detour.text import say

_REFUSED = re.compile(r"(?i)permission denied|EACCES|Keine Berechtigung|is not executable")
_WORD = re.compile(r"""[^\s:'"`\u2018\u2019]+""")
_ELSEWHERE = re.compile(
    r"""(?<![^\s"'(])(?:(?:file://)?/|node:|[^\s"'(]*(?:site-packages|node_modules)/)[^\s"')]*"""
)
_MOST_LINES = 20
_SOURCES = tuple(suffix for row in ECOSYSTEMS.values() for suffix in row.suffixes)


def propose(situation: Situation) -> Proposal:
    return _for_script(situation) or _for_submodules(situation)


def _for_script(situation: Situation) -> Fix | None:
    lines = list(filter(_REFUSED.search, printed(situation).splitlines()))[:_MOST_LINES]
    fields = (each.strip(" '\"") for line in lines for each in line.split(": "))
    words = {*fields, *(word for line in lines for word in _WORD.findall(line))}
    # `sh run.sh` needs no such bit, and puts its own name before the line number.
    named = (word for word in words if not any(_speaks(word, line) for line in lines))
    scripts = set(filter(_lacks_the_bit, filter(None, map(situation.locate, named))))
    if len(scripts) != 1:
        return None
    [script] = scripts
    mode, content = stat.S_IMODE(script.stat().st_mode), script.read_bytes()
    file = situation.relative(script)
    return Fix(
        say("drift.make_executable", file=file),
        (WriteFile(script, content, content, mode | (mode & 0o444) >> 2),),
        persists=partial(is_no_better, situation.failure),
    )


def _speaks(word: str, line: str) -> bool:
    return bool(re.match(rf"{re.escape(word)}: ?(?:line )?\d+:", line))


def _lacks_the_bit(path: Path) -> bool:
    with path.open("rb") as file:
        return not os.stat(path).st_mode & 0o100 and file.read(2) == b"#!"


def _for_submodules(situation: Situation) -> Fix | None:
    if not (empty := uninitialised(situation.root)):
        return None
    # Code may reach into one by its search path, and then only that code names it.
    files = failing_files(situation, _SOURCES) if situation.of_kind("missing-dependency") else []
    # `vendor/lib` is not meant by /usr/lib, nor by the path to the project or into its packages.
    output = _ELSEWHERE.sub("", printed(situation).replace(f"{situation.root}/", ""))
    text = "\n".join([output, *map(read_text, files)])
    if not (wanted := [each for each in empty if mentions(text, os.path.basename(each.path))]):
        return None
    paths, urls = [each.path for each in wanted], [redact(each.url) for each in wanted]
    return Fix(
        say("drift.init_submodules", paths=paths, urls=urls),
        tuple(map(InitSubmodule, wanted)),
        persists=partial(is_no_better, situation.failure),
    )
