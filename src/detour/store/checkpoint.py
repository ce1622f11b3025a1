"""What one fix changed, written down before each change so that it can be reversed after a kill.

Files are copied, not snapshotted by git, which cannot restore filtered, ignored or nested files
exactly. The manifest only grows: a later line with the same `entry` adds to an earlier one.
"""

import contextlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from detour.core.errors import DetourError, FileChangedError
from detour.host import pulse
from detour.host.diffs import unified_diff
from detour.host.saved_files import SavedFiles
from detour.host.swapping import FileState, look, same_content
from detour.store import journal, jsonl
from detour.store.reversals import module_for
from detour.store.shapes import fits, os_text
from detour.text import Message, say

# "open" is half-applied: its own check has not passed.
Stage = Literal["open", "kept", "rolled-back", "undone"]
MOST_NAMED = 10
_FILE, _DAMAGED = "file", "damaged"
# A program made the change, so it cannot be told from a save that was made while that ran.
_OBSERVED = {"observed": True}
_MODE = (lambda mode: isinstance(mode, int) and 0 <= mode <= 0o7777, None)
_STATE = ({"sha256!": os_text, "mode!": _MODE}, {"link!": os_text}, None)
_FILE_DATA = {"path!": os_text, "before!": _STATE, "after": _STATE, "new_folders!": [os_text]}


class Entry(NamedTuple):
    kind: str
    data: dict[str, Any]


class FileChange(NamedTuple):
    name: str
    before: bytes | None
    after: bytes | None


class Checkpoint:
    def __init__(self, folder: Path, root: Path) -> None:
        self.folder, self.root = folder, root
        self.files = SavedFiles(folder)
        self.header: dict[str, Any] = {}
        self.entries: dict[int, Entry] = {}
        self.remarks = self.files.remarks  # what an action has to tell the user; not stored
        self.may_hold_others_work = False  # it took on whatever changed while a program ran
        self._is_late = False
        self._unclaimed: list[str] = []
        for record in jsonl.read(str(folder / "manifest.jsonl")).records:
            self._absorb(record)

    @classmethod
    def create(cls, run_folder: str, root: Path, detour: str, together: bool) -> "Checkpoint":
        folder = Path(run_folder, f"fix-{len(list(Path(run_folder).glob('fix-*'))) + 1:04}")
        journal.set_marker(run_folder, "fixed")
        folder.mkdir(0o700)
        checkpoint = cls(folder, root)
        checkpoint._append({"detour": detour, "together": together, "stage": "open"})
        return checkpoint

    @classmethod
    def of_run(cls, run_folder: str, root: Path) -> list["Checkpoint"]:
        """Oldest first."""
        return [cls(folder, root) for folder in sorted(Path(run_folder).glob("fix-*"))]

    @property
    def detour(self) -> str:
        return str(self.header.get("detour", ""))

    @property
    def stage(self) -> str:
        return str(self.header.get("stage", "open"))

    @property
    def is_in_effect(self) -> bool:
        return self.changes_in_effect > 0

    @property
    def changes_in_effect(self) -> int:
        return sum(not entry.data.get("reversed") for entry in self._changes())

    def set_stage(self, stage: Stage) -> None:
        self._append({"stage": stage})

    def record(self, kind: str, data: Mapping[str, object]) -> int:
        """Note how to reverse a change that is about to be made; see `actions`."""
        number = len(self.entries)
        self._append({"entry": number, "kind": kind, "data": dict(data)}, durable=True)
        return number

    def update(self, entry: int, data: Mapping[str, object]) -> None:
        """Add what is known only once the change is made."""
        self._append({"entry": entry, "data": dict(data)})

    def amend(self, data: Mapping[str, Any], **more: object) -> None:
        """`update`, for a reversal, which knows its entry by its data."""
        self.update(next(n for n, entry in self.entries.items() if entry.data is data), more)

    def retire(self, entries: Iterable[int]) -> None:
        """These changes need no reversal of their own any more."""
        for number in entries:
            if not self.entries[number].data.get("reversed"):
                self.update(number, {"reversed": True})

    def write(
        self, path: Path, before: bytes | None, after: bytes | None, mode: int | None = None
    ) -> None:
        """Replace, create or delete a file, provided that it still holds `before`."""
        path = Path(os.path.realpath(path))
        name, old = self._name(path), self.files.save(path)
        if not same_content(old, self.files.keep(before, None)):
            raise FileChangedError(say("system.changed_meanwhile", path=name))
        if old and not os.access(path, os.W_OK):
            raise DetourError(say("system.read_only", path=name), "READ_ONLY")
        new = self.files.keep(after, old["mode"] if old and mode is None else mode)
        entry = self.record(_FILE, self._describe(path, old) | {"after": new})
        if not self.files.put(path, old, new):
            self.update(entry, {"after": old})
            raise FileChangedError(say("system.changed_meanwhile", path=name))

    def left_as(self, name: str) -> FileState:
        """A file as this fix last left it."""
        states = (d for kind, d in self.entries.values() if kind == _FILE and d["path"] == name)
        state: FileState = [data["after"] for data in states if "after" in data][-1]
        return state

    @contextlib.contextmanager
    def guard(self, paths: Iterable[Path]) -> Iterator[None]:
        """Save files that a program is about to change by itself, and note how it leaves them."""
        first = len(self.entries)
        saved = [self._describe(path, self.files.save(path)) for path in dict.fromkeys(paths)]
        entries = (
            {"entry": number, "kind": _FILE, "data": data | _OBSERVED}
            for number, data in enumerate(saved, first)
        )
        self._append(*entries, durable=True)
        try:
            with pulse.beating(self.folder / "pulse"):
                yield
        finally:
            self.seal(first)

    def may_claim(self, path: Path) -> bool:
        """Whether a change can be the fix's. Found long after a crash, it may be anyone's."""
        if self._is_late and pulse.changed_after(path, self.folder / "pulse"):
            self._unclaimed.append(os.path.relpath(path, self.root))
            return False
        return True

    def adopt(self, path: Path, before: FileState, known: Collection[str]) -> None:
        """Take on a change that has happened unforeseen. `known` are the files from before it."""
        data = self._describe(path, before) | {"after": self.files.save(path)} | _OBSERVED
        if before is None:
            folders = map(str, Path(self._name(path)).parents[:-1])
            data["new_folders"] = [
                f for f in folders if not any(n.startswith(f"{f}/") for n in known)
            ]
        self.record(_FILE, data)

    def seal(self, first: int = 0) -> None:
        """Note the present state of guarded files, so that later edits are seen as someone's."""
        for number, (kind, data) in list(self.entries.items()):
            if number < first or data.get("reversed") or kind == _DAMAGED:
                continue
            if kind == _FILE and "after" not in data:
                path, before = self.root / data["path"], data["before"]
                is_ours = look(path) != before and self.may_claim(path)
                self.update(number, {"after": self.files.save(path) if is_ours else before})
            elif kind != _FILE and hasattr(module_for(kind), "settle"):
                module_for(kind).settle(data, self)
                self.update(number, {"reversed": True})  # its changes are now entries of their own

    def changed_files(self) -> list[FileChange]:
        states: dict[str, list[FileState]] = {}
        for kind, data in self._changes():
            if kind == _FILE and "after" in data:
                states.setdefault(data["path"], [data["before"], None])[1] = data["after"]
        load = self.files.load
        return [FileChange(name, load(a), load(b)) for name, (a, b) in states.items() if a != b]

    def restored_files(self) -> list[str]:
        return [d["path"] for kind, d in self._changes() if kind == _FILE and d.get("reversed")]

    def standing_files(self) -> list[str]:
        return [d["path"] for kind, d in self._changes() if kind == _FILE and not d.get("reversed")]

    def diff(self) -> str:
        return "".join(unified_diff(*change) for change in self.changed_files())

    def reverse(self, stage: Stage) -> list[Message]:
        """Put everything back, newest first. Returns why anything had to be left as it is."""
        left = self._seal_late()
        if self.header.get("together") and (edited := self._edited_since()):
            return left + [say("system.edited_since", path=name) for name in edited]
        if not (left := left + self.reverse_from(0)):
            with contextlib.suppress(OSError):
                self.set_stage(stage)
        return left

    def reverse_from(self, first: int) -> list[Message]:
        left = []
        for number, entry in sorted(self.entries.items(), reverse=True):
            if number < first or entry.data.get("reversed"):
                continue
            if problem := self._reverse_entry(entry):
                left.append(problem)
                if entry.kind != _FILE:
                    break  # earlier changes were made for the state that this one would restore
            else:
                with contextlib.suppress(OSError):  # on a full disk, restoring matters more
                    self.update(number, {"reversed": True})
        if files := self._reverted():
            folder = self.folder / "reverted"
            self.remarks.append(say("system.reverted", folder=folder, files=files[:MOST_NAMED]))
        return left

    def keep_reverted(self, name: str, data: bytes | None, *, staged: bool = False) -> None:
        """Keep a version that is about to be reverted, and that may hold someone's work."""
        with contextlib.suppress(OSError):  # the disk is full; the copy under its hash remains
            self.files.lay_out(self.folder / "reverted" / (name + ".staged" * staged), data)

    def _reverted(self) -> list[str]:
        folder = self.folder / "reverted"
        copies = (path for path in folder.rglob("*") if path.is_file())
        return sorted({str(path.relative_to(folder)).removesuffix(".staged") for path in copies})

    def _seal_late(self) -> list[Message]:
        """There is something to seal only if the watcher died too."""
        self._is_late, self._unclaimed = True, []
        with contextlib.suppress(OSError, KeyError, DetourError):
            self.seal()
        unclaimed = self._unclaimed[:MOST_NAMED]
        return [say("system.unclaimed", files=unclaimed, folder=self.folder)] * bool(unclaimed)

    def _reverse_entry(self, entry: Entry) -> Message | None:
        if entry.kind == _DAMAGED:
            return say("system.damaged_copy", path=self.folder / "manifest.jsonl")
        try:
            if entry.kind == _FILE:
                self._restore(entry.data)
            else:
                module_for(entry.kind).reverse(entry.data, self)
        except DetourError as error:
            return error.message
        except (OSError, KeyError) as error:
            what = entry.data.get("path", entry.kind)
            return say("system.cannot_reverse", what=what, error=error, folder=self.folder)
        return None

    def _restore(self, data: Mapping[str, Any]) -> None:
        path, before = self.root / data["path"], data["before"]
        self._name(path)
        self.files.recover(path, (before, data.get("after")))
        found = look(path)
        # It has no "after" only if the disk is too full to note one.
        after = data["after"] if "after" in data else found if self.may_claim(path) else before
        if after != before and found != before:
            if not same_content(found, after):
                raise FileChangedError(say("system.edited_since", path=data["path"]))
            if before and found and after and after.get("mode") not in (None, found.get("mode")):
                before = before | {"mode": found["mode"]}  # someone's chmod stays
            if data.get("observed"):
                self.keep_reverted(data["path"], self.files.load(self.files.save(path)))
            if not self.files.put(path, found, before):
                raise FileChangedError(say("system.edited_since", path=data["path"]))
        for name in data["new_folders"]:
            with contextlib.suppress(OSError):
                (self.root / name).rmdir()

    def _edited_since(self) -> list[str]:
        live = (d for kind, d in self._changes() if kind == _FILE and not d.get("reversed"))
        newest = {data["path"]: data for data in live if "after" in data}
        found = {name: look(self.root / name) for name in newest}
        return [
            name
            for name, data in newest.items()
            if not any(same_content(found[name], data[side]) for side in ("before", "after"))
        ]

    def _changes(self) -> Iterator[Entry]:
        for entry in self.entries.values():
            data = entry.data
            if entry.kind != _FILE or "after" not in data or data["after"] != data["before"]:
                yield entry

    def _describe(self, path: Path, before: FileState) -> dict[str, object]:
        name = self._name(path)
        missing = [str(up) for up in Path(name).parents if not (self.root / up).exists()]
        return {"path": name, "before": before, "new_folders": missing}

    def _name(self, path: Path) -> str:
        real = Path(os.path.realpath(path.parent), path.name)
        if not real.is_relative_to(self.root):
            raise DetourError(say("system.outside", path=path), "OUTSIDE_PROJECT")
        return real.relative_to(self.root).as_posix()

    def _append(self, *records: jsonl.Record, durable: bool = False) -> None:
        jsonl.append(str(self.folder / "manifest.jsonl"), *records, durable=durable)
        for record in records:
            self._absorb(record)

    def _absorb(self, record: jsonl.Record) -> None:
        number, data = record.get("entry"), record.get("data")
        if not isinstance(number, int) or not isinstance(data, dict):
            self.header |= record
            return
        if number in self.entries:
            self.entries[number].data.update(data)
        elif str(record.get("kind")).isidentifier() and "kind" in record:
            self.entries[number] = Entry(record["kind"], dict(data))
        entry = self.entries.get(number)
        if entry and entry.kind == _FILE and not fits(entry.data, _FILE_DATA):
            self.entries[number] = Entry(_DAMAGED, {})  # kept, so that an undo stops and says so
