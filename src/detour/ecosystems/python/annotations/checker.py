"""Ask the project's mypy or pyright about files as they would be, without writing them."""

import contextlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.ecosystems.python.actions.mypy_cache import cache_folder
from detour.git.worktree import Worktree
from detour.host.programs import Completed, run_tool
from detour.text import say

Overlay = Mapping[Path, bytes]
TOOLS = {"mypy": "mypy", "pyright": "pyright", "basedpyright": "pyright"}  # program: dialect

_MYPY_OUTPUT = ("--no-pretty", "--no-color-output", "--show-error-codes", "--hide-error-context")
_MYPY_LINE = re.compile(r"(.+?\.pyi?):(\d+)(?::\d+){0,3}: (error|note): (.*)")
_MYPY_CODE = re.compile(r"  \[([a-z-]+)\]$")
_MAX_LINE = 20_000
# Options that would write files, install packages, never end, or change the output's form.
_UNWANTED_WITH_VALUE = re.compile(r"--(?:[a-z-]+-report|junit-xml|output|createstub)|-O")
_UNWANTED = frozenset({"--install-types", "--non-interactive", "--watch", "-w", "--outputjson"})
_MIRRORED = (".py", ".pyi", ".toml", ".json", "py.typed")


class Report(NamedTuple):
    path: Path
    line: int
    is_error: bool
    code: str
    message: str


class CheckerError(DetourError):
    """The checker could not check at all."""


class Checker:
    """One checker with one command's options."""

    def __init__(
        self,
        dialect: str,
        argv: Argv,
        cwd: Path,
        env: Mapping[str, str],
        worktree: Worktree,
    ) -> None:
        self.dialect, self.cwd, self.env, self.worktree = dialect, cwd, env, worktree
        self.argv = tuple(_harmless(argv))

    def check(self) -> list[Report]:
        """Check the files as they are on disk."""
        return self._mypy(()) if self.dialect == "mypy" else self._pyright(self.worktree.root)

    def imagine(self, overlay: Overlay, scratch: Path) -> list[Report]:
        """Check with `overlay` in place of those files. Runs that share `scratch` share work."""
        if self.dialect == "mypy":
            return self._mypy((*self._private_cache(scratch), *_shadows(overlay, scratch)))
        mirror = self._mirror(scratch)
        copies = {path: mirror / path.relative_to(self.worktree.root) for path in overlay}
        for path, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(overlay[path])
        try:
            return self._pyright(mirror)
        finally:
            for path, copy in copies.items():
                shutil.copyfile(path, copy)

    def _private_cache(self, scratch: Path) -> Argv:
        """Start from what the failed run learnt, and keep imagined files out of its cache."""
        cache = scratch / "cache"
        if not cache.exists():
            cache.mkdir()
            with contextlib.suppress(OSError):  # without it the first run is only slower
                own = cache_folder(self.argv, self.cwd, self.env)
                shutil.copytree(own, cache, symlinks=True, dirs_exist_ok=True)
        return ("--cache-dir", str(cache))

    def _mypy(self, options: Argv) -> list[Report]:
        at = self.argv.index("--") if "--" in self.argv else len(self.argv)
        argv = (*self.argv[:at], *_MYPY_OUTPUT, *options, *self.argv[at:])
        done = run_tool(argv, self.cwd, env=self.env)
        reports = list(mypy_reports(done.stdout.decode(errors="replace"), self.cwd))
        if done.code != 0 and not (done.code == 1 and reports):
            raise self._failed(done)
        return reports

    def _mirror(self, scratch: Path) -> Path:
        """Pyright has no overlay, so it gets a copy of the sources and links to environments."""
        root, mirror = self.worktree.root, scratch.resolve() / "mirror"
        if mirror.exists():
            return mirror
        here = mirror / self.cwd.relative_to(root)
        here.mkdir(parents=True)
        for name in self.worktree.names:
            if name.endswith(_MIRRORED) and (root / name).is_file():
                (mirror / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(root / name, mirror / name)
        for marker in {*root.glob("*/pyvenv.cfg"), *self.cwd.glob("*/pyvenv.cfg")}:
            (mirror / marker.parent.relative_to(root)).symlink_to(marker.parent)
        return mirror

    def _pyright(self, tree: Path) -> list[Report]:
        root = self.worktree.root
        words = [
            str(tree / Path(word).relative_to(root)) if Path(word).is_relative_to(root) else word
            for word in self.argv[1:]
        ]
        if "--pythonpath" in words[:-1]:  # an interpreter is never mirrored
            at = words.index("--pythonpath") + 1
            words[at] = str(self.cwd / self.argv[1 + at])
        cwd = tree / self.cwd.relative_to(root)
        done = run_tool([self.argv[0], "--outputjson", *words], cwd, env=self.env)
        try:
            found = json.loads(done.stdout[done.stdout.index(b"{") :])["generalDiagnostics"]
        except (ValueError, KeyError):
            raise self._failed(done) from None
        return [
            Report(
                root / os.path.relpath(each["file"], tree),
                each.get("range", {}).get("start", {}).get("line", 0) + 1,
                each["severity"] != "information",
                each.get("rule", ""),
                each["message"],
            )
            for each in found
        ]

    def _failed(self, done: Completed) -> CheckerError:
        output = done.output.strip()[-300:]
        return CheckerError(say("types.checker_failed", tool=self.dialect, output=output))


def mypy_reports(output: str, cwd: Path) -> Iterator[Report]:
    for line in output.splitlines():
        if len(line) <= _MAX_LINE and (match := _MYPY_LINE.match(line)):
            code = _MYPY_CODE.search(match[4])
            message = match[4][: code.start()] if code else match[4]
            path = Path(os.path.realpath(cwd / match[1]))
            yield Report(path, int(match[2]), match[3] == "error", code[1] if code else "", message)


def _shadows(overlay: Overlay, scratch: Path) -> Iterator[str]:
    """Mypy takes a file of unchanged size for unchanged, so no two versions may share a size."""
    for path, data in overlay.items():
        folder = scratch / "shadows" / path.relative_to(path.anchor)
        folder.mkdir(parents=True, exist_ok=True)
        while len(data) == path.stat().st_size or (folder / str(len(data))).exists():
            data += b"\n"
        (folder / str(len(data))).write_bytes(data)
        yield from ("--shadow-file", str(path), str(folder / str(len(data))))


def _harmless(argv: Sequence[str]) -> Iterator[str]:
    words = iter(argv)
    for word in words:
        option, has_value, _ = word.partition("=")
        if _UNWANTED_WITH_VALUE.fullmatch(option):
            if not has_value:
                next(words, None)
        elif option not in _UNWANTED:
            yield word
