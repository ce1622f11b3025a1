"""One line in a person's start-up file, which loads the functions. Nothing is written unseen."""

import contextlib
import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from detour.core.config import UserConfig, removes_lock
from detour.core.errors import ConfigError, DetourError, FileChangedError
from detour.core.kinds import KINDS
from detour.host.diffs import unified_diff
from detour.host.files import read_if_present
from detour.host.saved_files import SavedFiles
from detour.host.swapping import look
from detour.shell.functions import SHELLS, functions_file, quoted, write_functions
from detour.store.config_file import base_folder, load_user_config, user_config_path
from detour.text import Message, say

# The comment also keeps a CR away from the shell, and says what else has to be taken out again.
_MARK, _NEW_FILE, _NEW_BREAK = (
    b"  # detour install shell",
    b" (made this file)",
    b" (after a break)",
)
_OWN_LINE = re.compile(rb"(?m)^([^\n]*)" + _MARK + rb"( \([a-z ]+\))?(\r?\n|\Z)")


class StartUpFile(NamedTuple):
    path: Path
    before: bytes | None
    after: bytes | None

    @property
    def diff(self) -> str:
        return unified_diff(str(self.path).lstrip("/"), self.before, self.after)

    def require_unchanged(self) -> None:
        if _read(self.path) != self.before:
            raise FileChangedError(say("shell.changed_meanwhile", file=self.path))

    def save(self) -> None:
        """A linked file, as in a dotfiles repository, stays linked."""
        target = Path(os.path.realpath(self.path))
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            files, found = SavedFiles(Path(scratch)), look(target)
            mode = found["mode"] if found else 0o644
            expected, new = (files.keep(data, mode) for data in (self.before, self.after))
            if not files.put(target, expected, new):
                changed = say("shell.changed_meanwhile", file=self.path)
                raise FileChangedError(next(iter(files.remarks), changed))


class Plan(NamedTuple):
    files: tuple[StartUpFile, ...]  # those that change
    notes: tuple[Message, ...] = ()
    installs: bool = False

    @property
    def diff(self) -> str:
        return "".join(file.diff for file in self.files)

    def carry_out(self) -> None:
        for file in self.files:
            file.require_unchanged()
        if self.installs:
            write_functions()
        for file in self.files:
            file.save()


def plan_install() -> Plan:
    """For the shell in SHELL. Show `what_changes()` with its diff."""
    shell = os.path.basename(os.environ.get("SHELL", ""))
    if shell not in SHELLS:
        raise DetourError(say("shell.unknown", shell=shell or "?"), "UNKNOWN_SHELL")
    path = start_up_file(shell)
    before = _read(path)
    after = with_line(before, os.fsencode(_line(shell)))
    if after == before:
        return Plan((), installs=True)
    return Plan((StartUpFile(path, before, after),), (say("shell.start", shell=shell),), True)


def plan_uninstall() -> Plan:
    """For every shell. The functions' own files stay, since an agent may load them."""
    found = ((path, _read(path)) for path in map(start_up_file, installed_shells()))
    files = tuple(StartUpFile(path, data, without_line(data)) for path, data in found)
    return Plan(files, (say("shell.still_loaded"),) * bool(files))


def remove_functions() -> None:
    """For when nothing loads them any more."""
    for path in map(functions_file, SHELLS):
        path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            path.parent.rmdir()


def installed_shells() -> list[str]:
    found = []
    for shell in SHELLS:
        with contextlib.suppress(DetourError):
            if _OWN_LINE.search(_read(start_up_file(shell)) or b""):
                found.append(shell)
    return found


def what_changes() -> Message:
    """What the functions will do with no question, as the user's config stands."""
    try:
        config = load_user_config()
    except ConfigError:
        config = UserConfig()
    unasked = [kind.detour for kind in KINDS.values() if kind.detour and kind.safety == "auto"]
    unasked += [each.id for each in config.detours if each.safety == "auto"]
    unasked += [name for name in config.allow if not removes_lock(name)]
    values = {"detours": sorted(set(unasked)), "file": user_config_path()}
    return say(
        "shell.what_changes", rest=say(f"shell.rest_{'yes' * config.yes or 'asks'}"), **values
    )


def start_up_file(shell: str) -> Path:
    home = Path(os.path.expanduser("~"))
    if shell == "fish":
        return Path(base_folder("XDG_CONFIG_HOME", ".config"), "fish/conf.d/detour.fish")
    return home / ".bashrc" if shell == "bash" else (_zsh_folder() or home) / ".zshrc"


def _zsh_folder() -> Path | None:
    """ZDOTDIR is often set in ~/.zshenv and not exported, so zsh itself is asked."""
    from detour.host.programs import run_tool

    asked = run_tool(["zsh", "-c", 'print -rn -- "\n$ZDOTDIR"'], Path("/"), timeout=10)
    folder = asked.text.rpartition("\n")[2] if asked.ok else os.environ.get("ZDOTDIR", "")
    return Path(folder) if os.path.isabs(folder) else None


def _line(shell: str) -> str:
    """It does nothing where the file is missing, as on another machine with the same dotfiles."""
    path, home = functions_file(shell), os.path.expanduser("~")
    if path.is_relative_to(home):
        file = f"~/{quoted(shell, path.relative_to(home))}"
    else:
        file = quoted(shell, path)
    if shell == "fish":
        return f"if status is-interactive; and test -r {file}; source {file}; end"
    return f"case $- in *i*) [ ! -r {file} ] || . {file} ;; esac"


def with_line(text: bytes | None, line: bytes) -> bytes:
    """At the end, where PATH is complete. A line that the user has moved stays where it is."""
    if text is None:
        return line + _MARK + _NEW_FILE + b"\n"
    if own := _OWN_LINE.search(text):
        indent = own[1][: len(own[1]) - len(own[1].lstrip())]
        return text[: own.start()] + indent + line + text[own.end(1) :]
    end = b"\r\n" if text.partition(b"\n")[0].endswith(b"\r") else b"\n"
    if text and not text.endswith(b"\n"):  # a bare LF, or the last word would gain a CR
        return text + b"\n" + line + _MARK + _NEW_BREAK + end
    return text + line + _MARK + end


def without_line(text: bytes | None) -> bytes | None:
    while text and (own := _OWN_LINE.search(text)):
        head, tail = text[: own.start()], text[own.end() :]
        if own[2] == _NEW_FILE and not head + tail:
            return None
        text = (head.removesuffix(b"\n") if own[2] == _NEW_BREAK and not tail else head) + tail
    return text


def _read(path: Path) -> bytes | None:
    try:
        if path.exists() and not path.is_file():
            raise DetourError(say("shell.not_a_file", file=path), "BAD_SETTINGS")
        return read_if_present(path)
    except OSError as error:
        message = say("config.unreadable", file=path, error=error.strerror)
        raise DetourError(message, "BAD_SETTINGS") from error
