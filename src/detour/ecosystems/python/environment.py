"""The Python that a step failed in, and the project's own copy of a tool."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from detour.core.model import Argv
from detour.core.shell import Command, commands
from detour.ecosystems.python.project import nearest_project
from detour.ecosystems.python.venvs import (
    is_executable,
    is_venv,
    kept_venv,
    poetry_venv,
    project_venv,
)
from detour.fix.proposal import Situation
from detour.git.tracked import came_with_clone
from detour.host.programs import run_tool
from detour.host.project_files import read_text

PROBE_TIMEOUT = 60.0
# Only a "venv" is Detour's to change. A "foreign" one is a tool's or another project's. Runners
# build their own: "tox" from a list in the project, "isolated" from the command or a hook.
EnvironmentKind = Literal["venv", "system", "conda", "foreign", "tox", "isolated"]

_PYTHON = re.compile(r"(?:python|pypy)[\d.]*t?")
_UV_CACHE = re.compile(r"(?:archive|builds|environments)-v\d")
_BUILDERS = frozenset({"tox", "nox", "hatch"})
_MANAGERS = ("uv", "poetry", "pdm", "rye", "pipenv")
_ISOLATING = ("--isolated", "--with", "--script")
# `-P` needs 3.11, so an older Python drops the working directory from its path by hand.
_PRELUDE = "import sys\nif sys.path[:1] == ['']: del sys.path[0]\n"


class Environment(NamedTuple):
    python: Path  # links are not resolved: that would leave the virtual environment
    kind: EnvironmentKind
    cwd: Path
    env: Mapping[str, str]  # the step's variables

    @property
    def prefix(self) -> Path:
        return self.python.parent.parent

    def probe(self, script: str, given: object = None, timeout: float = PROBE_TIMEOUT) -> Any:
        """Run `script` with `given` as JSON on stdin; return its last line as JSON, or None.

        It writes no bytecode, and a `json.py` in the working directory cannot take its place.
        """
        done = run_tool(
            [self.python, "-B", "-c", _PRELUDE + script],
            self.cwd,
            env={**self.env, "PYTHONSAFEPATH": "1"},
            stdin=json.dumps(given).encode(),
            timeout=timeout,
        )
        try:
            return json.loads(done.stdout.splitlines()[-1]) if done.ok else None
        except (IndexError, ValueError):
            return None


def is_python(program: str) -> bool:
    return _PYTHON.fullmatch(os.path.basename(program)) is not None


def find_environment(step: Situation, path: Path | None = None) -> Environment | None:
    """The interpreter that failed. `path`, a failing file, picks the project in a monorepo."""
    project = nearest_project(path or step.cwd, step.root)
    line = _line_of(step)
    launched = next(filter(None, (_launched(each, step, project) for each in line)), None)
    # With no command to go by, as for a saved log, the project's environment is the likeliest.
    own = None if line or step.env.get("VIRTUAL_ENV") else project_venv(project, step.root)
    python = launched or (own and own / "bin/python") or _default_python(step)
    shown = _shown_by_output(step)
    if shown and not (python and _same_prefix(shown, python)):
        kind = _kind_of(shown, step)
        # Output is only evidence: it cannot make a stranger's environment the project's.
        if kind == "venv" and not _belongs(shown, step, project):
            kind = "foreign"
        return Environment(shown, kind, step.cwd, step.env)
    if python is None:
        return None
    python = _behind_shim(python, step)
    imposed = [by_runner for each in line if (by_runner := _kind_of_runner(each, step))]
    kind = imposed[0] if imposed else _kind_of(python, step)
    return Environment(python, kind, step.cwd, step.env)


def inline_script(command: Command, cwd: Path) -> Path | None:
    """The script that a command runs by its name, if that lists its own dependencies."""
    name = command.argv[0] if command.argv else ""
    is_script = name.endswith(".py") and "\0" not in name
    return cwd / name if is_script and "# /// script" in read_text(cwd / name) else None


def find_tool(step: Situation, name: str, path: Path | None = None) -> Argv | None:
    """How to start the copy of a tool that the step used, or else the project's own.

    Detour's environment is never searched, unless the step itself ran in it.
    """
    for command in _line_of(step):
        direct = command.program == name and not _runner(command) and "-m" not in command.wrapper
        if direct and (found := _which(command.argv[0], step, command)):
            return (str(found),)
    environment = find_environment(step, path)
    if environment and is_executable(beside := environment.python.with_name(name)):
        return (str(beside),)
    venv = project_venv(nearest_project(path or step.cwd, step.root), step.root)
    if venv and is_executable(venv / "bin" / name):
        return (str(venv / "bin" / name),)
    found = _which(name, step)
    return (str(found),) if found else None


def _same_prefix(first: Path, second: Path) -> bool:
    return first.parent.resolve() == second.parent.resolve()


def _line_of(step: Situation) -> list[Command]:
    """The step's commands, those of a tool that reported something first."""
    tools = {finding.tool for finding in step.findings}
    return sorted(commands(step.failure.command), key=lambda each: each.program not in tools)


def _runner(command: Command) -> str:
    """The `uv` of `uv run`, and the like."""
    names = [os.path.basename(word) for word in command.wrapper]
    return "uvx" if "uvx" in names else names[names.index("run") - 1] if "run" in names else ""


def _kind_of_runner(command: Command, step: Situation) -> EnvironmentKind | None:
    runner = _runner(command)
    if command.program in _BUILDERS:
        return "tox"
    if runner in ("conda", "pixi"):
        return "conda"
    isolating = any(word.startswith(_ISOLATING) for word in command.wrapper)
    isolated = runner == "uv" and (isolating or inline_script(command, step.cwd) is not None)
    return "isolated" if isolated or runner in ("uvx", "pipx") else None


def _kind_of(python: Path, step: Situation) -> EnvironmentKind:
    prefix = python.parent.parent
    if (prefix / "conda-meta").is_dir():
        return "conda" if _is_chosen_conda(prefix.resolve(), step) else "system"
    if not (prefix / "pyvenv.cfg").is_file():
        return "system"
    if prefix.parent.name in (".tox", ".nox") or (prefix / ".tox-info.json").exists():
        return "tox"
    if prefix.name.startswith("py_env-") or _UV_CACHE.match(prefix.parent.name):
        return "isolated"
    return "foreign" if _is_foreign(prefix.resolve(), step) else "venv"


def _is_chosen_conda(prefix: Path, step: Situation) -> bool:
    """Conda's base, or an environment that is merely on PATH, is just the machine's Python."""
    if (prefix / "condabin").is_dir():
        return False
    active = step.env.get("CONDA_PREFIX")
    if prefix.is_relative_to(step.root) or (active and Path(active).resolve() == prefix):
        return True
    venv = project_venv(nearest_project(step.cwd, step.root), step.root)
    return prefix.parent.name == "envs" and venv is None


def _is_foreign(prefix: Path, step: Situation) -> bool:
    if prefix.is_relative_to(step.root):
        return False
    of_a_tool = any((prefix / mark).exists() for mark in ("uv-receipt.toml", "pipx_metadata.json"))
    beside_a_project = (prefix.parent / "pyproject.toml").exists()
    detours_own = prefix == Path(sys.prefix).resolve() and not _is_chosen(prefix, step)
    return of_a_tool or detours_own or (beside_a_project and prefix.parent not in step.root.parents)


def _is_chosen(prefix: Path, step: Situation) -> bool:
    """Whether an environment is inside the project, or the active one."""
    active = step.env.get("VIRTUAL_ENV")
    place = prefix.resolve()
    return place.is_relative_to(step.root) or bool(active and Path(active).resolve() == place)


def _belongs(python: Path, step: Situation, project: Path) -> bool:
    prefix = python.parent.parent
    return _is_chosen(prefix, step) or prefix == poetry_venv(project, step.env)


def _shown_by_output(step: Situation) -> Path | None:
    """The environment on this machine that a traceback or a message points into."""
    for shown in dict.fromkeys(finding.interpreter for finding in step.findings):
        if not shown or "\0" in shown:
            continue
        path = Path(os.path.normpath(step.cwd / shown))
        for prefix in path.parents[:4]:
            if is_venv(prefix) or os.path.isdir(prefix / "conda-meta"):
                return None if came_with_clone(prefix) else prefix / "bin/python"
        if is_python(shown) and path == _which(path.name, step):
            return path
    return None


def _launched(command: Command, step: Situation, project: Path) -> Path | None:
    """The Python that one command starts, if it starts one."""
    runner = _runner(command) or command.program
    if runner in _MANAGERS and (venv := _runner_venv(runner, command, step, project)):
        return venv / "bin/python"
    if command.program in _MANAGERS:
        return None  # it works on the project's environment, not on the one that holds it
    words = (*filter(is_python, command.wrapper), *command.argv)
    program = _which(words[0], step, command) if words else None
    if program is None or is_python(program.name):
        return program
    return _interpreter_of(program, step, command)


def _runner_venv(runner: str, command: Command, step: Situation, project: Path) -> Path | None:
    active = step.env.get("VIRTUAL_ENV")
    if active and (runner != "uv" or "--active" in command.words or command.argv[1:2] == ("pip",)):
        return Path(active)
    if runner == "uv" and (chosen := step.env.get("UV_PROJECT_ENVIRONMENT")):
        return project / chosen
    kept = poetry_venv(project, step.env) if runner == "poetry" else None
    return kept or kept_venv(project, step.root)


def _interpreter_of(program: Path, step: Situation, command: Command) -> Path | None:
    """The Python in a script's first lines, or the one that a compiled tool was installed for."""
    try:
        with program.open("rb") as file:
            first, _, rest = os.fsdecode(file.read(1024)).partition("\n")
        words = first[2:].split() if first.startswith("#!") else []
        # Installers write this launcher where a path is long, has spaces or may be moved.
        if words and rest.startswith("'''exec' ") and "$(" not in rest.partition("\n")[0]:
            words = shlex.split(rest.partition("\n")[0])[1:]
    except (OSError, ValueError):
        return None
    if named := next(filter(is_python, words), None):
        return _which(named, step, command)
    prefix = program.resolve().parent.parent
    return prefix / "bin/python" if is_venv(prefix) else None


def _default_python(step: Situation) -> Path | None:
    """For a step that starts Python out of sight, as `make` does."""
    for tool in dict.fromkeys(finding.tool for finding in step.findings):
        program = _which(tool, step) if tool in ("pytest", "mypy") else None
        if program and (python := _interpreter_of(program, step, Command(()))):
            return python
    active = Path(step.env.get("VIRTUAL_ENV") or os.devnull)
    if not step.failure.command and is_venv(active):
        return active / "bin/python"
    return _which("python", step) or _which("python3", step)


def _behind_shim(python: Path, step: Situation) -> Path:
    """Version managers put a script on PATH that chooses the real interpreter."""
    if python.parent.name != "shims":
        return python
    script = "import json; print(json.dumps(sys.executable))"
    return Path(Environment(python, "system", step.cwd, step.env).probe(script) or python)


def _which(program: str, step: Situation, command: Command | None = None) -> Path | None:
    if "\0" in program:
        return None
    folders = [""] if "/" in program else _search_path(step, command)
    places = (os.path.normpath(step.cwd / each / os.path.expanduser(program)) for each in folders)
    return next((Path(place) for place in places if shutil.which(place)), None)


def _search_path(step: Situation, command: Command | None) -> Iterator[str]:
    """PATH, after what the line itself activates or puts in front."""
    for word in command.words if command else ():
        if word.startswith("PATH="):
            yield from word.removeprefix("PATH=").replace("$PWD", ".").split(os.pathsep)
    for each in reversed(commands(step.failure.command)):
        if each.program in ("source", ".") and each.argv[-1].endswith("bin/activate"):
            yield os.path.expanduser(os.path.dirname(each.argv[-1]))
    yield from step.env.get("PATH", os.defpath).split(os.pathsep)
