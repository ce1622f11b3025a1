"""Detour runs a command, repairs a known failure, verifies the repair and carries on.

The names in `__all__` are the whole public surface; every module is private. Each is imported on
first use, because the command line and agents' hooks start through this package too.
"""

__version__ = "0.1.0"

_HOMES = {
    "api": ("run", "undo", "unit"),
    "fix.proposal": ("Decline", "Detour", "Fix", "Situation"),
    "core.errors": ("ConfigError", "DetourError"),
    "core.model": ("Failure",),
    "core.shell": ("contains_force_push",),
    "diagnose.explanation": ("Explanation", "Routing", "explain"),
    "engine.sync.clone": ("Clone", "SyncResult"),
    "engine.edits.results": (
        "FileContent",
        "HashMismatchError",
        "PatchedFile",
        "PatchLimitError",
        "PatchResult",
    ),
    "engine.edits.session": ("PatchSession",),
    "engine.results": ("DetourRecord", "RunResult", "StepResult"),
    "engine.undo": ("UndoResult",),
    "patch.model": ("AlreadyAppliedError", "InvalidDiffError"),
    "fix.files": ("RunCommand", "WriteFile"),
    "git.remote": ("RemoteTimeoutError",),
}
__all__ = [
    "AlreadyAppliedError",
    "Clone",
    "ConfigError",
    "Decline",
    "Detour",
    "DetourError",
    "DetourRecord",
    "Explanation",
    "Failure",
    "FileContent",
    "Fix",
    "HashMismatchError",
    "InvalidDiffError",
    "PatchLimitError",
    "PatchResult",
    "PatchSession",
    "PatchedFile",
    "RemoteTimeoutError",
    "Routing",
    "RunCommand",
    "RunResult",
    "Situation",
    "StepResult",
    "SyncResult",
    "UndoResult",
    "WriteFile",
    "contains_force_push",
    "explain",
    "run",
    "undo",
    "unit",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from detour.api import run, undo, unit
    from detour.core.errors import ConfigError, DetourError
    from detour.core.model import Failure
    from detour.core.shell import contains_force_push
    from detour.diagnose.explanation import Explanation, Routing, explain
    from detour.engine.edits.results import (
        FileContent,
        HashMismatchError,
        PatchedFile,
        PatchLimitError,
        PatchResult,
    )
    from detour.engine.edits.session import PatchSession
    from detour.engine.results import DetourRecord, RunResult, StepResult
    from detour.engine.sync.clone import Clone, SyncResult
    from detour.engine.undo import UndoResult
    from detour.fix.files import RunCommand, WriteFile
    from detour.fix.proposal import Decline, Detour, Fix, Situation
    from detour.git.remote import RemoteTimeoutError
    from detour.patch.model import AlreadyAppliedError, InvalidDiffError
else:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(__import__(f"detour.{module}", fromlist=[name]), name)
        raise AttributeError(f"module 'detour' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
