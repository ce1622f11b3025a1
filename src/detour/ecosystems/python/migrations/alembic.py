"""Alembic's own `merge` and `revision --autogenerate`, run in a stand-in for the project."""

import os
import re
import shlex
from functools import partial
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.shell import commands
from detour.ecosystems.python.environment import Environment
from detour.ecosystems.python.migrations.revisions import (
    Revision,
    clashes,
    heads_of,
    history,
    read_revision,
)
from detour.fix.files import RunCommand, WriteFile
from detour.fix.installing import last_words
from detour.fix.proposal import Decline, Ending, Fix, Proposal, Situation
from detour.fix.relaunch import shown
from detour.fix.relocking import files_named, require_unchanged
from detour.fix.suspicion import is_no_better, printed
from detour.host.programs import run_tool
from detour.host.project_files import read_text
from detour.host.shadow import shadow
from detour.text import say

_TIMEOUT = 120.0
_MOST_NAMED = 5
_LOCATION = r"""(?m)^(?:script_location|version_locations) *[=:] *["'\[]*([^"'\n]*)"""
_PLAIN = ("alembic", "cd", "echo", "head", "tail", "tee", "grep")
_CHOOSES = r"\w+=|-[xn]|--name|--env|(?:.*/)?(?:env|dotenv|direnv|pipenv)$"
_REMOVAL = r"(?m)Detected removed (column|table) '([^'\n]+)'"


def propose(situation: Situation, environment: Environment, state: str) -> Proposal:
    """`state` is "heads", "changes", "behind", or "counted" if the step merely lists the heads."""
    if not (project := _Project.find(situation, environment)) or not project.locations:
        return None
    has_several = len(heads_of(project.revisions)) > 1
    if state == "behind":
        command = project.command("upgrade", "heads" if has_several else "head")
        return Decline(say("drift.not_applied", command=command))
    if state == "changes":
        return project.generating()
    return project.merging() if has_several or state == "heads" else None


def may_choose_a_database(line: str) -> bool:
    """By a variable, an option or a recipe. Alembic, run without those, would open another."""
    return any(
        each.program not in _PLAIN
        or (each.program == "alembic" and any(re.match(_CHOOSES, word) for word in each.words))
        for each in commands(line)
    )


class _Project:
    def __init__(self, situation: Situation, environment: Environment, settings: Path) -> None:
        self.situation, self.environment, self.settings = situation, environment, settings
        texts = (read_text(settings), read_text(settings.with_name("pyproject.toml")))
        self.locations = [each.strip() for text in texts for each in re.findall(_LOCATION, text)]
        # A relative location starts from where the command ran.
        here = str(settings.parent)
        places = (situation.cwd / each.replace("%(here)s", here) for each in self.locations)
        self.cwd = situation.cwd if any(map(Path.is_dir, places)) else settings.parent
        self.folder = (self.cwd / "".join(self.locations[:1]).replace("%(here)s", here)).resolve()
        paths = (situation.root / name for name in situation.worktree.names if name.endswith(".py"))
        self.files = {p: p.read_bytes() for p in paths if self.folder in p.parents and p.is_file()}
        read = (read_revision(data.decode(errors="replace")) for data in self.files.values())
        self.revisions = {each.id: each for each in read if each}

    @classmethod
    def find(cls, situation: Situation, environment: Environment) -> "_Project | None":
        chosen = re.search(r"(?:-c|--config)[= ](\S+\.ini)", situation.failure.command)
        named = chosen and situation.locate(chosen[1])
        found = [named] if named else files_named(situation, situation.root, "alembic.ini")
        found = [path for path in found if path.parent == situation.cwd] or found
        return cls(situation, environment, found[0]) if len(found) == 1 else None

    def command(self, *words: str) -> str:
        place, file = shown(self.situation, self.cwd), self.settings
        config = () if file == self.cwd / "alembic.ini" else ("-c", self._from_cwd(file))
        return f"cd {shlex.quote(place)} && " * (place != ".") + shlex.join(
            ("alembic", *config, *words)
        )

    def _from_cwd(self, path: Path) -> str:
        return os.path.relpath(path, self.cwd)

    def merging(self) -> Proposal:
        heads, command = heads_of(self.revisions), self.command("merge", "heads")
        if len(heads) < 2:
            return Decline(say("drift.heads_apart", command=command)) if not heads else None
        lines = [history(self.revisions, head) for head in heads]
        own = set.union(*lines) - set.intersection(*lines)
        if (
            len(heads) > 2
            or not set.intersection(*lines)
            or any(self.revisions[n].is_labelled for n in own)
        ):
            return Decline(say("drift.heads_apart", command=command))
        if names := clashes(self.revisions, *heads):
            return Decline(say("drift.heads_clash", names=names[:_MOST_NAMED], command=command))
        summary = say("drift.merge_heads", files=self.situation.relative(self.folder))
        return self._fix(Fix(summary), "merge", "-m", "merge heads", *heads)

    def generating(self) -> Proposal:
        if removed := re.findall(_REMOVAL, printed(self.situation)):
            changes = [f"drop {sort} {name}" for sort, name in removed[:_MOST_NAMED]]
            command = self.command("revision", "--autogenerate")
            return Decline(say("drift.would_lose", changes=changes, command=command))
        if may_choose_a_database(self.situation.failure.command):
            command = self.command("revision", "--autogenerate")
            return Decline(say("drift.own_database", command=command))
        summary = say("drift.write_revision", path=self.situation.relative(self.folder))
        outline = Fix(summary, then=Ending.LEFT, notes=(say("drift.fails_until_applied"),))
        return self._fix(outline, "revision", "--autogenerate", "-m", "add to the schema")

    def _fix(self, outline: Fix, *words: str) -> Proposal:
        is_ours = self.situation.worktree.owns(self.folder) and len(self.locations) == 1
        if not is_ours or self.locations[0].startswith("/") or not self.folder.is_dir():
            return Decline(say("drift.run_alembic", command=self.command(*words)))
        python, config = str(self.environment.python), self._from_cwd(self.settings)
        argv = (python, "-B", "-m", "alembic", "-c", config, *words)
        outline = outline._replace(
            actions=(RunCommand(argv, self.cwd),),
            persists=partial(is_no_better, self.situation.failure),
            notes=(say("drift.apply_it", command=self.command("upgrade", "head")), *outline.notes),
        )
        return outline._replace(prepare=lambda: outline._replace(actions=self._written_by(argv)))

    def _written_by(self, argv: tuple[str, ...]) -> tuple[WriteFile, ...]:
        root = self.situation.root
        settings = (self.settings, self.settings.with_name("pyproject.toml"))
        given = self.files | {path: path.read_bytes() for path in settings if path.is_file()}
        real = {self.folder / "versions/.stand-in": b"", self.cwd / ".stand-in": b""}
        with shadow(root, given | real) as top:
            cwd = top / self.cwd.relative_to(root)
            done = run_tool(argv, cwd, env=self.situation.env, timeout=_TIMEOUT)
            found = (top / self.folder.relative_to(root)).rglob("*.py")
            made = {root / p.relative_to(top): p.read_bytes() for p in found if not p.is_symlink()}
        require_unchanged(given)
        new = {path: data for path, data in made.items() if path not in given}
        revisions = [read_revision(data.decode(errors="replace")) for data in new.values()]
        if not done.ok or len(revisions) != 1 or not revisions[0]:
            output = last_words(done)
            raise DetourError(
                say("system.command_failed", command="alembic", code=done.code, output=output)
            )
        self._require_additive(revisions[0])
        return tuple(WriteFile(path, None, data) for path, data in new.items())

    def _require_additive(self, revision: Revision) -> None:
        if others := [each for each in revision.operations if not each.only_adds]:
            key = (
                "drift.would_lose"
                if any("drop_" in each.verb for each in others)
                else "drift.not_additive"
            )
            command = self.command("revision", "--autogenerate")
            raise DetourError(say(key, changes=[*map(str, others[:_MOST_NAMED])], command=command))
