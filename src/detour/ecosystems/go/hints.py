"""Advice: Go or a setting is too old, or a method or a package is not what it was called."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from detour.core.model import Finding
from detour.core.shell import commands
from detour.core.slips import near_names
from detour.ecosystems.go.source import declared_names, head_of, module_path
from detour.ecosystems.go.toolchain import module_of
from detour.fix.proposal import Situation
from detour.fix.suspicion import printed
from detour.fix.tool_calls import calls_to
from detour.fix.toolchain import ALONE, VERSION, of_version_managers, older_than_pin, version_of
from detour.host.project_files import read_text
from detour.text import Message, say

_PINS = {
    **dict.fromkeys(("go.work", "go.mod"), rf"^go {VERSION}"),
    ".go-version": ALONE,
    **of_version_managers("go", "golang"),
}
# Each ends there only if the compiler has no advice of its own.
_NO_MEMBER = r".*\(type \*?(?:(\w+)\.)?(\w+) has no field or method (\w+)\)$"
_TOO_NEW = r".*requires go(\d+\.\d+) or later$"
_NOT_STANDARD = r"(?m)^package ([\w./-]+) is not in (?:std|GOROOT) "
_UNDEFINED = r"undefined: (?:(\w+)\.)?(\w+)$"
_RUN_BY_GO = r"(?:Test|Benchmark|Example|Fuzz)(?![a-z])|(?:main|init)$"
_OLD_SETTINGS = 'unsupported version of the configuration: ""'
_MOST_READ = 5  # findings


def hints(situation: Situation) -> Iterator[Message | None]:
    yield older_than_pin(situation, "Go", _PINS, lambda: version_of(situation, "go", "version"))
    for finding in situation.findings[:_MOST_READ]:
        if said := re.match(_NO_MEMBER, finding.message):
            yield _near_member(situation, finding, *said.groups())
        elif said := re.match(_TOO_NEW, finding.message):
            yield _language_version(situation, finding, said[1])
        elif said := re.match(_UNDEFINED, finding.message):
            package, name = said.groups()
            if package:
                yield _near_export(situation, finding, package, name)
            else:
                yield _left_out(situation, finding, name) or _near_name(situation, finding, name)
        elif said := re.match(_NOT_STANDARD, finding.message):
            yield _own_package(situation, finding, said[1])
    if said := re.search(_NOT_STANDARD, printed(situation)):
        typed = any(said[1] in each.argv for each in commands(situation.failure.command))
        if typed and (situation.cwd / said[1]).is_dir():
            yield say("near.go_folder", name=said[1])
    if _OLD_SETTINGS in printed(situation):
        yield say("near.golangci")


def _near_member(
    situation: Situation, finding: Finding, package: str | None, owner: str, name: str
) -> Message | None:
    if not (user := situation.locate(finding.path)):
        return None
    paths = (situation.root / each for each in situation.worktree.names if each.endswith(".go"))
    texts = {each: read_text(each) for each in paths if package or each.parent == user.parent}
    if package:
        texts = {p: text for p, text in texts.items() if head_of(text.encode()).package == package}
    declared = re.compile(rf"(?m)^type {owner}\b(?:.* struct \{{\n((?:.*\n)*?)\}})?")
    homes = [(path, found) for path, text in texts.items() if (found := declared.search(text))]
    if len(homes) != 1:
        return None
    [(home, found)] = homes
    beside = "\n".join(text for path, text in texts.items() if path.parent == home.parent)
    members = re.findall(rf"(?m)^func \((?:\w+ )?\*?{owner}(?:\[.*?\])?\) (\w+)", beside)
    fields = re.findall(r"(?m)^\t(\w+(?:, \w+)*) ", found[1] or "")
    members += (each for names in fields for each in names.split(", "))
    usable = (each for each in members if not package or each[0].isupper())
    if not (near := [f"`{each}`" for each in near_names(name, usable)]):
        return None
    line = found.string.count("\n", 0, found.start()) + 1
    place = f"{situation.relative(home)}:{line}"
    return say("near.member", owner=owner, place=place, name=name, names=near)


def _left_out(situation: Situation, finding: Finding, name: str) -> Message | None:
    """Given files, Go compiles only those. And only `go test` compiles the tests' files."""
    if not (user := situation.locate(finding.path)):
        return None
    package = head_of(read_text(user).encode()).package
    beside = _package_in(user.parent, package).items()
    homes = [path for path, text in beside if name in declared_names(text)]
    if len(homes) != 1 or homes == [user]:
        return None
    file = situation.relative(homes[0])
    if file.endswith("_test.go") and not user.name.endswith("_test.go"):
        return say("near.go_test_only", name=name, file=file)
    for call in calls_to(situation, "go"):
        given = {call.folder / word for word in call.words if word.endswith(".go")}
        if user in given and homes[0] not in given and "//go:build" not in read_text(user):
            folder = os.path.join(".", os.path.relpath(user.parent, call.folder)).removesuffix("/.")
            return say("near.go_left_out", name=name, file=file, folder=folder)
    return None


def _near_name(situation: Situation, finding: Finding, name: str) -> Message | None:
    if not (user := situation.locate(finding.path)):
        return None
    text, is_test = read_text(user), user.name.endswith("_test.go")
    if re.search(rf"\b{name}(?:\.[A-Z]|(?:, \w+)* :=)", text):
        return None  # a package that is not imported, or a variable of another scope
    beside = _package_in(user.parent, head_of(text.encode()).package).items()
    usable = (each for path, each in beside if is_test or not path.name.endswith("_test.go"))
    names = (each for source in usable for each in declared_names(source))
    # A function that is yet to be written looks much like its own test.
    near = [f"`{each}`" for each in near_names(name, names) if not re.match(_RUN_BY_GO, each)]
    return say("near.go_name", name=name, names=near) if near else None


def _near_export(situation: Situation, finding: Finding, package: str, name: str) -> Message | None:
    if not (user := situation.locate(finding.path)):
        return None
    own, found = _import_paths(situation, user), []
    for each in head_of(read_text(user).encode()).imports:
        if each.path in own and each.alias in ("", package):
            texts = _package_in(own[each.path], "" if each.alias else package)
            found += [text for path, text in texts.items() if not path.name.endswith("_test.go")]
    exported = (each for text in found for each in declared_names(text) if each[0].isupper())
    near = [f"`{each}`" for each in near_names(name, exported)]
    return say("near.go_export", package=package, name=name, names=near) if near else None


def _own_package(situation: Situation, finding: Finding, guess: str) -> Message | None:
    """The project's own package, imported by its folder or without the module's whole path."""
    if not (user := situation.locate(finding.path)):
        return None
    own = _import_paths(situation, user)
    meant = [path for path in own if path.endswith(f"/{guess}")]
    if not meant and (inside := guess.partition("/")[2]):  # the module's name is the guess
        meant = [path for path in own if path.endswith(f"/{inside}")]
    return say("near.go_own", name=guess, path=meant[0]) if len(meant) == 1 else None


def _import_paths(situation: Situation, user: Path) -> dict[str, Path]:
    """The folder of each package in a file's module."""
    module = module_of(situation, user)
    if not module or not (path := module_path(read_text(module / "go.mod"))):
        return {}
    names = (each for each in situation.worktree.names if each.endswith(".go"))
    folders = {(situation.root / each).parent for each in names}
    return {
        str(path / folder.relative_to(module)): folder
        for folder in folders
        if module_of(situation, folder / "any.go") == module
        if {"vendor", "testdata"}.isdisjoint(folder.relative_to(module).parts)
    }


def _package_in(folder: Path, package: str) -> dict[Path, str]:
    """The text of each file of the package with this name; or of any, if it is empty."""
    texts = {path: read_text(path) for path in sorted(folder.glob("*.go"))}
    return {p: text for p, text in texts.items() if package in ("", head_of(text.encode()).package)}


def _language_version(situation: Situation, finding: Finding, wanted: str) -> Message | None:
    """Unlike the compiler, vet does not say that the limit is go.mod's."""
    path = situation.locate(finding.path)
    if not path or not (module := module_of(situation, path)):
        return None
    said = re.search(r"(?m)^go (1\.(\d+))", read_text(module / "go.mod"))
    if not said or int(said[2]) >= int(wanted.partition(".")[2]):
        return None
    file = situation.relative(module / "go.mod")
    return say("near.go_language", file=file, version=said[1], wanted=wanted)
