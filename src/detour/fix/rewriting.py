"""Whether a command in a project's script changes files, and how it would only check them."""

import re
from pathlib import Path

from detour.core.model import Argv
from detour.core.tools import is_check, tool
from detour.fix.tasks import TASK_RUNNERS, Call
from detour.host.project_files import read_text

_WRITING_OPTION = re.compile(
    r"--(?:write|fix(?:-only|-suggestions|-dangerously)?|apply(?:-unsafe)?|in-place|auto-?correct"
    r"(?:-all)?|update-?[sS]napshots?|snapshot-update)(?:=(?!false).*)?"
)
_WRITING_LETTERS = {
    **dict.fromkeys(("prettier", "gofmt", "gofumpt", "goimports", "shfmt", "codespell"), "w"),
    **dict.fromkeys(("sed", "perl", "clang-format", "yapf", "autopep8", "autoflake"), "i"),
    **dict.fromkeys(("jest", "vitest"), "u"),
    "rubocop": "aA",
}
# These write unless they are told to check, as does any `TOOL fmt`, `TOOL format` or `TOOL fix`.
_FORMATTERS = ("black", "isort", "rustfmt", "oxfmt", "stylua", "pyupgrade", "sort-package-json")
_VERBS = ("fmt", "format", "fix")
_FIXING_VERBS = (("vue-cli-service", "lint"), ("lint-staged",))
_CHECKING_OPTIONS = ("--check", "-check", "--check-only", "--diff", "--dry-run", "--no-fix")
_ONLY_TALK = ("echo", "printf", "cd", "test", "[")


def writes(call: Call) -> bool:
    program, words = call.program, call.argv[1:]
    if program in _ONLY_TALK:
        return False
    if any(_is_writing_option(program, word) for word in words):
        return True
    if any(word in _CHECKING_OPTIONS for word in words) or (program == "isort" and "-c" in words):
        return False
    verb = next((word for word in words if not word.startswith(("-", "+"))), "")
    if program == "ruff" and verb != "format":
        return _ruff_fixes_unasked(call.folder)
    # These run a task of that name, which is read in its turn; biome's only checks.
    is_verb = program not in ("biome", *TASK_RUNNERS)
    return program in _FORMATTERS or (is_verb and verb in _VERBS) or call.argv[:2] in _FIXING_VERBS


def _is_writing_option(program: str, word: str) -> bool:
    letters = _WRITING_LETTERS.get(program)
    is_short = letters and re.match(rf"-[a-zA-Z]{{0,2}}[{letters}][a-z]?(?![a-z])", word)
    return bool(is_short or _WRITING_OPTION.fullmatch(word))


def _ruff_fixes_unasked(folder: Path) -> bool:
    texts = (read_text(folder / name) for name in ("pyproject.toml", "ruff.toml", ".ruff.toml"))
    return any(re.search(r"(?m)^\s*(?:ruff\.)?fix(?:-only)?\s*=\s*true", text) for text in texts)


def as_check(call: Call) -> Argv | None:
    """A known tool's call, changed so that it only checks, and fails on what it would fix."""
    program = call.program
    argv = tuple(word for word in call.argv if not _is_writing_option(program, word))
    if program == "ruff" and "format" not in argv:
        return (*argv, *["--no-fix", "--no-fix-only"] * _ruff_fixes_unasked(call.folder))
    if program in ("prettier", "oxfmt", "black", "isort", "ruff") or argv[:2] == ("cargo", "fmt"):
        checks = {"--check", "--check-only", "--list-different", "-l" * (program == "prettier")}
        return (*argv, "--check") if checks.isdisjoint(argv) else argv
    is_known = is_check(program) and tool(program).ecosystem in ("python", "node")
    return argv if is_known and not tool(program).is_module else None
