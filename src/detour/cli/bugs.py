"""An error that nobody expected: a short message for the user, and the traceback in a file."""

import contextlib
import os
import traceback

from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.store.state import user_folder
from detour.text import say


def as_refusal(error: Exception) -> DetourError:
    if isinstance(error, FileNotFoundError) and error.filename is None:  # from os.getcwd
        return DetourError(say("cli.cwd_gone"), "NO_DIRECTORY")
    if isinstance(error, OSError) and error.strerror:
        path = error.filename or "."
        return DetourError(say("cli.system_error", path=path, error=error.strerror), "SYSTEM_ERROR")
    path = os.path.join(user_folder(), "last-error.log")
    with contextlib.suppress(OSError):
        os.makedirs(user_folder(), 0o700, exist_ok=True)
        with open(path, "w", errors="replace") as file:
            file.write(redact("".join(traceback.format_exception(error))))
    summary = f"{type(error).__name__}: {error}"[:300]
    return DetourError(say("cli.bug", error=summary, path=path), "INTERNAL_ERROR")
