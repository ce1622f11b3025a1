"""Give a test the fixture that it asks for: move, respell, install or create from a template."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.model import Finding
from detour.ecosystems.python.environment import find_environment
from detour.ecosystems.python.fixtures import strays
from detour.ecosystems.python.fixtures.misspelling import listed_by_pytest
from detour.ecosystems.python.fixtures.planning import Missing, Plan
from detour.ecosystems.python.fixtures.plugins import providers
from detour.ecosystems.python.fixtures.suite import CONFTEST, Suite
from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.project import nearest_project
from detour.ecosystems.python.source import Source
from detour.ecosystems.python.tidying import tidy
from detour.fix.derived import is_generated
from detour.fix.files import WriteFile
from detour.fix.joining import declining, joined
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.host.programs import run_tool
from detour.text import Message, say

MAX_NAMES = 30  # fixtures in one fix
MAX_NAME_LENGTH = 100
CHECK_TIMEOUT = 120.0
_PLAN_ONLY = ("--setup-plan", "-q", "--assert=plain", "-p", "no:cacheprovider")
_USAGE_ERROR = 4


def propose(situation: Situation) -> Proposal:
    findings = [each for each in situation.of_kind("missing-fixture") if _is_name(each.name)]
    names = list(dict.fromkeys(each.name for each in findings))[:MAX_NAMES]
    if not names:
        return None
    modules = Modules(situation.worktree)
    first = next(_files(situation, findings), situation.cwd)
    plan = Plan(Suite(modules, nearest_project(first, situation.root)))
    reported = [_missing(situation, plan.suite, name, findings) for name in names]
    done: dict[Missing, Message] = {}
    left: list[Message | str] = []
    plugins: dict[str, list[Finding]] = {}
    for missing in [*reported, *plan.hidden_by(reported)][:MAX_NAMES]:
        try:
            _refuse_non_requests(situation, plan.suite, missing.name, findings)
            if isinstance(repair := _repair(situation, plan, missing), Message):
                done[missing] = repair
            else:
                its = [each for each in findings if each.name == missing.name]
                plugins.setdefault(repair, []).extend(its)
        except DetourError as error:
            left.append(error.message)
    if not any(each in done for each in reported) and not any(plugins.values()):
        return Decline(left[0])
    for path in plan.suite.edited:  # the edits depend on one another, so none is made
        if (before := plan.suite.original(path)) and is_generated(before.data):
            return Decline(say("toolchains.derived", file=situation.relative(path)))
    fix = _edits(situation, plan.suite, done, findings) if done else None
    # Two installs would each plan their edit of one manifest; the next attempt takes the next.
    install = _install(situation, *next(iter(plugins.items())), first) if plugins else None
    return _with_install(fix, install, left)


def _with_install(edits: Fix | None, install: Proposal, left: list[Message | str]) -> Proposal:
    if not isinstance(install, Fix):
        left = [*left, install.reason] if install else left
        return edits._replace(leaves=tuple(left[:3])) if edits else Decline(left[0])
    prepare = install.prepare
    return (joined(install, edits) if edits else install)._replace(
        leaves=tuple(left[:3]),
        prepare=prepare and (lambda: _with_install(edits, declining(prepare), left)),
    )


def _install(
    situation: Situation, distribution: str, findings: list[Finding], test: Path
) -> Proposal:
    from detour.ecosystems.python.dep_fix import propose_distribution  # slow to import

    return declining(partial(propose_distribution, situation, distribution, findings, test))


def _is_name(name: str) -> bool:
    return name.isidentifier() and len(name) <= MAX_NAME_LENGTH


def _files(situation: Situation, findings: Sequence[Finding]) -> Iterator[Path]:
    """The file of each test; where only the asking function's is known, that."""
    printed = dict.fromkeys((each.test.partition("::")[0], each.path) for each in findings)
    found = (situation.locate(test) or situation.locate(path) for test, path in printed)
    return (path for path in dict.fromkeys(found) if path and path.suffix == ".py")


def _missing(situation: Situation, suite: Suite, name: str, findings: list[Finding]) -> Missing:
    findings = [each for each in findings if each.name == name]
    tests = [path for path in _files(situation, findings) if path.is_relative_to(suite.project)]
    tests = tests or suite.blind_to(name)
    askers = filter(None, map(situation.locate, dict.fromkeys(each.path for each in findings)))
    listed = frozenset(listed_by_pytest(situation.failure.output, name))
    return Missing(name, tuple(tests), tuple(dict.fromkeys((*askers, *tests))), listed)


def _refuse_non_requests(
    situation: Situation, suite: Suite, name: str, findings: list[Finding]
) -> None:
    """Pytest takes every parameter of whatever is named like a test for a fixture's name."""
    if name in ("self", "cls"):
        raise DetourError(say("fixtures.receiver", name=name))
    places = {(e.path, e.line, e.test.partition("::")[0]) for e in findings if e.name == name}
    asking = (
        strays.reported(suite, path, line, situation.locate(test))
        for printed, line, test in sorted(places)
        if (path := situation.locate(printed) or situation.cwd / printed).suffix == ".py"
        and os.path.isfile(path)
    )
    if stray := next(filter(None, chain(asking, strays.waiting_for(suite, name))), None):
        raise DetourError(say("fixtures.stray", name=name, function=stray))


def _repair(situation: Situation, plan: Plan, missing: Missing) -> Message | str:
    """What was planned, or else the distribution to install."""
    name, suite = missing.name, plan.suite
    if not missing.tests:
        raise DetourError(say("fixtures.no_test", name=name))
    if definitions := suite.definitions(name):
        return plan.bring(missing, definitions)
    if name in situation.config.fixture_templates:
        return plan.create(missing, situation.config.fixture_templates)
    plugins = providers(name, partial(_is_declared, suite.project, situation.root))
    if len(plugins) > 1:
        raise DetourError(say("fixtures.plugins", name=name, plugins=plugins))
    if plugins:
        return plugins[0]
    if matches := plan.close_matches(missing):
        return plan.respell(missing, matches)
    raise DetourError(plan.describe(missing))


def _is_declared(project: Path, root: Path, distribution: str) -> bool:
    from detour.ecosystems.python.dependencies.manifest import Manifest  # slow to import

    return bool(Manifest(project, root).declarations(distribution))


def _edits(
    situation: Situation, suite: Suite, done: dict[Missing, Message], findings: list[Finding]
) -> Fix:
    names = {missing.name for missing in done}
    tests = sorted({path for missing in done for path in missing.tests})
    return Fix(
        say("fixtures.all", steps=list(done.values())),
        tuple(_write(situation, suite, after) for after in suite.edited.values()),
        tuple(each for each in findings if each.name in names),
        partial(_still_missing, situation, names, tests),
        together=len(suite.edited) > 1,
    )


def _write(situation: Situation, suite: Suite, after: Source) -> WriteFile:
    path = after.path
    before = suite.original(path)
    if before and not after.text.strip() and path.name not in (CONFTEST, "__init__.py"):
        return WriteFile(path, before.data, None)
    after = tidy(situation, before or Source(path, b""), after)
    return WriteFile(path, before.data if before else None, after.data)


def _still_missing(situation: Situation, names: set[str], tests: list[Path]) -> Message | None:
    """`--setup-plan` looks every fixture up, and runs neither fixtures nor tests."""
    environment = find_environment(situation, tests[0])
    if environment is None or environment.kind in ("tox", "isolated"):
        return None  # only the step itself can start that pytest
    argv = [str(environment.python), "-m", "pytest", *_PLAN_ONLY]
    for options in ([], ["-o", "addopts="]):  # the step may have dropped options of absent plugins
        done = run_tool(
            [*argv, *options, *tests], situation.cwd, env=situation.env, timeout=CHECK_TIMEOUT
        )
        if done.code != _USAGE_ERROR or "loading conftest" in done.output:
            break
    if still := [name for name in sorted(names) if f"fixture '{name}' not found" in done.output]:
        return say("fixtures.still_missing", name=still[0])
    if "loading conftest" in done.output:
        return say("fixtures.broken_conftest", output=done.output.strip()[-300:])
    return None
