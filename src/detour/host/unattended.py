"""The environment that a step runs in."""

import os
import sys

from detour.core.model import Step
from detour.host.marks import marked

EDITORS = frozenset(
    {"vi", "vim", "nvim", "gvim", "mvim", "nano", "pico", "emacs", "emacsclient", "ed", "editor"}
    | {"micro", "hx", "kak", "joe", "code", "codium", "cursor", "zed", "subl", "mate", "gedit"}
)
PAGERS = frozenset({"less", "more", "most", "pager"})


def step_environment(step: Step, attended: bool) -> dict[str, str]:
    env = marked({**os.environ, **step.env})
    if "LC_CTYPE" in env and "LC_CTYPE" not in step.env:
        _undo_locale_coercion(env)
    if not attended:
        _never_wait(env, " ".join(step.argv))
    return env


def _undo_locale_coercion(env: dict[str, str]) -> None:
    """In the C locale Python sets LC_CTYPE for itself (PEP 538); the step must not inherit it."""
    if env["LC_CTYPE"] not in ("C.UTF-8", "C.utf8", "UTF-8"):
        return
    try:
        with open("/proc/self/environ", "rb") as file:
            given = [entry for entry in file.read().split(b"\0") if entry.startswith(b"LC_CTYPE=")]
    except OSError:
        if not sys.flags.utf8_mode:  # which the C locale switches on too; so the terminal set it
            return
        import psutil

        try:
            value = psutil.Process().environ().get("LC_CTYPE")
        except (psutil.Error, OSError):
            return
        given = [] if value is None else [os.fsencode(f"LC_CTYPE={value}")]
    del env["LC_CTYPE"]
    if given:
        env["LC_CTYPE"] = os.fsdecode(given[0].partition(b"=")[2])


def _never_wait(env: dict[str, str], line: str) -> None:
    """Having no terminal already stops pagers and password prompts; editors need telling.

    An editor that is someone's script is left alone. GIT_EDITOR outranks every other setting, so
    it is not set for a command, such as a test suite, that may choose an editor for its own git.
    """
    for name in ("EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR"):
        if os.path.basename(env.get(name, "").partition(" ")[0]) in EDITORS:
            env[name] = "true"
    env.setdefault("EDITOR", "true")
    if "git " in line and "editor=" not in line.lower():
        env.setdefault("GIT_EDITOR", "true")
        env.setdefault("GIT_TERMINAL_PROMPT", "0")
        env.setdefault("GCM_INTERACTIVE", "never")
