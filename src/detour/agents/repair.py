"""Put Detour's shell functions into one agent's commands, and no one else's.

A hook could rewrite each command instead, but agents match their permission rules against the
rewritten line, so a denied command would run.
"""

import os
import shlex
import shutil
from pathlib import Path

from detour import shell
from detour.agents import entries
from detour.agents.agent import folder_in
from detour.agents.events import field
from detour.agents.main import REPAIR
from detour.agents.settings import MarkedLine, Settings, Table
from detour.core.errors import DetourError, UsageError
from detour.host.programs import run_tool
from detour.shell.setup import start_up_file
from detour.text import Message, say

_SWITCHED_ON = "--bash-env"  # in the hook's command: that setting is Detour's, not the user's
_SHELL_SECONDS = 20


def load_for_session(file: str | None) -> None:
    """The functions' file may have gone with the last installation that an uninstall could see."""
    if not os.path.exists(_functions()):
        shell.write_functions()
    if file:
        with open(file, "ab") as session:
            session.write(os.fsencode(f"\n{_loading_line()}\n"))


def _loading_line() -> str:
    path = shlex.quote(_functions())
    return f"if [ -r {path} ]; then . {path}; fi"


def start_up_files() -> list[str]:
    return [*_read_at_a_terminal().values(), *_read_by_commands().values()]


def _functions() -> str:
    return str(shell.functions_file("bash"))


def _read_by_commands() -> dict[str, str]:
    return {"bash": os.path.expanduser("~/.bashrc"), "zsh": f"{folder_in('ZDOTDIR', '~')}/.zshenv"}


def _read_at_a_terminal() -> dict[str, str]:
    fish = start_up_file("fish").parents[1] / "config.fish"
    return {name: str(start_up_file(name)) for name in ("bash", "zsh")} | {"fish": str(fish)}


class Routes:
    """Each way in that an agent needs: its hook, a setting, and lines in the user's files."""

    def __init__(self, hooks: Settings, servers: Settings, project: str | None) -> None:
        self._agent, self._hooks, self._project = hooks.agent, hooks, project
        self._variables = servers if self._agent.plugin == ("", "") else hooks
        self._shell = os.path.basename(os.environ.get("SHELL") or "bash")
        self._flags = {word for *_, h in entries.own_hooks(hooks) for word in entries.hook_words(h)}
        has_lines = not project and (self._agent.needs_launcher or self._agent.skips_bash_env)
        paths = [*start_up_files(), self._agent.dotenv()] if has_lines else []
        self._lines = {p: MarkedLine(p, self._agent) for p in paths if p and os.path.isfile(p)}

    @property
    def files(self) -> list[MarkedLine]:
        return list(self._lines.values())

    @property
    def are_set_up(self) -> bool:
        return REPAIR in self._flags or self._has_variable() or any(f.line for f in self.files)

    def set_up(self, wanted: bool) -> list[str]:
        """Change the files in memory, and return the flags for the hook."""
        lines = self._needed_lines() if wanted else {}
        if lines and self._project:
            raise UsageError(say("agents.repair_for_user", agent=self._agent.title))
        own = os.environ.get("BASH_ENV") or _functions()
        if wanted and not self._agent.session_file and own != _functions():
            message = say("agents.bash_env_taken", agent=self._agent.title, file=own)
            raise DetourError(message, "BAD_SETTINGS")
        for path in [*lines, *self._lines]:
            self._lines.setdefault(path, MarkedLine(path, self._agent)).line = lines.get(path)
        if self._agent.bash_env_setting:
            self._set_variable(wanted)
        # An agent's trust in a hook may go when its text changes, so it is told only if need be.
        is_told = wanted and bool(self._agent.session_file or self._project)
        return [REPAIR] * is_told + self._set_switch(wanted)

    def _needed_lines(self) -> dict[str, str]:
        agent, path, lines = self._agent, shlex.quote(_functions()), {}
        for name in self._shells_to_help():
            is_agents = f'[ "${{BASH_ENV-}}" = {path} ]'
            lines[_read_by_commands()[name]] = _loading_line().replace(
                "if", f"if {is_agents} &&", 1
            )
        if dotenv := agent.dotenv():
            lines[dotenv] = f'BASH_ENV="{_functions()}"'
        if agent.needs_launcher:
            if self._shell not in (files := _read_at_a_terminal()):
                raise DetourError(say("agents.unknown_shell", agent=agent.title), "UNKNOWN_SHELL")
            start = f"BASH_ENV={path} command {agent.name}"
            # After `function`, an alias of the same name is not expanded.
            body = f"; {start} $argv; end" if self._shell == "fish" else f' {{ {start} "$@"; }}'
            lines[files[self._shell]] = f"function {agent.name}{body}"
        return lines

    def _shells_to_help(self) -> list[str]:
        return [name for name in self._agent.skips_bash_env if name in ("bash", self._shell)]

    def _has_variable(self) -> bool:
        """Also one that names Detour's file where it used to be."""
        found = field(self._variables.data, *self._agent.bash_env_setting, "BASH_ENV")
        tail = os.path.join(*shell.functions_file("bash").parts[-2:])
        return bool(self._agent.bash_env_setting) and str(found).endswith(tail)

    def _set_variable(self, wanted: bool) -> None:
        keys, is_ours = [*self._agent.bash_env_setting, "BASH_ENV"], self._has_variable()
        if not wanted and not is_ours:
            return
        tables: list[Table] = [self._variables.data]
        for key in keys[:-1]:
            tables.append(tables[-1].setdefault(key, {}))
            if not isinstance(tables[-1], dict):
                self._variables.refuse(say("agents.wrong_shape", key=key))
        if "BASH_ENV" in tables[-1] and not is_ours:
            raise _taken(self._variables, "BASH_ENV")
        tables[-1]["BASH_ENV"] = _functions() if wanted else None
        for table, key in reversed(list(zip(tables, keys, strict=True))):
            if not table[key]:
                del table[key]

    def _set_switch(self, wanted: bool) -> list[str]:
        key, settings = self._agent.bash_env_switch, self._hooks.data
        is_ours = _SWITCHED_ON in self._flags or key not in settings
        if key and wanted and is_ours:
            settings[key] = True
            return [_SWITCHED_ON]
        if key and is_ours:
            settings.pop(key, None)
        elif key and wanted and settings[key] is not True:
            raise _taken(self._hooks, key)
        return []

    def why_not_in_effect(self) -> Message | None:
        """Start each shell as the agent would. What is started is never named by a project."""
        agent = self._agent
        try:
            self.set_up(True)
        except DetourError as error:
            return error.message
        for file in (self._hooks, self._variables, *self.files):
            if file.after != file.before:
                return say("agents.route_missing", file=file.path)
        if agent.needs_launcher and not self._launches():
            return say("agents.launcher_hidden", shell=self._shell, program=agent.name)
        if agent.session_file:
            name = "zsh" if self._shell == "zsh" else "bash"
            return shell.in_effect([name, "-c", _loading_line()], os.environ)
        env, helped = os.environ | {"BASH_ENV": _functions()}, self._shells_to_help()
        probes = [["bash", "-c"], *[["zsh", "-c"]] * ("zsh" in helped)]
        if "bash" in helped:  # with no BASH_ENV when it starts, and a `.bashrc` that it reads
            env_line = f"BASH_ENV={shlex.quote(_functions())}; . ~/.bashrc"
            probes.append(["env", "-u", "BASH_ENV", "bash", "-c", env_line])
        return next(filter(None, (shell.in_effect(argv, env) for argv in probes)), None)

    def _launches(self) -> bool:
        show = "functions" if self._shell == "fish" else "typeset -f"
        program = shutil.which(os.environ.get("SHELL", "")) or "bash"
        argv = [program, "-ic", f"{show} {self._agent.name}"]
        return "BASH_ENV=" in run_tool(argv, Path.cwd(), timeout=_SHELL_SECONDS).text


def _taken(settings: Settings, key: str) -> DetourError:
    return DetourError(say("agents.setting_taken", file=settings.path, key=key), "BAD_SETTINGS")
