"""The files that an edit touches: where they are, what they hold, and what they would become."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.fix.files import WriteFile
from detour.patch.apply import apply
from detour.patch.document import check_size
from detour.patch.model import AlreadyAppliedError, FileEdit, InvalidDiffError, Operation
from detour.patch.syntax import clip
from detour.store.state import LOCAL_FOLDER, user_folder
from detour.text import say

_PRIVATE = frozenset({".git", LOCAL_FOLDER})
_NEW_MODE = 0o644


class Step(NamedTuple):
    edit: FileEdit
    path: Path
    new_path: Path | None = None  # of a rename or a copy


class Project(NamedTuple):
    root: Path
    directory: Path  # relative names start here

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def resolve(self, name: str | os.PathLike[str], from_root: bool = False) -> Path:
        """Follow `..` and links, and refuse whatever is not the project's own."""
        if os.fspath(name).endswith("/"):  # a Path would drop the slash, and name a new file
            raise DetourError(say("patch.not_a_file", path=clip(os.fspath(name))), "BAD_PATH")
        spelled = (self.root if from_root else self.directory) / name
        try:
            path = Path(os.path.realpath(spelled))
        except ValueError:  # a NUL, or text that no file name can hold
            raise _bad_path(name) from None
        if not path.is_relative_to(self.root) or path.is_relative_to(
            os.path.realpath(user_folder())
        ):
            raise _bad_path(name)
        # Without regard to case, as macOS would read it. `.git` may itself be a link.
        private = (path.is_relative_to(os.path.realpath(self.root / each)) for each in _PRIVATE)
        if any(private) or not _PRIVATE.isdisjoint(self.name(path).lower().split("/")):
            raise _bad_path(name)
        return path

    def is_file(self, name: str) -> bool:
        return os.path.isfile(self.directory / name)

    def steps(self, edits: Sequence[FileEdit], file: Path | None) -> list[Step]:
        """Tie each part of an edit to its file. `file` is the one that the caller named."""
        if file is None:
            return [self._step(edit) for edit in edits]
        alone = len({edit.name for edit in edits} - {None}) <= 1
        return [self._step_for(edit, file, alone) for edit in edits]

    def _step(self, edit: FileEdit) -> Step:
        if edit.name is None:
            raise InvalidDiffError(say("patch.no_file_name"))
        if edit.new_name and edit.operation is Operation.UPDATE:
            names = {"old": clip(edit.name), "new": clip(edit.new_name)}
            raise InvalidDiffError(say("patch.two_names", **names))
        path = self.resolve(edit.name, edit.from_git)
        spelled = (self.root if edit.from_git else self.directory) / edit.name
        if edit.operation in (Operation.DELETE, Operation.RENAME) and os.path.islink(spelled):
            raise InvalidDiffError(say("patch.not_text", path=clip(edit.name)))
        new_path = self.resolve(edit.new_name, edit.from_git) if edit.new_name else None
        return Step(edit, path, None if new_path == path else new_path)

    def _step_for(self, edit: FileEdit, file: Path, alone: bool) -> Step:
        """A made-up name such as `a/file.py` gives way to the caller's; a real one does not."""
        if edit.name is None:
            return Step(edit, file)
        if edit.operation is not Operation.UPDATE:
            step = self._step(edit)
            if file in (step.path, step.new_path):
                return step
        else:
            base = self.root if edit.from_git else self.directory
            named = {os.path.realpath(base / name) for name in (edit.name, edit.new_name) if name}
            if str(file) in named or (alone and not any(map(os.path.isfile, named))):
                return Step(edit, file)
        raise InvalidDiffError(say("patch.other_file", named=clip(edit.name), path=self.name(file)))


class Draft:
    """The files as they were read once, and as the steps so far have left them."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._before: dict[Path, bytes | None] = {}
        self._after: dict[Path, bytes | None] = {}
        self._modes: dict[Path, int] = {}

    def original(self, path: Path) -> bytes | None:
        if path not in self._before:
            self._before[path] = self._read(path)
        return self._before[path]

    def current(self, path: Path) -> bytes | None:
        return self._after.get(path, self.original(path))

    def put(self, path: Path, content: bytes | None) -> None:
        self.original(path)
        self._after[path] = content

    def take(self, step: Step) -> None:
        edit, path, new_path = step
        copying = edit.operation is Operation.COPY  # git copies the file as it was before the diff
        if new_path and self.current(path) is None and self.current(new_path) is not None:
            raise AlreadyAppliedError(say("patch.already_applied"))
        content = apply(edit, self.original(path) if copying else self.current(path), path.name)
        if new_path:
            if self.current(new_path) is not None:
                raise InvalidDiffError(
                    say("patch.target_exists", path=self._project.name(new_path))
                )
            self._modes[new_path] = self._mode(path)
            if not copying:
                self.put(path, None)
        target = new_path or path
        self.put(target, content)
        if edit.executable is not None and edit.executable != bool(self._mode(target) & 0o100):
            mode = self._mode(target)
            self._modes[target] = mode | (mode & 0o444) >> 2 if edit.executable else mode & ~0o111

    def writes(self) -> list[WriteFile]:
        """One for each file that was put, changed or not."""
        return [
            WriteFile(path, self._before[path], after, self._modes.get(path))
            for path, after in self._after.items()
        ]

    def _mode(self, path: Path) -> int:
        if path in self._modes or not path.exists():
            return self._modes.get(path, _NEW_MODE)
        return stat.S_IMODE(path.stat().st_mode)

    def _read(self, path: Path) -> bytes | None:
        name = clip(self._project.name(path))
        try:
            found = path.stat()
            if not stat.S_ISREG(found.st_mode):
                raise DetourError(say("patch.not_a_file", path=name), "BAD_PATH")
            check_size(found.st_size)
            return path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            message = say("patch.unreadable", path=name, error=error.strerror)
            raise DetourError(message, "BAD_PATH") from error


def _bad_path(name: str | os.PathLike[str]) -> DetourError:
    return DetourError(say("patch.outside", path=clip(os.fspath(name))), "BAD_PATH")
