"""ruff, black, isort and flake8, as the project has them."""

import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from detour.ecosystems.python.environment import find_tool
from detour.ecosystems.python.project import nearest_project
from detour.ecosystems.python.source import encoding_of
from detour.fix.linters import Linter, Problem, Problems, Profile, for_each, invocation, start
from detour.fix.proposal import Situation
from detour.host.project_files import folders_up, read_text


def isort_bytes(isort: Linter, path: Path, data: bytes) -> bytes:
    """On stdin, isort takes a BOM for code and ignores a file's declared encoding."""
    try:
        encoding = encoding_of(data)
        utf8 = isort._replace(env={**isort.env, "PYTHONIOENCODING": "utf-8"})
        return utf8.format(path, data.decode(encoding).encode()).decode().encode(encoding)
    except (SyntaxError, UnicodeError):
        return data


def ruff_fixed(ruff: Linter, path: Path, data: bytes, *options: str) -> bytes:
    # A project's settings can switch unsafe fixes on; the command line overrules them.
    fixing = ("--fix-only", "--no-unsafe-fixes", "--no-cache", "--quiet")
    return ruff.run(*fixing, *options, f"--stdin-filename={path}", "-", stdin=data).stdout


def _ruff_problems(ruff: Linter, targets: Sequence[str], stdin: bytes = b"") -> Problems:
    looking = ("--no-fix", "--no-fix-only", "--no-cache", "--output-format=json")
    done = ruff.run(*looking, *targets, stdin=stdin, statuses=(0, 1))
    found: Problems = {}
    try:
        for row in json.loads(done.stdout or b"[]"):
            problems = found.setdefault(Path(row["filename"]).resolve(), [])
            problems.append(Problem(row["code"] or "", row["message"]))
    except (ValueError, LookupError, TypeError):
        raise ruff.failure(done) from None
    return found


def _flake8_problems(flake8: Linter, path: Path, data: bytes) -> list[Problem]:
    layout = ("--format=%(code)s %(text)s", f"--stdin-display-name={path}", "-")
    done = flake8.run(*layout, stdin=data, statuses=(0, 1))
    rows = re.findall(r"(?m)^([A-Z]+\d+) (.*)", done.text)
    if not done.ok and not rows:
        raise flake8.failure(done)
    return [Problem(*row) for row in rows]


def _ruff_problems_in(ruff: Linter, path: Path, data: bytes) -> list[Problem]:
    found = _ruff_problems(ruff, [f"--stdin-filename={path}", "-"], data)
    return [problem for problems in found.values() for problem in problems]


_RUFF_SKIPPED = "--output-format -o --output-file --cache-dir --color --stdin-filename --range"
RUFF = Profile(
    "ruff check",
    valued="--config --select --extend-select --ignore --extend-ignore --per-file-ignores"
    " --extend-per-file-ignores --fixable --unfixable --extend-fixable --target-version"
    " --line-length --extension --exclude --extend-exclude",
    flags="--isolated --preview --no-preview",
    skipped=_RUFF_SKIPPED,
    in_bytes=lambda ruff, files: for_each(files, partial(_ruff_problems_in, ruff)),
    on_disk=_ruff_problems,
)
RUFF_FORMAT = Profile(
    "ruff format",
    valued="--config --target-version --line-length --extension --exclude --extend-exclude",
    flags="--isolated --preview --no-preview",
    skipped=_RUFF_SKIPPED,
    filter="--no-cache --stdin-filename={path} -",
    check="--no-cache --check",
    write="--no-cache",
)
BLACK = Profile(
    "black",
    valued="--config -l --line-length -t --target-version --enable-unstable-feature"
    " --exclude --extend-exclude --force-exclude --include",
    flags="-S --skip-string-normalization -C --skip-magic-trailing-comma -x"
    " --skip-source-first-line --preview --unstable --pyi",
    skipped="-W --workers --required-version --line-ranges",
    filter="--quiet --stdin-filename={path} -",
    check="--check",
)
ISORT = Profile(
    "isort",
    valued="--profile --settings-path --settings-file --settings --sp -l -w --line-length"
    " --line-width -m --multi-line -p --project -o --thirdparty --src --src-path --py"
    " --python-version --lines-after-imports --lai -s --skip --skip-glob --extend-skip",
    flags="--sl --force-single-line-imports --fss --force-sort-within-sections --tc"
    " --trailing-comma --ca --combine-as --up --use-parentheses --case-sensitive --dt",
    skipped="-j --jobs",
    filter="--quiet --stdout --filename={path} -",
    check="--check-only",
    piped=isort_bytes,
)
FLAKE8 = Profile(
    "flake8",
    valued="--config --append-config --select --extend-select --ignore --extend-ignore"
    " --per-file-ignores --max-line-length",
    flags="--isolated",
    skipped="--format --output-file -j --jobs --exclude --extend-exclude --max-complexity",
    in_bytes=lambda flake8, files: for_each(files, partial(_flake8_problems, flake8)),
)
_HOOKS = ".pre-commit-config.yaml"
_MARKS = {
    "ruff": {"ruff.toml": "", ".ruff.toml": "", "pyproject.toml": "[tool.ruff", _HOOKS: "id: ruff"},
    "flake8": {".flake8": "", "setup.cfg": "[flake8]", "tox.ini": "[flake8]", _HOOKS: "id: flake8"},
    "black": {"pyproject.toml": "[tool.black", _HOOKS: "id: black"},
    "isort": {
        ".isort.cfg": "",
        "pyproject.toml": "[tool.isort",
        "setup.cfg": "isort]",
        "tox.ini": "isort]",
        _HOOKS: "id: isort",
    },
}


def find(step: Situation, profile: Profile, path: Path) -> Linter | None:
    if not (program := find_tool(step, profile.program, path)):
        return None
    line = step.failure.command
    # Behind a task runner the tool may have run anywhere; its project is the likeliest place.
    cwd = step.cwd if invocation(profile, line) else nearest_project(path, step.root)
    return start(profile, program, line, cwd, step.env)


def is_configured(tool: str, path: Path, root: Path) -> bool:
    """Whether the project has settings for a tool that could cover a file."""
    return any(
        (folder / name).is_file() and mark in read_text(folder / name)
        for folder in folders_up(path, root)
        for name, mark in _MARKS[tool].items()
    )
