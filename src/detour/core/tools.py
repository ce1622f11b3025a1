"""Every tool and ecosystem that Detour knows: what each is for, and what can be repaired after it.

A tool's key is the name that its reader in `diagnose/tools` puts on a finding.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from detour.core.kinds import KINDS
from detour.core.model import Finding

Role = Literal[
    "lint",
    "types",
    "tests",
    "runtime",
    "hooks",  # runs other checks
    "tasks",  # does whatever its target says
    "sessions",  # tests in environments of its own, unless a target says otherwise
    "surroundings",  # tells of the repository or the machine, and not of the work itself
    "other",
]


class Ecosystem(NamedTuple):
    """Its fixers, if it has any, are the package of its name: see `ecosystems/parts.py`."""

    suffixes: tuple[str, ...]
    manifests: tuple[str, ...]
    takes_reports: bool = True  # its fixers can work from a report that names no tool


class Tool(NamedTuple):
    role: Role = "other"
    ecosystem: str = ""
    repairs: tuple[str, ...] = ()  # the kinds of its findings that its ecosystem has a fixer for
    programs: tuple[str, ...] = ()  # that start it, besides the one of its name
    stops_early: bool = False  # one fault hides the next, so it does not report everything
    has_phases: bool = False  # a compiler: it says nothing of what depends on a fault
    names_tests: bool = False  # its failing tests can be run by their ids
    reports_as: str = ""  # the tool in whose name it also fails
    # The codes of a compiler's last pass, which looks only at code that has no other error.
    last_pass: tuple[str, ...] = ()
    is_module: bool = False  # only `python -m` starts it
    is_vague: bool = False  # it says that something failed, and the lines around say why


ECOSYSTEMS = {
    "python": Ecosystem(
        (".py", ".pyi", ".ipynb"),
        ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt"),
    ),
    "node": Ecosystem(
        (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue"), ("package.json",)
    ),
    "rust": Ecosystem((".rs",), ("Cargo.toml",), takes_reports=False),
    "go": Ecosystem((".go",), ("go.mod",), takes_reports=False),
}

_LINT, _TYPES, _IMPORT = "lint-errors", "type-errors", "missing-import"
_PACKAGE, _FIXTURE = "missing-dependency", "missing-fixture"
_PYTHON = Tool("tests", "python", (_PACKAGE, _IMPORT), stops_early=True, names_tests=True)
_NODE = Tool("tests", "node", (_IMPORT,), stops_early=True, names_tests=True, reports_as="node")
_COMPILER = Tool("tasks", "", (_PACKAGE, _IMPORT, _LINT), has_phases=True, names_tests=True)
_DECLARATIONS = ("TS2742", "TS7056", *(f"TS{n}" for n in (*range(4000, 4100), *range(9005, 9040))))
_BORROWING = (
    *("E0373", "E0381", "E0382", "E0384", "E0499", "E0502", "E0503", "E0505", "E0506", "E0507"),
    *("E0508", "E0509", "E0510", "E0515", "E0521", "E0594", "E0596", "E0597", "E0713", "E0716"),
)

TOOLS = {
    "python": _PYTHON._replace(role="runtime"),
    "pytest": _PYTHON._replace(repairs=(_PACKAGE, _IMPORT, _FIXTURE), programs=("py.test",)),
    **dict.fromkeys(("unittest", "doctest"), Tool("tests", "python", is_module=True)),
    "ruff": Tool("lint", "python", (_LINT, _IMPORT, _TYPES)),
    "ruff-format": Tool("lint", "python", (_LINT,), ("ruff",)),
    "flake8": Tool("lint", "python", (_LINT, _IMPORT, _TYPES)),
    **dict.fromkeys(("pylint", "pyflakes"), Tool("lint", "python", (_IMPORT,))),
    **dict.fromkeys(("black", "isort"), Tool("lint", "python", (_LINT,))),
    "mypy": Tool("types", "python", (_PACKAGE, _IMPORT, _TYPES), ("dmypy",)),
    "pyright": Tool("types", "python", (_PACKAGE, _IMPORT, _TYPES), ("basedpyright",)),
    **dict.fromkeys(("ty", "pyrefly"), Tool("types", "python", (_PACKAGE, _IMPORT))),
    "node": Tool("runtime", "node", (_PACKAGE,), stops_early=True),
    **dict.fromkeys(("jest", "vitest"), _NODE),
    "mocha": Tool("tests", "node"),
    **dict.fromkeys(("bun-test", "node-test"), _NODE),
    **dict.fromkeys(("eslint", "prettier", "biome"), Tool("lint", "node", (_LINT,))),
    **dict.fromkeys(("oxlint", "oxfmt", "stylelint"), Tool("lint", "node", (_LINT,))),
    "markdownlint": Tool("lint", "node", (_LINT,), ("markdownlint-cli2",)),
    "tsc": Tool(
        "types",
        "node",
        (_IMPORT, _LINT),
        ("tsgo", "vue-tsc"),
        has_phases=True,
        last_pass=_DECLARATIONS,
    ),
    "go": _COMPILER._replace(ecosystem="go"),
    # By default it shows three of a kind, and one on a line.
    "golangci-lint": Tool("lint", "go", (_LINT,), stops_early=True, has_phases=True),
    **dict.fromkeys(("gofmt", "gofumpt", "goimports"), Tool("lint", "go", (_LINT,))),
    "cargo": _COMPILER._replace(ecosystem="rust", stops_early=True, last_pass=_BORROWING),
    "clippy": Tool("lint", "rust", (_LINT,), stops_early=True, has_phases=True),
    "rustfmt": Tool("lint", "rust", (_LINT,)),
    **dict.fromkeys(("shellcheck", "rubocop", "yamllint", "hadolint"), Tool("lint")),
    **dict.fromkeys(("pre-commit", "prek", "lint-staged"), Tool("hooks")),
    **dict.fromkeys(("uv", "poetry", "alembic", "django-admin"), Tool(ecosystem="python")),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), Tool("tasks", "node")),
    **dict.fromkeys(("turbo", "nx"), Tool("tasks")),
    **dict.fromkeys(("make", "just", "task", "mise", "hatch", "invoke", "poe"), Tool("tasks")),
    **dict.fromkeys(("tox", "nox"), Tool("sessions")),
    **dict.fromkeys(("git", "hook"), Tool("surroundings", is_vague=True)),
    **dict.fromkeys(("shell", "machine"), Tool("surroundings")),
    "verdict": Tool(is_vague=True),
    "dotnet": Tool("tasks"),
    "compiler": Tool(),
    # A report in JSON, which names no tool. Its findings are placed by their files.
    "forensics": Tool(repairs=(_PACKAGE, _IMPORT, _FIXTURE, _TYPES, _LINT)),
}
_BY_PROGRAM = {program: row for row in TOOLS.values() for program in row.programs} | TOOLS


def tool(name: str) -> Tool:
    """By its key, or by a program that starts it."""
    return _BY_PROGRAM.get(name, Tool())


def is_check(name: str) -> bool:
    return tool(name).role in ("lint", "types", "tests", "hooks")


def kind_by_name(name: str) -> str:
    """What the findings of a hook or a task are, if its name says so: "ruff check", "lint:js"."""
    words = "".join(each if each.isalnum() else " " for each in name.lower()).split()
    roles = {{"lint": "lint", "typecheck": "types"}.get(word, tool(word).role) for word in words}
    return _TYPES if "types" in roles else _LINT if "lint" in roles else ""


def speaker(finding: Finding) -> str:
    """The tool whose report a finding is part of."""
    return tool(finding.tool).reports_as or finding.tool


def reporter(finding: Finding) -> str:
    """The tool whose reach covers a finding. Empty for a last pass: no report shows that it ran."""
    return "" if finding.code in tool(finding.tool).last_pass else speaker(finding)


def ecosystem_of(finding: Finding) -> str | None:
    """Its tool's, or else its file's. Empty if it has none; None if only the project can tell."""
    if (row := tool(finding.tool)).ecosystem or not row.repairs:
        return row.ecosystem
    file = finding.path or finding.test.partition("::")[0]
    owners = (name for name, each in ECOSYSTEMS.items() if file.endswith(each.suffixes))
    return next(owners, "" if finding.path else None)


def is_repairable(finding: Finding) -> bool:
    """Whether a built-in detour has anything to try. Every door asks this."""
    kind = finding.kind
    if KINDS[kind].acts_on != "code":
        return KINDS[kind].detour is not None
    owner = ecosystem_of(finding)
    if owner and not (tool(finding.tool).ecosystem or ECOSYSTEMS[owner].takes_reports):
        return False
    fixers = (row for row in TOOLS.values() if row.ecosystem == owner and owner)
    has_fixer = owner is None or any(kind in row.repairs for row in fixers)
    return has_fixer and kind in tool(finding.tool).repairs


def repairable_kinds(findings: Iterable[Finding]) -> list[str]:
    return list(dict.fromkeys(each.kind for each in findings if is_repairable(each)))
