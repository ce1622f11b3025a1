"""The project's own `go`: what it lists, and what it makes of files that are not saved yet."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from detour.fix.linters import Files, Linter, Profile
from detour.fix.proposal import Situation
from detour.fix.tool_calls import bare_call, calls_to
from detour.host.project_files import folders_up

# The options that choose what is compiled, or whether the build cache has it.
_GO = Profile("go", valued="-tags --tags", flags="-race -trimpath -mod=vendor")
_BUILDS = ("build", "vet", "test", "run", "install")
_PLACED = r"(?m)^(?:.*/)?([^/\n]+\.go):(\d+)(?::\d+)?: (.+)"


class Error(NamedTuple):
    path: Path
    line: int
    message: str


class Outcome(NamedTuple):
    errors: tuple[Error, ...] = ()
    obstacle: str = ""  # why the package was not compiled at all

    def messages(self, path: Path) -> list[str]:
        return [each.message for each in self.errors if each.path == path]


def module_of(situation: Situation, path: Path) -> Path | None:
    folders = folders_up(path, situation.root)
    return next((folder for folder in folders if (folder / "go.mod").is_file()), None)


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """Go prints one object after another, and only their own braces start a line."""
    return map(json.loads, re.findall(r"(?ms)^\{(?:\}|.*?^\})$", text))


class Go:
    """At work in one module. It downloads nothing, and never edits go.mod."""

    def __init__(self, situation: Situation, path: Path) -> None:
        self.situation, self.module = situation, module_of(situation, path)
        builds = (each for each in calls_to(situation, "go") if {*each.words} & {*_BUILDS})
        call = next(builds, bare_call(situation))
        self._options = call.read(_GO).options
        self.online = Linter(_GO, call.launcher or ("go",), self.module or path.parent, call.env)
        self.tool = self.online._replace(env={**call.env, "GOPROXY": "off"})

    @cached_property
    def settings(self) -> Mapping[str, str]:
        names = ("GOROOT", "GOFLAGS", "GOWORK")
        return next(_objects(self.tool.run("env", "-json", *names).text))

    @cached_property
    def manifest(self) -> Mapping[str, Any]:
        return next(_objects(self.tool.run("mod", "edit", "-json").text)) if self.module else {}

    def listed(self, *args: str, cwd: Path | None = None) -> list[dict[str, Any]]:
        readonly = ["-mod=readonly"] * ("-mod=mod" in self.settings["GOFLAGS"])
        # Under a $PWD with a link in it, Go would not know the files of an overlay.
        folder = cwd or self.tool.cwd
        tool = self.tool._replace(cwd=folder, env={**self.tool.env, "PWD": str(folder)})
        return list(_objects(tool.run("list", "-e", *readonly, *self._options, *args).text))

    def package_of(self, path: Path, files: Files, *args: str) -> dict[str, Any]:
        """What `go list` says of the package that holds a file, if `files` held these bytes."""
        constraint = re.search(rb"(?m)^//go:build (.*)", files[path])
        tags = re.findall(r"(?<![!\w.])[\w.]+", os.fsdecode(constraint[1])) if constraint else []
        target = f"./{path.name}" if not self.module or "ignore" in tags else "."
        fields = "-json=ImportPath,GoFiles,CgoFiles,Deps,Error,DepsErrors"
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            overlay = _overlay(Path(scratch), files)
            asked = (fields, overlay, *["-test"] * path.name.endswith("_test.go"), *args)
            # A linter's own settings may have switched the file's tags on.
            for more in ((), (f"-tags={','.join(tags)}",))[: 1 + bool(tags)]:
                for row in self.listed(*asked, *more, target, cwd=path.parent):
                    if path.name in (*row.get("GoFiles", ()), *row.get("CgoFiles", ())):
                        return row
        return {"Error": {"Err": f"build constraints exclude {path.name}"}}

    def compile(self, path: Path, files: Files, *args: str) -> Outcome:
        row = self.package_of(path, files, "-export", *args)
        own = row.get("Error", {}).get("Err", "")
        if own and not own.startswith("# "):
            return Outcome(obstacle=own)
        if not own:
            return Outcome(obstacle="".join(each["Err"] for each in row.get("DepsErrors", ())[:1]))
        if "too many errors" in own and not args:  # this option would have missed the cache
            return self.compile(path, files, "-gcflags=-e")
        found = re.findall(_PLACED, own)
        errors = tuple(Error(path.with_name(name), int(line), text) for name, line, text in found)
        return Outcome(errors, "" if errors else own)


def _overlay(scratch: Path, files: Files) -> str:
    """Each copy keeps its name, which is what the compiler's errors show."""
    copies = {path: scratch / str(number) / path.name for number, path in enumerate(files)}
    for path, copy in copies.items():
        copy.parent.mkdir()
        copy.write_bytes(files[path])
    table = scratch / "overlay.json"
    table.write_text(json.dumps({"Replace": {str(a): str(b) for a, b in copies.items()}}))
    return f"-overlay={table}"
