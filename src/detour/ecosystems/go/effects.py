"""Whether a program can tell that a package is no longer linked into it."""

import os
import re
from pathlib import Path

from detour.ecosystems.go.source import Import, head_of
from detour.ecosystems.go.toolchain import Go
from detour.fix.linters import Files

# Standard packages that register themselves as they load.
_REGISTERS = (
    r"image/(?:gif|jpeg|png)|crypto/(?:md5|sha\d+)|net/http/pprof|expvar|time/tzdata|"
    r"runtime/(?:cgo|race)|crypto/tls/fipsonly"
)
_DIRECTIVES = {"embed": b"//go:embed", "unsafe": b"//go:linkname"}
_INIT = r"(?m)^func init\("
_VARIABLES = r"(?ms)^var (?:\(.*?^\)|[^\n]*[({]\n.*?^[)}][^\n]*|[^\n]*)"
_CALL = r"([\w.]+)\("
_MAKES_A_VALUE = (
    r"(?:errors\.New|fmt\.Errorf|regexp\.MustCompile|(?:reflect|big|strings|math|time)\.\w+|"
    r"make|new|len|func|byte|rune|string|u?int\d*|float\d+)"
)


def may_matter(go: Go, path: Path, files: Files, old: Import, without: bytes) -> bool:
    """If so, the import was perhaps meant to be `_ "path"`."""
    if old.path in _DIRECTIVES:
        return _DIRECTIVES[old.path] in without
    is_standard = Path(go.settings["GOROOT"], "src", old.path).is_dir()
    if is_standard and not re.fullmatch(_REGISTERS, old.path):
        return False
    linked = [
        go.package_of(path, each).get("Deps", ()) for each in (files, {**files, path: without})
    ]
    if old.path in linked[1]:
        return False
    # In a test build, a package's name has that of the test after it.
    dropped = sorted({each.partition(" ")[0] for each in {*linked[0]} - {*linked[1]}})
    if is_standard or not dropped:
        return is_standard
    rows = go.listed("-find", "-json=Dir,Standard,GoFiles,CgoFiles", *dropped)
    return any(
        "CgoFiles" in row or any(_acts(Path(row["Dir"], name)) for name in row.get("GoFiles", ()))
        for row in rows
        if not row.get("Standard")
    )


def _acts(path: Path) -> bool:
    return acts_as_it_loads(path.read_bytes())


def acts_as_it_loads(data: bytes) -> bool:
    text = os.fsdecode(data).replace("\r\n", "\n")
    if re.search(_INIT, text):
        return True
    if any(e.alias == "_" or re.fullmatch(_REGISTERS, e.path) for e in head_of(data).imports):
        return True
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|`[^`]*`|//.*', "", text)
    calls = (name for block in re.findall(_VARIABLES, code) for name in re.findall(_CALL, block))
    return not all(re.fullmatch(_MAKES_A_VALUE, name) for name in calls)
