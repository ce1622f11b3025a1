"""Write a first `detour.toml` from the tools that a project already has."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.core.tools import tool
from detour.engine.init.toolchains import of_django, of_go, of_rust
from detour.fix.rewriting import as_check, writes
from detour.fix.tasks import Call, calls_of, targets_in
from detour.git.worktree import Worktree
from detour.host.project_files import read_text, scripts_in
from detour.store.config_file import NAME
from detour.text import say

_PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", ".pre-commit-config.yaml")
# A step, its command, the word that shows it in the settings, and files of its own.
_PYTHON_TOOLS = (
    ("lint", "ruff check .", "ruff", ("ruff.toml", ".ruff.toml")),
    ("flake8", "flake8", "flake8", (".flake8",)),
    ("format", "black --check .", "black", ()),
    ("types", "mypy", "mypy", ("mypy.ini", ".mypy.ini")),
    ("pyright", "pyright", "pyright", ("pyrightconfig.json",)),
    ("test", "pytest", "pytest", ("pytest.ini", "conftest.py", "test*/**/*.py", "test_*.py")),
)
_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run "}
_NODE_MANAGERS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_NODE_EXEC = {"npm": "npx --no-install", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}
_IN_MEMBERS = {
    "npm": "npm run {} --workspaces --if-present",
    "pnpm": "pnpm -r run {}",
    "bun": "bun run --filter '*' {}",
}
# Each step of a Node project, and the names that its script goes by.
_SCRIPTS = {
    "format": "format:check fmt:check check:format check-format lint:format prettier:check",
    "lint": "lint check",
    "typecheck": "typecheck type-check check-types check:types test:types types tsc",
    "test": "test test:unit",
}
# For a tool that no step starts: its package, its settings, its step and its command.
_NODE_TOOLS = (
    ("prettier", (".prettierrc*", "prettier.config.*"), "format", "prettier --check ."),
    ("oxfmt", (".oxfmtrc*",), "format", "oxfmt --check"),
    ("@biomejs/biome", ("biome.json*",), "lint", "biome check"),
    ("eslint", ("eslint.config.*", ".eslintrc*"), "lint", "eslint ."),
    ("oxlint", (".oxlintrc*",), "lint", "oxlint"),
    ("typescript", ("tsconfig.json",), "typecheck", "tsc --noEmit"),
)


class Written(NamedTuple):
    path: Path
    steps: dict[str, str]
    passed_over: list[str]  # commands that rewrite files


def write_first_config(cwd: str) -> Written:
    folder, path = Path(cwd), Path(cwd, NAME)
    tasks = _Tasks(folder)
    steps = dict([*_python_steps(folder), *tasks.of_node(), *of_go(folder), *of_rust(folder)])
    steps = steps or dict(tasks.of_make())
    tables = "".join(
        f'\n[[steps]]\nid = "{name}"\ntype = "check"\nrun = {_quoted(line)}\n'
        for name, line in steps.items()
    )
    example = '\n# [[steps]]\n# id = "test"\n# run = "make test"\n'
    try:
        with open(path, "x", encoding="utf-8", errors="replace") as file:
            file.write(f"# `detour run` runs these steps in order.\n{tables or example}")
    except FileExistsError:
        raise DetourError(say("flow.exists", file=path), "CONFIG_EXISTS") from None
    return Written(path, steps, tasks.passed_over)


def _quoted(line: str) -> str:
    return json.dumps(line, ensure_ascii=False)


def _python_steps(folder: Path) -> Iterator[tuple[str, str]]:
    files = [*(folder / name for name in _PYTHON_SETTINGS), *folder.glob("requirements*.txt")]
    settings = re.sub(r"#.*", "", "\n".join(map(read_text, files)))
    django = list(of_django(folder, _runner(folder), settings))
    for name, line, word, own in _PYTHON_TOOLS[: -1 if django else None]:
        # `profile = "black"` and ruff's `flake8-bugbear` do not mean that the tool is in use.
        is_named = re.search(rf'(?<![\w-])(?<!profile = ")(?<!profile = ){word}(?![\w-])', settings)
        if is_named or any(any(folder.glob(pattern)) for pattern in own):
            if word == "ruff":  # its settings can turn fixing on
                line = " ".join(as_check(Call(tuple(line.split()), folder)) or ())
            yield name, _runner(folder) + (_mypy(folder, settings) if word == "mypy" else line)
    yield from django


def _runner(folder: Path) -> str:
    return next((prefix for lock, prefix in _RUNNERS.items() if (folder / lock).exists()), "")


def _mypy(folder: Path, settings: str) -> str:
    settings += "".join(f"\n{read_text(folder / name)}" for name in ("mypy.ini", ".mypy.ini"))
    sections = re.findall(r"(?ms)^\[(?:tool\.)?mypy\](.*?)(?:^\[|\Z)", settings)
    if any(re.search(r"(?m)^(?:files|packages|modules) *=", section) for section in sections):
        return "mypy"
    return "mypy src" if (folder / "src").is_dir() else "mypy ."


class _Tasks:
    """Steps from package scripts and make targets. One that rewrites files is no check."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.passed_over: list[str] = []
        self.manifest = read_text(folder / "package.json")
        named = re.findall(r'"packageManager"\s*:\s*"(npm|pnpm|yarn|bun)@', self.manifest)
        locked = (name for lock, name in _NODE_MANAGERS.items() if (folder / lock).exists())
        self.manager = next(chain(named, locked), "npm")

    def of_node(self) -> Iterator[tuple[str, str]]:
        names = [n for n, line in scripts_in(self.folder).items() if "no test spec" not in line]
        steps = {}
        for role, usual in _SCRIPTS.items():
            own = [name for name in usual.split() if name in names][:1]
            lines = [line for _, line in self._steps(f"{self.manager} run", names, own)]
            if line := lines[0] if lines else None if own else self._in_members(usual.split()):
                steps[role] = self._once(line)
        started = {c.program for line in steps.values() for c in calls_of(line, self.folder)}
        started |= {"tsc"} if started & {"tsgo", "vue-tsc", "svelte-check", "astro"} else set()
        for package, settings, role, line in _NODE_TOOLS:
            is_used = f'"{package}"' in self.manifest and any(
                any(self.folder.glob(p)) for p in settings
            )
            if is_used and line.split()[0] not in started:
                is_solution = role == "typecheck" and '"references"' in read_text(
                    self.folder / settings[0]
                )
                steps.setdefault(
                    role, f"{_NODE_EXEC[self.manager]} {'tsc --build' if is_solution else line}"
                )
        return ((f"{self.manager}-{role}", steps[role]) for role in _SCRIPTS if role in steps)

    def _in_members(self, usual: list[str]) -> str | None:
        """A workspace's root may have no script of its own."""
        if (
            '"workspaces"' not in self.manifest
            and not (self.folder / "pnpm-workspace.yaml").exists()
        ):
            return None
        manifests = [name for name in Worktree(self.folder).names if name.endswith("/package.json")]
        names = {name for each in manifests for name in scripts_in((self.folder / each).parent)}
        name, template = (
            next(filter(names.__contains__, usual), None),
            _IN_MEMBERS.get(self.manager),
        )
        line = name and template and template.format(name)
        return line if line and not self._writers(line) else None

    def _once(self, line: str) -> str:
        """At a terminal, these runners would wait for changes and never end."""
        watches = any(
            call.argv[:2] == ("react-scripts", "test")
            or (call.program == "vitest" and {"run", "--run"}.isdisjoint(call.argv))
            for call in calls_of(line, self.folder)
        )
        return f"CI=true {line}" if watches else line

    def of_make(self) -> Iterator[tuple[str, str]]:
        names = list(targets_in(self.folder))
        return self._steps("make", names, [n for n in names if n in ("lint", "check", "test")])

    def _steps(
        self, runner: str, names: list[str], roles: Sequence[str]
    ) -> Iterator[tuple[str, str]]:
        for role in filter(names.__contains__, roles):
            line = f"{runner} {role}"
            if not self._writers(line):
                yield role, line
                continue
            self.passed_over.append(line)
            twins = (f"{runner} {shlex.quote(n)}" for n in names if _is_checking_twin(n, role))
            if twin := next((each for each in twins if not self._writers(each)), None):
                yield role, twin
            elif checks := self._checks_within(line):
                yield role, " && ".join(checks)

    def _writers(self, line: str) -> list[Call]:
        return list(filter(writes, calls_of(line, self.folder)))

    def _checks_within(self, line: str) -> list[str]:
        """The known tools that a task runs, each told only to check."""
        checks: dict[str, None] = {}
        for call in calls_of(line, self.folder):
            argv = as_check(call)
            if argv and call.folder == self.folder and not re.search("[$`]", "".join(argv)):
                checks[self._spelled(argv)] = None
        return list(checks)

    def _spelled(self, argv: Argv) -> str:
        if tool(argv[0]).ecosystem == "node":  # they expand patterns themselves
            return f"{_NODE_EXEC[self.manager]} {shlex.join(argv)}"
        words = (w if re.fullmatch(r"[\w*?./-]+", w) else shlex.quote(w) for w in argv)
        return _runner(self.folder) * (tool(argv[0]).ecosystem == "python") + " ".join(words)


def _is_checking_twin(name: str, role: str) -> bool:
    """As `lint:ci` or `check-lint` is to `lint`."""
    words = set(re.split(r"[-_:.]", name))
    return role in words and words - {role} in ({"ci"}, {"check"}, {"verify"}, {"nofix"})
