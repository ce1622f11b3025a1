"""Read files and apply a model's edits to them: exactly, or not at all."""

import contextlib
import os
import shlex
from collections.abc import Callable
from pathlib import Path

from detour.core.errors import DetourError, FileChangedError, UsageError
from detour.engine.edits.failures import FailuresInMemory, FailuresOnDisk
from detour.engine.edits.files import Draft, Project, Step
from detour.engine.edits.results import (
    FileContent,
    HashMismatchError,
    PatchedFile,
    PatchLimitError,
    PatchResult,
    digest,
)
from detour.engine.recorded_change import write_files
from detour.fix.files import WriteFile
from detour.patch.apply import rewrite
from detour.patch.document import read_document
from detour.patch.model import AlreadyAppliedError, InvalidDiffError
from detour.patch.parse import parse
from detour.patch.validity import newly_broken
from detour.store.state import find_root
from detour.text import Message, say

MAX_RACES = 5  # times that a change is worked out afresh because another writer came first
_Path = str | os.PathLike[str]


class PatchSession:
    """One agent's edits to the project that holds `directory`, where relative paths start.

    Failed edits are counted for as long as this object lives, or under a `session` name
    across processes. Every refusal is a `DetourError`, and leaves every file as it was.
    """

    def __init__(self, directory: _Path = ".", *, session: str | None = None) -> None:
        root = Path(find_root(directory))
        self._project = Project(root, Path(os.path.realpath(directory)))
        self._session = session or None
        self._failures = FailuresOnDisk(root, session) if session else FailuresInMemory()

    def read_file(self, path: _Path) -> FileContent:
        """The file's text, and the hash to pass as `base_hash` when changing it."""
        file = self._project.resolve(path)
        name, data = self._project.name(file), Draft(self._project).original(file)
        if data is None:
            raise DetourError(say("patch.missing", path=name), "NO_SUCH_FILE")
        return FileContent(name, read_document(data).text, digest(data) or "")

    def safe_patch(
        self, path: _Path | None, edit: str, base_hash: str | None = None
    ) -> PatchResult:
        """Apply a unified diff, SEARCH/REPLACE blocks or a `*** Begin Patch` envelope.

        With None for `path`, the edit names its files, and all of them change or none.
        """
        file = None if path is None else self._project.resolve(path)
        return self._commit(lambda draft: self._draft_edit(draft, file, edit, base_hash))

    def write_file(self, path: _Path, content: str, base_hash: str | None = None) -> PatchResult:
        """Create a file, or replace its text while keeping its encoding and line endings."""
        file = self._project.resolve(path)

        def draft_content(draft: Draft) -> None:
            self._check_hash(draft, file, base_hash)
            try:
                draft.put(file, rewrite(content, draft.original(file), file.name))
            except InvalidDiffError as error:
                raise InvalidDiffError(self._about(file, error.message)) from None

        return self._commit(draft_content)

    def _draft_edit(
        self, draft: Draft, file: Path | None, edit: str, base_hash: str | None
    ) -> None:
        if file:
            self._check_hash(draft, file, base_hash)
        try:
            steps = self._project.steps(parse(edit, self._project.is_file), file)
        except InvalidDiffError as error:
            if not file and error.file and self._project.is_file(error.file):
                file = self._project.resolve(error.file)
            raise self._counted(draft, file, error.message) if file else error from None
        if base_hash and not file:
            if len({step.path for step in steps}) > 1:
                raise UsageError(say("patch.one_hash"))
            self._check_hash(draft, steps[0].path, base_hash)
        self._take(draft, steps)

    def _take(self, draft: Draft, steps: list[Step]) -> None:
        landed: dict[Path, Message] = {}
        for step in steps:
            try:
                draft.take(step)
            except AlreadyAppliedError as error:
                landed[step.path] = error.message
            except InvalidDiffError as error:
                raise self._counted(draft, step.path, error.message) from None
        file, why = next(iter(landed.items()), (steps[0].path, say("patch.changes_nothing")))
        if not any(map(_changes_something, draft.writes())):
            raise AlreadyAppliedError(self._about(file, why))
        if landed:
            raise self._counted(draft, file, say("patch.part_applied"))

    def _counted(self, draft: Draft, file: Path, why: Message) -> InvalidDiffError:
        """Count an invalid edit against a file; the second in a row gets other advice."""
        problem = self._about(file, why)
        if not self._failures.is_second(file):
            return InvalidDiffError(problem)
        current = digest(draft.original(file))
        return PatchLimitError(self._fallback(file, problem, current), current)

    def _fallback(self, file: Path, problem: Message, current: str | None) -> Message:
        name = os.path.relpath(file, self._project.directory)
        name = f"./{name}" if name.startswith("-") else name
        advice = say("patch.limit_new", path=name)
        if current:
            advice = say("patch.limit", path=name, hash=current)
        if self._session:
            words = ["detour", "patch", name, "--write", f"--session={self._session}"]
            command = shlex.join([*words, "--base-hash", current] if current else words)
            advice = say("patch.limit_command", advice=advice, command=command)
        return say("patch.limit_reached", advice=advice, problem=problem)

    def _about(self, file: Path, problem: Message) -> Message:
        return say("patch.about", path=self._project.name(file), problem=problem)

    def _check_hash(self, draft: Draft, file: Path, base_hash: str | None) -> None:
        data = draft.original(file)
        if not base_hash or base_hash.strip().lower() == digest(data):
            return
        self._failures.reset(file)
        name = self._project.name(file)
        if data is None:
            raise HashMismatchError(say("patch.hash_gone", path=name), None, None)
        message = say("patch.hash_mismatch", path=name, hash=digest(data))
        raise HashMismatchError(message, digest(data), read_document(data).text)

    def _commit(self, fill: Callable[[Draft], None]) -> PatchResult:
        """A writer that loses a race starts again, and so meets its base hash or the new text."""
        for _ in range(MAX_RACES):
            with contextlib.suppress(FileChangedError):
                return self._write(fill)
        return self._write(fill)

    def _write(self, fill: Callable[[Draft], None]) -> PatchResult:
        draft = Draft(self._project)
        fill(draft)
        writes = {self._project.name(write.path): write for write in draft.writes()}
        needed = {name: write for name, write in writes.items() if _changes_something(write)}
        run_id = None
        if needed:
            run_id = write_files(
                self._project.root,
                list(needed.values()),
                unit_type="patch",
                unit_id=next(iter(needed)),
                summary=say("patch.summary", count=len(needed)),
                session=self._session,
            )
        for write in writes.values():
            self._failures.reset(write.path)
        files = (PatchedFile(name, _change(w), digest(w.after)) for name, w in writes.items())
        warnings = (
            newly_broken(name, write.before, write.after)
            for name, write in needed.items()
            if write.before is not None and write.after is not None
        )
        return PatchResult(tuple(files), run_id, tuple(filter(None, warnings)))


def _changes_something(write: WriteFile) -> bool:
    return write.before != write.after or write.mode is not None


def _change(write: WriteFile) -> str:
    if not _changes_something(write):
        return "unchanged"
    if write.after is None:
        return "deleted"
    return "created" if write.before is None else "updated"
