"""Failures that Detour expects. A door shows their message and never a traceback."""

from detour.text import Message, render


class DetourError(Exception):
    """A refusal. `error_type` is a stable code; `str(error)` names the cause and the next step."""

    error_type = "REFUSED"

    def __init__(self, message: Message, error_type: str | None = None) -> None:
        super().__init__(message)
        self.message = message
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
