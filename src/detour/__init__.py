"""Detour runs a command, repairs a known failure, verifies the repair and carries on.

The names in `__all__` are the whole public surface; every module is private. Each is imported on
first use, because the command line and agents' hooks start through this package too.
"""

__version__ = "0.1.0"

_HOMES = {
    "api": ("run", "undo", "unit"),
    "catalog.proposal": ("Decline", "Detour", "Fix", "Situation"),
    "core.errors": ("ConfigError", "DetourError"),
    "core.model": ("Failure",),
    "core.shell": ("contains_force_push",),
    "diagnose.explanation": ("Explanation", "Routing", "explain"),
    "engine.clone": ("Clone", "SyncResult"),
    "engine.patch_results": (
        "FileContent",
        "HashMismatchError",
        "PatchedFile",
        "PatchLimitError",
        "PatchResult",
    ),
    "engine.patching": ("PatchSession",),
    "engine.results": ("DetourRecord", "RunResult", "StepResult"),
    "engine.undoing": ("UndoResult",),
    "patch.model": ("AlreadyAppliedError", "InvalidDiffError"),
    "system.actions.files": ("RunCommand", "WriteFile"),
    "system.remote": ("RemoteTimeoutError",),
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
    from detour.catalog.proposal import Decline, Detour, Fix, Situation
    from detour.core.errors import ConfigError, DetourError
    from detour.core.model import Failure
    from detour.core.shell import contains_force_push
    from detour.diagnose.explanation import Explanation, Routing, explain
    from detour.engine.clone import Clone, SyncResult
    from detour.engine.patch_results import (
        FileContent,
        HashMismatchError,
        PatchedFile,
        PatchLimitError,
        PatchResult,
    )
    from detour.engine.patching import PatchSession
    from detour.engine.results import DetourRecord, RunResult, StepResult
    from detour.engine.undoing import UndoResult
    from detour.patch.model import AlreadyAppliedError, InvalidDiffError
    from detour.system.actions.files import RunCommand, WriteFile
    from detour.system.remote import RemoteTimeoutError
else:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(__import__(f"detour.{module}", fromlist=[name]), name)
        raise AttributeError(f"module 'detour' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
