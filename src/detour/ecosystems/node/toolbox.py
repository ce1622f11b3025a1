"""The project's own copy of a tool, and how the failed command came to start it."""

import os
import shlex
import shutil
from functools import cache
from pathlib import Path

from detour.core.model import Argv
from detour.ecosystems.node import well_known
from detour.ecosystems.node.project import NodeProject
from detour.fix.linters import Invocation, Linter, Profile, invocation, start
from detour.fix.proposal import Situation
from detour.fix.tool_calls import written_calls
from detour.host.project_files import folders_up, scripts_in

_SETTINGS = {"biome": ("biome.json*", ".biome.json*"), "markdownlint-cli2": (".markdownlint*",)}
_ANY_VERB = ("check", "ci")  # of Biome's, each does the work of `lint` and of `format`


class Toolbox:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self.calls = cache(lambda program: list(written_calls(situation, program)))

    def runs(self, program: str) -> bool:
        return bool(self.calls(program))

    def program(self, name: str, path: Path) -> Argv | None:
        """The installed copy nearest to a file. `npx` is never asked: it would download one."""
        project = NodeProject.nearest(path, self._situation.worktree)
        packages = {name, f"{name}-cli", well_known.PROGRAMS.get(name, name)}
        if project and project.linker == "pnp" and any(map(project.has_installed, packages)):
            return ("yarn", "run", "--binaries-only", name)
        places = [str(folder / "node_modules/.bin") for folder in self._folders(path)]
        found = shutil.which(name, path=":".join([*places, self._situation.env.get("PATH", "")]))
        return (found,) if found else None

    def linter(self, profile: Profile, path: Path) -> Linter | None:
        if not (program := self.program(profile.program, path)):
            return None
        line, cwd = self._call(profile, path)
        linter = start(profile, program, line, cwd, self._situation.env)
        if (line and linter.options) or (line and is_configured(profile, cwd)):
            return linter
        # A runner may have moved into the package, and some tools read settings where they run.
        configured = (folder for folder in self._folders(path) if is_configured(profile, folder))
        return linter._replace(cwd=next(configured, cwd))

    def is_the_projects(self, profile: Profile, path: Path) -> bool:
        """Whether the step, a script or a file of settings shows that the tool is in use here."""
        folders = self._folders(path)
        lines = (line for folder in folders for line in scripts_in(folder).values())
        if self._call(profile, path)[0] or any(profile.program in line for line in lines):
            return True
        return any(is_configured(profile, folder) for folder in folders)

    def _folders(self, path: Path) -> list[Path]:
        return folders_up(path, self._situation.root)

    def _call(self, profile: Profile, path: Path) -> tuple[str, Path]:
        """Of the step's calls of a tool, the one that is most nearly about this file."""
        ranked = [((False, -1), "", self._situation.cwd)]
        verb = profile.command.split()[1:]
        for call in self.calls(profile.program):
            words = [profile.program, *call.words]
            if verb and "".join(words[1:2]) in _ANY_VERB:
                words[1:2] = verb
            if (read := invocation(profile, line := shlex.join(words))) is None:
                continue
            is_named = _names(read, call.folder, path)
            if is_named or path.is_relative_to(call.folder):
                ranked.append(((is_named, len(call.folder.parts)), line, call.folder))
        return max(ranked, key=lambda each: each[0])[1:]


def _names(read: Invocation, folder: Path, path: Path) -> bool:
    stems = (target.partition("*")[0] for target in read.targets or ("",))
    return any(path.is_relative_to(os.path.normpath(folder / stem)) for stem in stems)


def is_configured(profile: Profile, folder: Path) -> bool:
    name = profile.program
    patterns = _SETTINGS.get(name, (f"{name}.config.*", f".{name}*"))
    return any(any(folder.glob(pattern)) for pattern in patterns)
