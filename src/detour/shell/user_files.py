"""The user's own files, as the installers change them: in memory first, and only as shown."""

import os
import stat
import tempfile
from pathlib import Path
from typing import NamedTuple, NoReturn

from detour.core.errors import DetourError, FileChangedError
from detour.host.diffs import unified_diff
from detour.host.files import read_if_present
from detour.host.saved_files import SavedFiles
from detour.host.swapping import look
from detour.shell.functions import write_functions
from detour.text import Message, say

MAX_BYTES = 64 * 2**20
MADE_IT = b" (made this file)"  # in a line's mark: the file goes when its last line does


class SettingsError(DetourError):
    error_type = "BAD_SETTINGS"


class UserFile:
    def __init__(self, file: str | Path) -> None:
        path = self.path = Path(file)
        try:
            if path.exists() and not (path.is_file() and path.stat().st_size <= MAX_BYTES):
                self.refuse(say("agents.not_a_file", limit=MAX_BYTES // 2**20))
            self.before = read_if_present(path)
        except OSError as error:
            self.refuse(error.strerror)

    def refuse(self, problem: object) -> NoReturn:
        raise SettingsError(say("agents.unreadable", file=self.path, problem=problem)) from None

    @property
    def after(self) -> bytes | None:
        raise NotImplementedError

    @property
    def diff(self) -> str:
        return unified_diff(str(self.path).lstrip("/"), self.before, self.after)

    def require_ready(self) -> None:
        """A file is replaced whole, which its own mode would not stop."""
        if read_if_present(self.path) != self.before:
            raise FileChangedError(say("agents.changed_meanwhile", file=self.path))
        target = Path(os.path.realpath(self.path))
        folder = next(each for each in target.parents if each.exists())
        is_locked = target.exists() and not target.stat().st_mode & stat.S_IWUSR
        if is_locked or not os.access(folder, os.W_OK):
            message = say("shell.read_only", file=target if is_locked else folder)
            raise DetourError(message, "CANNOT_WRITE")

    def save(self) -> None:
        """A linked file, as in a dotfiles repository, stays linked."""
        target = Path(os.path.realpath(self.path))
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            files, found = SavedFiles(Path(scratch)), look(target)
            mode = found["mode"] if found else 0o600
            expected, new = (files.keep(data, mode) for data in (self.before, self.after))
            if not files.put(target, expected, new):
                changed = say("agents.changed_meanwhile", file=self.path)
                raise FileChangedError(next(iter(files.remarks), changed))


class Plan(NamedTuple):
    files: tuple[UserFile, ...]  # those that change
    notes: tuple[Message, ...] = ()
    needs_functions: bool = False

    @property
    def diff(self) -> str:
        return "".join(file.diff for file in self.files)

    def carry_out(self) -> None:
        for file in self.files:
            file.require_ready()
        if self.needs_functions:
            write_functions()
        for file in self.files:
            file.save()


def changed(*files: UserFile) -> tuple[UserFile, ...]:
    return tuple(file for file in dict.fromkeys(files) if file.after != file.before)
