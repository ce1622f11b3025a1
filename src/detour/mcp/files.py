"""One connection's patch session, on a plain project or through a synced clone."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.engine.edits.files import Project
from detour.engine.edits.results import PatchResult
from detour.engine.edits.session import PatchSession
from detour.engine.sync.clone import Clone
from detour.patch.parse import parse
from detour.text import say

Json = dict[str, object]


class OffLimits(NamedTuple):
    """Settings files. Once approved, these tools answer to none of the agent's own rules."""

    names: Sequence[str] = ()  # in any folder of the project
    paths: Sequence[str] = ()  # absolute

    def hold(self, root: Path, path: Path) -> bool:
        """Without regard to case, as on macOS, and wherever a link of that name leads."""
        inside = f"/{os.path.relpath(path, root)}/".lower()
        places = (os.path.realpath(root / each).lower() for each in (*self.names, *self.paths))
        # A worktree may itself lie in an agent's folder.
        within = (place for place in places if not root.as_posix().lower().startswith(f"{place}/"))
        is_named = any(f"/{name}/" in inside for name in self.names)
        return is_named or any(f"{path}/".lower().startswith(f"{place}/") for place in within)


class _Session(PatchSession):
    def __init__(self, directory: str, off_limits: OffLimits) -> None:
        class Guarded(Project):
            def resolve(self, name: str | os.PathLike[str], from_root: bool = False) -> Path:
                path = super().resolve(name, from_root)
                spelled = Path(os.path.abspath((self.root if from_root else self.directory) / name))
                if any(off_limits.hold(self.root, each) for each in (path, spelled)):
                    raise DetourError(say("mcp.settings_file", path=self.name(path)), "BAD_PATH")
                return path

        super().__init__(directory)
        self._project = Guarded(*self._project)


class Files:
    def __init__(self, directory: str, off_limits: OffLimits) -> None:
        self._session = _Session(directory, off_limits)

    def read(self, path: str) -> Json:
        return self._session.read_file(path).as_json()

    def patch(self, path: str | None, edit: str, base_hash: str | None) -> Json:
        return self._session.safe_patch(path, edit, base_hash).as_json()

    def write(self, path: str, content: str, base_hash: str | None) -> Json:
        return self._session.write_file(path, content, base_hash).as_json()


class SyncedFiles(Files):
    """Each change is made on the newest commit, and only its own files are committed."""

    def __init__(self, directory: str, off_limits: OffLimits) -> None:
        super().__init__(directory, off_limits)
        self._clone = Clone(directory)
        self._project = Project(self._clone.root, Path(directory))

    def read(self, path: str) -> Json:
        with self._clone.read() as synced:
            return super().read(path) | {"sync": synced.as_json()}

    def patch(self, path: str | None, edit: str, base_hash: str | None) -> Json:
        change = partial(self._session.safe_patch, path, edit, base_hash)
        return self._commit(self._touched(path, edit), change)

    def write(self, path: str, content: str, base_hash: str | None) -> Json:
        change = partial(self._session.write_file, path, content, base_hash)
        return self._commit([self._project.resolve(path)], change)

    def _commit(self, paths: list[Path], change: Callable[[], PatchResult]) -> Json:
        message = say("mcp.commit", files=[self._project.name(path) for path in paths])
        with self._clone.write(str(message), paths) as synced:
            if synced.status == "FAILED":
                raise DetourError(say("mcp.not_written", reason=synced.note), "SYNC_FAILED")
            result = change()
        return result.as_json() | {"sync": synced.as_json()}

    def _touched(self, path: str | None, edit: str) -> list[Path]:
        file = None if path is None else self._project.resolve(path)
        try:
            steps = self._project.steps(parse(edit), file)
        except DetourError:
            if file is None:
                raise
            return [file]  # the session refuses it again, and counts that against the file
        return list(dict.fromkeys(p for step in steps for p in (step.path, step.new_path) if p))
