"""Ask uv, pip or Poetry what an install would do, and spell the command that does it."""

import json
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.ecosystems.python.actions.packages import InstallPackages, site_folders
from detour.ecosystems.python.dependencies.installed import Installed
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.requirements import key, parse_requirement
from detour.ecosystems.python.environment import Environment
from detour.fix.installing import last_words
from detour.host.programs import run_tool
from detour.host.project_files import read_text
from detour.text import say

RESOLVE_TIMEOUT = 300.0
_WHEELS_ONLY = ("--only-binary", ":all:")
_PIP_WITH_REPORT = (22, 2)
# Settings that would send an install elsewhere, or make it replace what is there.
_REDIRECTS = ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_UPGRADE", "PIP_FORCE_REINSTALL")
_QUIET = {"PIP_USER": "0", "PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
_PLAIN = {"NO_COLOR": "1", "PYTHONDONTWRITEBYTECODE": "1", "POETRY_INSTALLER_ONLY_BINARY": ":all:"}

Versions = dict[str, str]


class Installer(NamedTuple):
    """`uv pip install` or `pip install`, aimed at one environment."""

    argv: Argv
    is_uv: bool
    environment: Environment
    cwd: Path
    index_options: tuple[str, ...]

    def resolve(
        self, specs: Sequence[str], pins: Mapping[str, list[str]], installed: Installed
    ) -> Versions:
        """What installing `specs` would add. Raises if it cannot be done by adding alone."""
        held = {name: [f"{name}=={version}"] for name, version in installed.versions.items()}
        try:
            planned = self.dry_run(specs, {**pins, **held})
        except DetourError:
            # Without the constraints, the installer shows what stands in the way.
            free = {name: lines for name, lines in pins.items() if name not in held}
            _refuse_changes(self.dry_run(specs, free), installed)
            raise
        same = installed.versions.items() & planned.items()  # uv sees no system site-packages
        planned = dict(planned.items() - same)
        _refuse_changes(planned, installed)
        return dict(sorted(planned.items()))

    def dry_run(self, specs: Sequence[str], pins: Mapping[str, list[str]]) -> Versions:
        valid = (line for lines in pins.values() for line in lines if parse_requirement(line))
        report = ("--color", "never") if self.is_uv else ("--quiet", "--report", "-")
        done = run_tool(
            [*self.argv, "--dry-run", *report, *_WHEELS_ONLY, "-c", "/dev/stdin", *specs],
            self.cwd,
            env=installer_env(self.environment),
            stdin="\n".join([*self.index_options, *valid]).encode(),
            timeout=RESOLVE_TIMEOUT,
        )
        if not done.ok:
            output = last_words(done)
            raise DetourError(say("deps.unresolved", names=list(specs), output=output))
        if self.is_uv:
            # A removal has no version, which counts as a change to what is installed.
            rows = re.findall(r"(?m)^ ([-+]) ([\w.-]+)(?:==(\S+))?", done.output)
            return {key(name): version if sign == "+" else "-" for sign, name, version in rows}
        try:
            report_text = done.text[done.text.index("{") :]
            items = [each["metadata"] for each in json.loads(report_text)["install"]]
        except (ValueError, KeyError) as error:
            raise DetourError(say("deps.unresolved", names=list(specs), output=error)) from error
        return {key(item["name"]): item["version"] for item in items}

    def install(self, versions: Versions, *options: str) -> InstallPackages:
        specs = (f"{name}=={each}" for name, each in versions.items())
        return self.action(*options, *_WHEELS_ONLY, *specs)

    def action(self, *arguments: str) -> InstallPackages:
        options = ("-c", "/dev/stdin") if self.index_options else ()
        return InstallPackages(
            (*self.argv, "--no-deps", *options, *arguments),
            self.cwd,
            self.environment.prefix,
            installer_env(self.environment),
            "\n".join(self.index_options).encode(),
        )

    def needs_of(self, versions: Versions) -> dict[str, list[str]]:
        """What each of these distributions requires, read from its wheel."""
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            self.install(versions).rehearse(Path(scratch))
            unpacked = distributions(path=site_folders(Path(scratch)))
            return {key(each.name): each.requires or [] for each in unpacked}

    def provides(self, spec: str, module: str) -> bool:
        """Whether the wheel for `spec` holds `module`. It is unpacked aside; none of it runs."""
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            try:
                files = self.action(*_WHEELS_ONLY, spec).rehearse(Path(scratch))
            except DetourError:
                return False
        inside = (name.partition("site-packages/")[2] for name in files)
        path = module.replace(".", "/")
        return any(name.startswith((f"{path}/", f"{path}.")) for name in inside)


def installer_env(environment: Environment) -> dict[str, str]:
    kept = {name: value for name, value in environment.env.items() if name not in _REDIRECTS}
    return {**kept, **_QUIET, **_PLAIN}


def program(name: str, environment: Environment) -> str | None:
    """An installer as the user would type it: from PATH, else from the environment."""
    if shutil.which(name, path=environment.env.get("PATH")):
        return name
    return shutil.which(environment.python.with_name(name))


def choose_installer(
    environment: Environment, installed: Installed, manifest: Manifest
) -> Installer:
    """The tool that made the environment; failing that, whichever there is."""
    python = str(environment.python)
    uv, outside_pip = program("uv", environment), program("pip", environment)
    pip_version = tuple(map(int, re.findall(r"\d+", installed.versions.get("pip", "0"))[:2]))
    has_pip = pip_version >= _PIP_WITH_REPORT
    made_by_uv = "\nuv =" in read_text(environment.prefix / "pyvenv.cfg")
    locked_by_uv = manifest.lock is not None and manifest.lock.tool == "uv"
    needs_uv = manifest.index_keeper == "uv"
    options = manifest.index_options
    if uv and (made_by_uv or locked_by_uv or needs_uv or not has_pip):
        argv: Argv = (uv, "pip", "install", "--python", python)
        return Installer(argv, True, environment, manifest.project, options)
    if needs_uv:
        raise DetourError(say("deps.own_index", tool="uv"))
    if has_pip:
        argv = (python, "-I", "-B", "-m", "pip", "install")
    elif outside_pip := outside_pip or program("pip3", environment):
        argv = (outside_pip, "--python", python, "install")
    else:
        raise DetourError(say("deps.no_installer", python=python))
    return Installer(argv, False, environment, manifest.project, options)


def poetry_install(environment: Environment, project: Path, groups: set[str]) -> InstallPackages:
    with_groups = ("--with", ",".join(sorted(groups))) if groups else ()
    argv = ("poetry", "install", "--no-root", "--no-interaction", "--no-ansi", *with_groups)
    env = installer_env(environment)
    return InstallPackages(argv, project, environment.prefix, env, takes_prefix=False)


def poetry_plan(install: InstallPackages, project: Path, installed: Installed) -> Versions:
    """What `install` would add if it ran in `project`. Raises if it would do more than add."""
    env = {**install.env, "VIRTUAL_ENV": str(install.prefix)}
    done = run_tool([*install.argv, "--dry-run"], project, env=env, timeout=RESOLVE_TIMEOUT)
    if not done.ok:
        output = last_words(done)
        raise DetourError(say("deps.unresolved", names="poetry.lock", output=output))
    rows = re.findall(r"(?m)^ +[-•] (\w+) ([\w.-]+) \(([^)\n]*)\)$", done.output)
    planned = {
        key(name): "-" if verb == "Removing" else version.rpartition("-> ")[2]
        for verb, name, version in rows
    }
    _refuse_changes(planned, installed)
    return planned


def _refuse_changes(planned: Versions, installed: Installed) -> None:
    changes = [
        f"{name} {installed.versions[name]} -> {version}"
        for name, version in planned.items()
        if name in installed.versions
    ]
    if changes:
        raise DetourError(say("deps.would_change", changes=changes[:5]))
