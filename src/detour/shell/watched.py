"""Which commands go through the loop: one table, from which each shell's test is generated.

A command line is read a word at a time. Reading starts at the rule of the program's name, and a
word may lead on to another rule. The rule that stands at the end of the line decides. Whatever
the table does not know runs bare, so a mistake costs a repair and never a server or a prompt.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from detour.core.tools import TOOLS

# Where a word can lead, besides another rule.
BARE = "+bare"  # the command runs bare, whatever follows
VALUE = "+value"  # the next word is this option's value
STAY = "+stay"
PROGRAM = "+program"  # the word names a program, whose rule is next

WATCHED, INSTALLS = "+watched", "+installs"  # after the second, there may be new programs
BUILDS = "+builds"  # only its build is watched: see `building`
ALWAYS_BARE = (
    "--help -h --version --watch --watch=* --watchAll --watchAll=true --lsp --stdio "
    "--diff --dry-run --no-fix "  # the user has asked to see, and to change nothing
    "*/dev/fd/* */proc/self/fd/*"  # `<(...)` can be read only once
)


class Rule(NamedTuple):
    is_watched: bool  # if the line ends here
    words: Mapping[str, str] = {}  # patterns, parted by spaces, and where the first to fit leads
    otherwise: str = STAY  # for any other word; any other option is passed over


def _check(unless: str = "") -> Rule:
    return Rule(True, {unless: BARE})


def _verbs(words: Mapping[str, str], valued: str = "") -> Rule:
    return Rule(False, {valued: VALUE, **words}, BARE)


def _wrapper(valued: str) -> Rule:
    return Rule(False, {valued: VALUE}, PROGRAM)


_LASTING = "*watch* *serve *server *:dev *-dev *:ui *:open"
_TASKS = (
    "test* *test *tests *:test* lint* *lint check* *check type* tsc build* compile* format* fmt* "
    "fix* style* verify* validate* cov* unit* e2e* ci all"
)
_TASK = {_LASTING: BARE, _TASKS: "+task"}
_NODE_VALUED = "-C -F --prefix --dir --cwd --filter --workspace"
_ADDS = "install i ci add remove rm uninstall update up upgrade"
# `vitest` ends like a task's name, but has its own rule. In `pnpm test run`, `run` is for vitest.
_SCRIPT = {"vitest": "vitest", _LASTING: BARE, f"t {_TASKS}": "+arguments"}
_NODE = {_ADDS: INSTALLS, "exec dlx x": "npx", "run run-script": "+script", **_SCRIPT}
_PYTHON_MANAGER = {"install sync add remove update lock": INSTALLS, "run": "+run", **_TASK}
_MAKE_READS = "-n -q -p -v -np* -pR* -qp* -pn* --dry-run --just-print --question"

_OWN_RULES = {
    "git": _verbs(
        {
            "add am apply checkout cherry-pick commit fetch merge mv pull push rebase reset "
            "restore revert rm switch": WATCHED,
            "stash": "+stash",
            "worktree submodule": "+worktree",
        },
        "-C -c --git-dir --work-tree --namespace --config-env",
    ),
    "+stash": Rule(True, {"list show": BARE}, WATCHED),
    "+worktree": _verbs({"add update": WATCHED}),
    "python": _verbs({"-m": "+run", "-c -i": BARE, "manage.py */manage.py": "django"}, "-W -X"),
    **dict.fromkeys(
        ("django", "django-admin", "manage.py"),
        _verbs({"test check makemigrations migrate showmigrations": WATCHED}),
    ),
    "alembic": _verbs({"check": WATCHED}, "-c -n -x --config --name"),
    "coverage": _verbs({"run": "python"}),
    "build": Rule(True),
    "pip": _verbs({"install uninstall sync": INSTALLS, "wheel compile": WATCHED}, "--python"),
    "uv": _verbs(
        {"sync add remove lock": INSTALLS, "build": WATCHED, "pip": "pip", "run": "+run"},
        "--directory --project",
    ),
    **dict.fromkeys(("poetry", "pdm", "pipenv"), _verbs(_PYTHON_MANAGER, "-C -P --directory")),
    **dict.fromkeys(
        ("+run", "uvx"),
        _wrapper(
            "-p -w --python --with --with-editable --with-requirements --from --extra --group "
            "--only-group --package --project --directory --env-file"
        ),
    ),
    **dict.fromkeys(("npx", "bunx"), _wrapper("-p -w --package --workspace")),
    "npm": _verbs(_NODE, f"-w {_NODE_VALUED}"),
    **dict.fromkeys(("pnpm", "bun"), Rule(False, {_NODE_VALUED: VALUE, **_NODE}, PROGRAM)),
    "yarn": Rule(True, {"--cwd workspace": VALUE, "-v": BARE, **_NODE}, PROGRAM),
    "+script": Rule(False, {f"-w {_NODE_VALUED}": VALUE, **_SCRIPT}, PROGRAM),
    "+arguments": _check("-w --ui dev serve start watch"),
    "+task": _check("-w --ui dev serve start run watch"),
    "make": Rule(
        True,
        {
            "-C -f -I --directory --file": VALUE,
            _MAKE_READS: BARE,
            "*=* 1* 2* 3* 4* 6* 8* clean": STAY,
            **_TASK,
            "install": INSTALLS,
        },
        BARE,
    ),
    "cargo": _verbs(
        {"+*": STAY, "build b check c test t nextest clippy fmt add remove update fetch": WATCHED},
        "-C -Z --config --color",
    ),
    "go": _verbs(
        {"build test vet fmt generate get install": WATCHED, "mod": "+mod", "run": BUILDS}, "-C"
    ),
    "+mod": _verbs({"tidy download vendor verify": WATCHED}),
    "pytest": _check("-f -V --looponfail --fixtures --markers"),
    "ruff": _verbs({"-w": BARE, "check format": "+check"}, "--config"),
    **dict.fromkeys(("+check", "tsc", "mocha", "pyright"), _check("-w --init --ui")),
    "eslint": _check("-v --init --inspect-config --mcp"),
    "vitest": Rule(False, {"watch dev -w --ui": BARE, "run --run": "+check"}),  # else it watches
    **dict.fromkeys(("ty", "pyrefly", "dmypy"), _verbs({"check run": "+check"})),
    **dict.fromkeys(("biome", "golangci-lint"), _verbs({"check ci lint format run fmt": WATCHED})),
    "pre-commit": Rule(True, {"run": WATCHED}, BARE),
    **dict.fromkeys(("tox", "nox"), _check("-l --list list exec")),
    WATCHED: Rule(True),
    INSTALLS: Rule(True),
    BUILDS: Rule(True),
}
_OWN_RULES |= {"python3": _OWN_RULES["python"], "pip3": _OWN_RULES["pip"]}
# No program has these names.
_NO_FUNCTION = {"django", "manage.py", "build", "clippy", "ruff-format", "bun-test", "node-test"}
_NO_FUNCTION |= {name for name, tool in TOOLS.items() if tool.is_module}
_BY_ROLE = dict.fromkeys(("lint", "types", "tests", "hooks", "sessions"), Rule(True))
_BY_ROLE["tasks"] = _verbs({"run": STAY, **_TASK})


def rules(more: Iterable[str] = (), fewer: Iterable[str] = ()) -> dict[str, Rule]:
    """Every command of a program in `more` is watched, and none of one in `fewer`."""
    table = dict(_OWN_RULES)
    for name, tool in TOOLS.items():
        if rule := _OWN_RULES.get(name) or _BY_ROLE.get(tool.role):
            table = dict.fromkeys((name, *tool.programs), rule) | table
    table |= dict.fromkeys(more, Rule(True))
    return {name: rule for name, rule in table.items() if name not in fewer}


def programs(table: Mapping[str, Rule]) -> list[str]:
    """Those that get a function."""
    return sorted(name for name in table if name[0] != "+" and name not in _NO_FUNCTION)
