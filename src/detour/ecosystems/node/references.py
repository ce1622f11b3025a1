"""Advice: an import points beside the file, the export or the test runner that was meant."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.node.habits import SUFFIXES, Habits, target
from detour.ecosystems.node.project import NodeProject
from detour.ecosystems.node.statements import Statement, statements, uses
from detour.fix.proposal import Situation
from detour.git.renames import moved_to
from detour.host.project_files import read_text
from detour.text import Message, say

_NO_FILE = r"""(?:find module|resolve(?: import)?:?|load url) ['"]?(\.\.?/[^'"\s]+)"""
_NO_EXPORT = r"no exported member '|not exported|[Ee]xport named|No matching export"
_UNDEFINED = r"is not a (?:function|constructor)"
_DEFINES = (
    r"(?m)^{}(?:declare |async |abstract )*"
    r"(?:const|let|var|function\*?|class|interface|type|enum) {}(?![\w$])"
)
_EXPORTS_ALL = r"""export (?:type )?\* from ['"]([^'"]+)"""
_ENDING = r"\.[cm]?[jt]sx?$"
_RUNNERS = ("vitest", "@jest/globals", "bun:test", "node:test")
_MOST_FILES, _MOST_FOLLOWED, _MOST_READ = 3, 100, 3_000


def hints(situation: Situation) -> Iterator[Message | None]:
    placed = (
        (each, situation.locate(each.path))
        for each in situation.findings
        if _is_about_an_import(each)
    )
    by_file: dict[Path, list[Finding]] = {}
    for finding, path in placed:
        if path and path.suffix in SUFFIXES:
            by_file.setdefault(path, []).append(finding)
    importers = [_Importer(situation, path, by_file[path]) for path in list(by_file)[:_MOST_FILES]]
    for look in (_Importer.other_file, _Importer.other_exporter, _Importer.runner_only_in_bun):
        yield next(filter(None, map(look, importers)), None)


def _is_about_an_import(finding: Finding) -> bool:
    return bool(re.search(f"{_NO_FILE}|{_NO_EXPORT}|{_UNDEFINED}|bun:test", finding.message))


def other_runner(project: NodeProject, importer: Path, module: str) -> Message | None:
    """One file imports a test runner that the package's other tests do not use."""
    if module not in _RUNNERS:
        return None
    sources = Habits(project.worktree, project.folder, importer).sources()
    usual = [each for each in _RUNNERS if each != module and sources[target(importer, each)]]
    is_alone = sources[target(importer, module)] == 1 and len(usual) == 1
    return say("node.other_runner", usual=usual[0], module=module) if is_alone else None


class _Importer:
    def __init__(self, situation: Situation, path: Path, findings: list[Finding]) -> None:
        self.situation, self.path = situation, path
        self.messages = [each.message for each in findings]
        self.project = NodeProject.nearest(path, situation.worktree)

    def other_file(self) -> Message | None:
        """A relative import finds nothing: git knows where it went, or one file has that name."""
        for module in re.findall(_NO_FILE, "\n".join(self.messages))[:_MOST_FILES]:
            place, files = target(self.path, module), self._files
            if place in files:
                continue
            olds = [f"{place}{index}{end}" for index in ("", "/index") for end in SUFFIXES]
            if move := moved_to(self.situation.root, list(map(self._shown, map(Path, olds)))):
                where = self._way(self.situation.root / move[1], module)
                return say("node.renamed_file", old=move[0], **where)
            fits = [each for at, each in files.items() if Path(at).name == Path(place).name]
            if re.search(rf"(?<!/index){_ENDING}", module):  # a file, so no folder's index
                fits = [each for each in fits if each.stem != "index"]
            if len(fits) == 1 and fits[0] != self.path and self._may_serve(fits[0], module):
                return say("node.moved_file", wrong=module, **self._way(fits[0], module))
        return None

    def other_exporter(self) -> Message | None:
        if not (said := [e for e in self.messages if re.search(f"{_NO_EXPORT}|{_UNDEFINED}", e)]):
            return None
        text, files = read_text(self.path), self._files
        for statement in statements(text):
            if source := files.get(target(self.path, statement.module)):
                about = ((n, _lines_about(n, said)) for n in _named(text, statement))
                named = {name: lines for name, lines in about if lines}
                if found := self._exporter(source, statement.module, named):
                    return found
        return None

    def runner_only_in_bun(self) -> Message | None:
        """The other runners are packages, for which dep-fix speaks."""
        is_missed = any("'bun:test'" in each or "url bun:test" in each for each in self.messages)
        return (
            other_runner(self.project, self.path, "bun:test")
            if self.project and is_missed
            else None
        )

    def _exporter(self, source: Path, module: str, said: dict[str, str]) -> Message | None:
        text, lacking = read_text(source), []
        for name, words in said.items():
            if re.search(_DEFINES.format("", re.escape(name)), text):
                listed = rf"\bexports?\b[^;=()]*?(?<![\w$]){re.escape(name)}\b|\bexports\b|export ="
                if not re.search(_NO_EXPORT, words) and not re.search(listed, text):
                    return say("node.unexported", name=name, file=self._shown(source))
            elif re.search(_NO_EXPORT, words) or not self._may_export(source, name):
                lacking.append(name)
        if not lacking or len(self._files) > _MOST_READ:
            return None
        texts = {each: read_text(each) for each in self._files.values()}
        owners = {
            name: [
                f for f in texts if re.search(_DEFINES.format("export ", re.escape(name)), texts[f])
            ]
            for name in lacking
        }
        if not (owner := next((each[0] for each in owners.values() if len(each) == 1), None)):
            return None
        if owner in (source, self.path):
            return None
        names = [f"`{name}`" for name, each in owners.items() if owner in each]
        return say("node.other_exporter", names=names, **self._way(owner, module))

    def _may_export(self, file: Path, name: str) -> bool:
        """False only if neither it nor any file whose exports it passes on has the word."""
        queue, files = [file], self._files
        for each in queue:
            text = read_text(each)
            if uses(name).search(text) or "exports" in text or len(queue) > _MOST_FOLLOWED:
                return True
            for module in re.findall(_EXPORTS_ALL, text):
                if not (following := files.get(target(each, module))):
                    return True
                queue += {following} - set(queue)
        return False

    def _may_serve(self, file: Path, module: str) -> bool:
        """Otherwise it is a namesake of a file that has yet to be written."""
        text = read_text(self.path)
        names = (
            n for each in statements(text) if each.module == module for n in _named(text, each)
        )
        return all(self._may_export(file, name) for name in names)

    @cached_property
    def _files(self) -> dict[str, Path]:
        """The package's scripts, by the name that `target` gives each."""
        root, names = self.situation.root, self.situation.worktree.names
        folder = self.project.folder if self.project else root
        paths = (root / name for name in names if name.endswith(SUFFIXES))
        own = (each for each in paths if each.is_relative_to(folder) and each.exists())
        return {target(each, f"./{each.name}"): each for each in own}

    def _way(self, file: Path, like: str) -> dict[str, str]:
        """How the importer reaches a file, with an ending if the import `like` has one."""
        place = target(file, f"./{file.name}")
        ending = "".join(re.findall(_ENDING, like))
        if ending or self.path.is_relative_to(place):
            place = str(file.with_suffix(""))
        ending = (
            file.suffix if "t" in ending else ending and file.suffix.replace("t", "j").rstrip("x")
        )
        right = os.path.relpath(place, self.path.parent) + ending
        right = right if right.startswith("../") else f"./{right}"
        return {"file": self._shown(file), "importer": self._shown(self.path), "right": right}

    def _shown(self, path: Path) -> str:
        return self.situation.relative(path)


def _named(text: str, statement: Statement) -> list[str]:
    """What a statement asks its module for by name."""
    items = (
        text[slice(*at)] for name, at in statement.names.items() if name not in statement.whole
    )
    return [name for each in items if (name := each.removeprefix("type ").split()[0]) != "default"]


def _lines_about(name: str, messages: list[str]) -> str:
    """A test runner calls an import `(0 , _module.name)`. In `cart.name` it is not one."""
    spelt = re.escape(name)
    about = (
        rf"""['"]{spelt}['"]|(?:\(0 ?, (?:[\w$]+\.)?|__\w+__\.|(?<![\w$.])){spelt}\)? is not a """
    )
    return "\n".join(each for each in messages if re.search(about, each))
