"""Failures that Detour expects. A door shows their message and never a traceback."""

from detour.text import Message, render, verbatim


class DetourError(Exception):
    """A refusal. `error_type` is a stable code; `str(error)` names the cause and the next step."""

    error_type = "REFUSED"

    def __init__(self, message: Message | str, error_type: str | None = None) -> None:
        super().__init__(message)
        self.message = verbatim(message)
        self.error_type = error_type or self.error_type

    def __str__(self) -> str:
        return render(self.message)

    def as_json(self) -> dict[str, object]:
        return {"error_type": self.error_type, "message": str(self)}


class UsageError(DetourError):
    """The arguments make no sense."""

    error_type = "USAGE"


class ConfigError(DetourError):
    """`detour.toml` cannot be used."""

    error_type = "BAD_CONFIG"


class FileChangedError(DetourError):
    """A file is no longer as Detour last saw it, so Detour left it alone."""

    error_type = "FILE_CHANGED"


class StoppedShortError(DetourError):
    """An action did part of its work, and that part should stay: nothing is rolled back."""

    error_type = "STOPPED_SHORT"


class Interrupted(KeyboardInterrupt):
    """A signal asked Detour to stop. It unwinds like Ctrl-C, so that a fix is rolled back."""

    def __init__(self, signal: int) -> None:
        super().__init__(signal)
        self.signal = signal
