"""What a `PatchSession` returns and raises."""

import hashlib
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.patch.model import InvalidDiffError
from detour.text import Message


def digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


class FileContent(NamedTuple):
    path: str  # from the project's root
    content: str
    hash: str  # SHA-256 of the bytes on disk

    def as_json(self) -> dict[str, object]:
        return self._asdict()


class PatchedFile(NamedTuple):
    path: str
    change: str  # created, updated, deleted or unchanged; a rename deletes one and creates another
    hash: str | None


class PatchResult(NamedTuple):
    files: tuple[PatchedFile, ...]
    run_id: str | None  # for `undo`; None if nothing had to be written
    warnings: tuple[Message, ...] = ()

    @property
    def hash(self) -> str | None:
        """The next edit's base hash, if the change left exactly one file."""
        hashes = [file.hash for file in self.files if file.hash]
        return hashes[0] if len(hashes) == 1 else None

    def as_json(self) -> dict[str, object]:
        return {
            "hash": self.hash,
            "files": [file._asdict() for file in self.files],
            "run_id": self.run_id,
            "warnings": [str(warning) for warning in self.warnings],
        }


class HashMismatchError(DetourError):
    """The file is not the one that the edit was written for. This is what it holds now."""

    error_type = "HASH_MISMATCH"

    def __init__(self, message: Message, hash: str | None, content: str | None) -> None:
        super().__init__(message)
        self.hash = hash
        self.content = content

    def __reduce__(self) -> tuple[object, ...]:  # to cross from a worker process
        return type(self), (self.message, self.hash, self.content)

    def as_json(self) -> dict[str, object]:
        return super().as_json() | {"hash": self.hash, "content": self.content}


class PatchLimitError(InvalidDiffError):
    """Edits to one file keep failing: send its whole content, with this base hash."""

    error_type = "INVALID_PATCH_LIMIT_EXCEEDED"

    def __init__(self, message: Message, hash: str | None) -> None:
        super().__init__(message)
        self.hash = hash

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.message, self.hash)

    def as_json(self) -> dict[str, object]:
        return super().as_json() | {"hash": self.hash}
