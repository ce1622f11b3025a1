"""One line in a person's start-up file, which loads the functions. Nothing is written unseen."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from detour.core.config import UserConfig, removes_lock
from detour.core.errors import ConfigError, DetourError
from detour.core.kinds import KINDS
from detour.shell.functions import SHELLS, functions_file, quoted
from detour.shell.user_files import MADE_IT, Plan, UserFile, changed
from detour.store.config_file import base_folder, load_user_config, user_config_path
from detour.text import Message, say

# The comment also keeps a CR away from the shell, and says what else has to be taken out again.
_MARK, _NEW_BREAK = b"  # detour install shell", b" (after a break)"
_OWN_LINE = re.compile(rb"(?m)^([^\n]*)" + _MARK + rb"( \([a-z ]+\))?(\r?\n|\Z)")
_LOGIN_FILES = ("bash_profile", "bash_login", "profile")
_READS_BASHRC = rb"(?m)^[^#\n]*(?<!\S)(?:\.|source) +\S*\.bashrc(?![\w.-])"


class StartUpFile(UserFile):
    def __init__(self, path: Path, line: str | None = None) -> None:
        super().__init__(path)
        self._line = os.fsencode(line) if line else None

    @property
    def after(self) -> bytes | None:
        return with_line(self.before, self._line) if self._line else without_line(self.before)


def plan_install() -> Plan:
    """For the shell in SHELL. Show `what_changes()` with its diff."""
    shell = os.path.basename(os.environ.get("SHELL", ""))
    if shell not in SHELLS:
        raise DetourError(say("shell.unknown", shell=shell or "?"), "UNKNOWN_SHELL")
    own = StartUpFile(start_up_file(shell), _line(shell))
    files = changed(own, *(_login_file() if (shell, sys.platform) == ("bash", "darwin") else ()))
    return Plan(files, (say("shell.start", shell=shell),) * bool(files), needs_functions=True)


def _login_file() -> Iterator[StartUpFile]:
    """A terminal on macOS starts a login shell, and that reads `.bashrc` only if told to."""
    paths = _login_paths()
    path = next(filter(Path.exists, paths), paths[0])
    file = StartUpFile(path, f'[ -z "${{BASH_VERSION-}}" ] || {_line("bash")}')
    is_linked = os.path.realpath(path) == os.path.realpath(start_up_file("bash"))
    if not is_linked and not re.search(_READS_BASHRC, file.before or b""):
        yield file


def _login_paths() -> list[Path]:
    """Bash reads the first of these that exists."""
    return [Path(os.path.expanduser(f"~/.{name}")) for name in _LOGIN_FILES]


def plan_uninstall() -> Plan:
    """For every shell. The functions' own files stay, since an agent may load them."""
    paths = filter(_has_line, (*map(start_up_file, SHELLS), *_login_paths()))
    files = tuple(map(StartUpFile, {os.path.realpath(path): path for path in paths}.values()))
    return Plan(files, (say("shell.still_loaded"),) * bool(files))


def remove_functions() -> None:
    """For when nothing loads them any more."""
    for path in map(functions_file, SHELLS):
        path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            path.parent.rmdir()


def installed_shells() -> list[str]:
    return [shell for shell in SHELLS if _has_line(start_up_file(shell))]


def _has_line(path: Path) -> bool:
    with contextlib.suppress(DetourError):
        return bool(_OWN_LINE.search(UserFile(path).before or b""))
    return False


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
        return line + _MARK + MADE_IT + b"\n"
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
        if own[2] == MADE_IT and not head + tail:
            return None
        text = (head.removesuffix(b"\n") if own[2] == _NEW_BREAK and not tail else head) + tail
    return text
