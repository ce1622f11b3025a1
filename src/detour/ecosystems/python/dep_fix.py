"""Install a missing dependency, and declare it if it is well known and undeclared."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from detour.core import tools
from detour.core.errors import DetourError
from detour.core.model import Failure, Finding
from detour.core.shell import commands
from detour.ecosystems.python.actions.mypy_cache import RefreshMypyCache, cache_folder
from detour.ecosystems.python.actions.packages import installed_in
from detour.ecosystems.python.dependencies.choice import Chooser, Want
from detour.ecosystems.python.dependencies.groups import Purpose
from detour.ecosystems.python.dependencies.installed import missing_modules, survey
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.places import places_for
from detour.ecosystems.python.dependencies.plan import Plan, Planner
from detour.ecosystems.python.dependencies.requirements import key
from detour.ecosystems.python.dependencies.usage import Usage
from detour.ecosystems.python.environment import Environment, find_environment, inline_script
from detour.ecosystems.python.installed_copy import for_installed_copy
from detour.ecosystems.python.moved_module import for_moved_module
from detour.ecosystems.python.project import nearest_project
from detour.ecosystems.python.relaunch import in_venv, tools_absent_from
from detour.ecosystems.python.venvs import broken_venv, project_venv
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import failing_files
from detour.text import Message, say

MAX_MODULES = 50  # in one fix
_MAX_SHOWN = 8  # packages in a summary
_MODULE = re.compile(r"[A-Za-z_]\w{0,100}(?:\.\w{1,100}){0,10}", re.ASCII)
_WANTS_STUBS = ("import-untyped", "reportMissingTypeStubs")
_SEEDS = {"pip", "setuptools", "wheel"}
_BUILT_FROM = {
    "conda": ("environment.yml", "environment.yaml", "pixi.toml"),
    "tox": ("tox.ini", "tox.toml", "noxfile.py", "pyproject.toml", "setup.cfg"),
    "pre-commit": (".pre-commit-config.yaml",),
}


def propose(situation: Situation) -> Proposal:
    findings = [finding for finding in situation.of_kind("missing-dependency") if finding.name]
    if not findings or for_installed_copy(situation, findings):  # that is for `env-fix`
        return None
    importer = next(filter(None, (situation.locate(each.path) for each in findings)), None)
    project = _Project(situation, importer)
    if situation.step.type == "fix" and (over := project.if_installed_since(findings)):
        return over
    return None if project.is_for_env_fix(findings) else _propose_modules(project, findings)


def propose_distribution(
    situation: Situation, name: str, findings: Sequence[Finding], path: Path | None = None
) -> Fix:
    """Install a tool or plug-in for the tests, and declare it for development if need be."""
    project = _Project(situation, path)
    want = project.chooser.for_distribution(name, "test")

    def fix() -> Fix:
        return project.fix([want], findings, fix)

    return fix()


def propose_declared(
    situation: Situation, names: Sequence[str], persists: Callable[[Failure], bool]
) -> Fix:
    """Install what is declared. No finding names it, so the step's next run is the judge."""
    project = _Project(situation, next(iter(failing_files(situation, (".py",))), None))

    def fix() -> Fix:
        return project.fix([Want(name, None) for name in names], (), fix)._replace(
            persists=persists
        )

    return fix()


class _Project:
    """The failing file's project, and the environment that its packages go into."""

    def __init__(self, situation: Situation, path: Path | None) -> None:
        self.situation = situation
        folder = nearest_project(path or situation.cwd, situation.root)
        failed = find_environment(situation, path)
        venv = project_venv(folder, situation.root)
        # The project's own environment may simply not have been active.
        self.switches = venv is not None and (not failed or failed.kind in ("system", "foreign"))
        if venv and self.switches:
            failed = Environment(venv / "bin/python", "venv", situation.cwd, situation.env)
        if failed is None:
            raise DetourError(say("deps.no_python"))
        self.environment = failed
        self.missing = cache(partial(missing_modules, failed))
        self.manifest = Manifest(folder, situation.root)
        self.manifest.require_readable()
        self.usage = Usage(situation.worktree, folder)
        self.chooser = Chooser(
            failed, survey(failed), self.manifest, self.usage, situation.config.packages
        )

    def is_for_env_fix(self, findings: Sequence[Finding]) -> bool:
        """Whether the environment only has to be made from its lock, or made active."""
        if not self.switches:
            return self.environment.kind == "system" and self.manifest.lock is not None
        names = [each.name for each in findings]
        modules = all(each.code != "pytest-option" for each in findings)
        return modules and not missing_modules(self.environment, names)

    def if_installed_since(self, findings: Sequence[Finding]) -> Decline | None:
        if self.switches or {each.code for each in findings} != {"ModuleNotFoundError"}:
            return None
        modules = list(dict.fromkeys(each.name for each in findings))
        is_over = not missing_modules(self.environment, modules)
        return Decline(say("fix.installed_since", names=modules)) if is_over else None

    def fix(
        self,
        wants: Sequence[Want],
        findings: Sequence[Finding],
        again: Callable[[], Proposal],
        notes: Sequence[Message] = (),
    ) -> Fix:
        """At first an outline. `again` comes back here once downloads are allowed."""
        situation, prefix = self.situation, self.environment.prefix
        if self.environment.kind != "venv":
            raise DetourError(
                self._not_ours_to_change(
                    wants or [Want(name, None) for name in self.chooser.unopened]
                )
            )
        if self.switches:
            wants = [*wants, *(Want(tool, "test") for tool in tools_absent_from(situation, prefix))]
            notes = [*notes, say("env.activate", path=shown(situation, prefix))]
        wants = list({want.name: want for want in wants}.values())
        is_program = any(each.kind == "command-not-found" for each in findings)
        activates = is_program or (self.switches and situation.step.argv)
        plan = Planner(self.chooser, wants).plan()
        downloading = partial(self._downloading, again, findings)
        return Fix(
            say("fixtures.all", steps=[*self._summaries(plan, wants)]),
            (*plan.edits, plan.install, *self._for_mypy(findings)),
            tuple(findings),
            partial(self._check, wants, plan),
            safety="confirm",
            then=Repeat(in_venv(situation, prefix) if activates else None),
            together=True,
            prepare=None if self.chooser.may_download else downloading,
            notes=(*notes, *plan.notes),
        )

    def _downloading(self, again: Callable[[], Proposal], findings: Sequence[Finding]) -> Proposal:
        """While the question waited, the user may have installed them in another terminal."""
        now, before = installed_in(self.environment.prefix), self.chooser.installed.versions
        if now.keys() - before.keys() and (over := self.if_installed_since(findings)):
            return over
        self.chooser.may_download, self.chooser.unopened = True, {}
        return again()

    def _for_mypy(self, findings: Sequence[Finding]) -> list[RefreshMypyCache]:
        situation = self.situation
        names = {f.name.partition(".")[0] for f in findings if f.code == "import-not-found"}
        if not names:
            return []
        words = tuple(word for each in commands(situation.failure.command) for word in each.argv)
        folder = cache_folder(words, situation.cwd, situation.env).resolve()
        refresh = RefreshMypyCache(folder, self.environment.prefix, tuple(sorted(names)))
        return [refresh] if situation.worktree.owns(folder) else []

    def _summaries(self, plan: Plan, wants: Sequence[Want]) -> Iterator[Message]:
        added = list(plan.added)
        if len(added) > _MAX_SHOWN:
            wanted = {key(want.name) for want in wants}
            added = sorted(added, key=lambda name: name not in wanted)[:_MAX_SHOWN]
        names = [f"{name} {plan.added[name]}".strip() for name in added]
        names += ["..."] * (len(added) < len(plan.added))
        where = shown(self.situation, self.environment.prefix)
        paths = dict.fromkeys(group.path for groups in plan.declared.values() for group in groups)
        if files := [self.situation.relative(path) for path in paths]:
            yield say(
                "deps.install_and_declare",
                names=names,
                path=where,
                new=[*plan.declared],
                files=files,
            )
        elif names:
            yield say("deps.install", names=names, path=where)
        for module, declared in self.chooser.unopened.items():
            yield say("deps.look_inside", module=module, names=declared, path=where)

    def _check(self, wants: Sequence[Want], plan: Plan) -> Message | None:
        absent = sorted(plan.added.keys() - installed_in(self.environment.prefix).keys())
        absent += missing_modules(self.environment, [want.module for want in wants if want.module])
        return say("deps.still_missing", names=absent) if absent else None

    def _not_ours_to_change(self, wants: Sequence[Want]) -> Message:
        kind, python = self.environment.kind, self.environment.python
        names = [want.name for want in wants]
        if kind == "system":
            if broken := broken_venv(self.manifest.project):
                return say("deps.python_broken", python=broken / "bin/python")
            return say("deps.system_python", names=names, python=python)
        if file := self._list_of_builder(wants):
            return say("deps.managed_by_file", names=names, file=self.situation.relative(file))
        return say("deps.managed_elsewhere", names=names, python=python)

    def _list_of_builder(self, wants: Sequence[Want]) -> Path | None:
        """The file from which another tool builds the environment."""
        situation, manifest, kind = self.situation, self.manifest, self.environment.kind
        runtime = [want.name for want in wants if want.purpose == "runtime"]
        undeclared = any(not manifest.declares(name, "runtime") for name in runtime)
        if kind == "tox" and manifest.is_package and undeclared:
            paths = [group.path for group in places_for(manifest, "runtime", set())]
        elif kind == "isolated":
            line = commands(situation.failure.command)
            paths = list(filter(None, (inline_script(each, situation.cwd) for each in line)))
        else:
            paths = []
        builder = "pre-commit" if self.environment.prefix.name.startswith("py_env") else kind
        paths += (manifest.project / name for name in _BUILT_FROM.get(builder, ()))
        return next(filter(Path.is_file, paths), None)


def _propose_modules(project: _Project, findings: Sequence[Finding]) -> Fix | Decline:
    loaded = project.usage.loaded_from(_loaded_files(project.situation, findings))
    reported: dict[Want, list[Finding]] = {}
    problems: dict[str, Message] = {}
    chosen: dict[str, list[Want]] = {}
    for finding in findings:
        if finding.name not in chosen and len(chosen) < MAX_MODULES:
            choices = _choices(project, finding, loaded)
            chosen[finding.name] = _attempt(choices, problems)
        for want in chosen.get(finding.name, ()):
            reported.setdefault(want, []).append(finding)
    if not reported and (followed := for_moved_module(project.situation, findings)):
        return followed
    if not reported and not project.chooser.unopened:
        return Decline(next(iter(problems.values())))
    again = partial(_propose_modules, project, findings)
    hidden = _attempt(_hidden_choices(project, loaded, findings), problems)
    fixed = [finding for each in reported.values() for finding in each]
    if rest := _rest_of_the_lists(project, list(reported)):
        with contextlib.suppress(DetourError):  # as when one of them has no wheel
            return project.fix([*rest, *hidden, *reported], fixed, again, list(problems.values()))
    try:
        return project.fix([*hidden, *reported], fixed, again, list(problems.values()))
    except DetourError as error:
        if not hidden:
            raise
        return project.fix(list(reported), fixed, again, [*problems.values(), error.message])


def _rest_of_the_lists(project: _Project, wants: Sequence[Want]) -> list[Want]:
    """A requirements file is installed whole, and so is any list in an empty environment."""
    manifest, installed = project.manifest, project.chooser.installed
    is_empty = project.environment.kind == "venv" and not installed.versions.keys() - _SEEDS
    groups = [each for each in manifest.working_groups if is_empty or each.syntax == "lines"]
    if not any(key(want.name) in group.names for want in wants for group in groups):
        return []
    names = {key(r.name) for group in groups for r in group.requirements if installed.applies(r)}
    absent = names - installed.versions.keys() - manifest.not_from_an_index
    return [Want(name, None) for name in sorted(absent - {key(want.name) for want in wants})]


def _attempt(choices: Iterator[Callable[[], Want]], problems: dict[str, Message]) -> list[Want]:
    wants = []
    for choose in choices:
        try:
            wants.append(choose())
        except DetourError as error:
            problems[str(error)] = error.message
    return wants


def _choices(
    project: _Project, finding: Finding, loaded: dict[str, Path]
) -> Iterator[Callable[[], Want]]:
    chooser, name = project.chooser, finding.name
    if finding.code == "pytest-option":
        yield partial(chooser.for_option, name)
    elif not _MODULE.fullmatch(name):
        yield partial(_refuse, say("deps.unknown_module", module=name[:100]))
    elif finding.code in _WANTS_STUBS:
        yield partial(chooser.for_stubs, name)
    else:
        importer = project.situation.locate(finding.path)
        purpose: Purpose = (
            "test" if finding.test or tools.tool(finding.tool).role == "tests" else "runtime"
        )
        if not finding.path:
            purpose = "test" if name.startswith(("pytest", "coverage")) else "dev"
        # Python names only the first missing part of `google.cloud.storage`.
        written = (
            [*loaded, *(use.module for use in project.usage.uses(importer))] if importer else []
        )
        longer = {_essential(project, each) for each in written if each.startswith(f"{name}.")}
        for module in sorted(each for each in longer if len(each) > len(name)) or [name]:
            yield partial(chooser.for_module, module, importer, purpose)


def _refuse(reason: Message) -> Want:
    raise DetourError(reason)


def _hidden_choices(
    project: _Project, loaded: dict[str, Path], findings: Sequence[Finding]
) -> Iterator[Callable[[], Want]]:
    """For the imports that the first failure kept Python from reaching."""
    if any(tools.tool(finding.tool).role == "types" for finding in findings):
        return  # a type checker reports them all at once
    reported = {finding.name.partition(".")[0] for finding in findings}
    modules = {_essential(project, module): importer for module, importer in loaded.items()}
    others = [module for module in modules if module.partition(".")[0] not in reported]
    for module in project.missing(tuple(others))[:MAX_MODULES]:
        yield partial(project.chooser.for_module, module, modules[module], "runtime")


def _essential(project: _Project, module: str) -> str:
    """The start of a dotted name that tells which distribution is meant."""
    return project.chooser.named_prefix(module) or module.partition(".")[0]


def _loaded_files(situation: Situation, findings: Sequence[Finding]) -> Iterator[Path]:
    """The Python files that the output or the command names."""
    printed = [text for each in findings for text in (each.path, each.test.partition("::")[0])]
    for command in commands(situation.failure.command):
        if command.program.startswith("python"):
            printed += [word for word in command.argv[1:] if not word.startswith("-")][:1]
        elif command.program == "pytest" and not any("--ignore" in each for each in command.argv):
            printed += [word.partition("::")[0] for word in command.argv[1:]]
        elif command.argv:
            module = command.argv[0].replace(".", os.sep)
            printed += [command.argv[0], f"{module}.py", f"{module}/__main__.py"]
    located = (situation.locate(text) for text in dict.fromkeys(printed) if text.endswith(".py"))
    return filter(None, located)
