"""The linters that can fix only a file on disk. They get a scratch copy, and are read as usual.

Biome does take stdin, but reports nothing there, and rewrites some characters as it prints.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from detour.core.model import Failure, Finding
from detour.diagnose import diagnose
from detour.fix.linters import Files, Linter, Problem, Problems, Profile
from detour.host.project_files import read_text

MAX_PASSES = 4  # fixes that overlap are made one a pass
ALL_OF_BIOMES = "--max-diagnostics=9999"


class _Words(NamedTuple):
    always: str
    fix: str = "--fix"
    before_a_path: str = "./"


def _problems(linter: Linter, files: Files) -> Problems:
    if not files:  # a tool would take that for all of them
        return {}
    with linter.aside(files) as (tool, copies):
        return _run(tool, copies)


def _format_with_biome(biome: Linter, path: Path, data: bytes) -> bytes:
    with biome.aside({path: data}) as (tool, copies):
        done = tool.run("--write", _IF_IGNORED, str(copies[path]), statuses=(0, 1))
        if not done.ok and not read(done.output, "biome", tool.cwd):
            raise tool.failure(done)
        return copies[path].read_bytes()


_IF_IGNORED = "--no-errors-on-unmatched"
_BIOME_SKIPS = "--reporter --reporter-file --max-diagnostics --diagnostic-level --since --colors"
# Biome 2.1 follows a link to its settings, and takes what it finds there for a second project.
_BIOME_SETTINGS = "biome.json biome.jsonc .biome.json .biome.jsonc"
BIOME_LINT = Profile(
    "biome lint",
    "--config-path --only --skip",
    skipped=_BIOME_SKIPS,
    in_bytes=_problems,
    unlinked=_BIOME_SETTINGS,
)
BIOME_CHECK = BIOME_LINT._replace(
    command="biome check", valued=f"{BIOME_LINT.valued} --linter-enabled"
)
BIOME_FORMAT = Profile(
    "biome format",
    valued="--config-path --indent-style --indent-width --line-ending --line-width --semicolons"
    " --quote-style --javascript-formatter-quote-style --jsx-quote-style --trailing-commas"
    " --arrow-parentheses --quote-properties --bracket-spacing --use-editorconfig",
    skipped=_BIOME_SKIPS,
    filter="--stdin-file-path={path}",
    check=_IF_IGNORED,
    write=f"--write {_IF_IGNORED}",
    piped=_format_with_biome,
    unlinked=_BIOME_SETTINGS,
)
_OXLINT_PLUGINS = "import react jsdoc jest vitest jsx-a11y nextjs react-perf promise node vue"
OXLINT = Profile(
    "oxlint",
    valued="-c --config --tsconfig -A --allow -W --warn -D --deny --ignore-path --ignore-pattern",
    flags="--quiet --no-ignore --type-aware --disable-nested-config --disable-unicorn-plugin"
    " --disable-oxc-plugin --disable-typescript-plugin "
    + " ".join(f"--{name}-plugin" for name in _OXLINT_PLUGINS.split()),
    skipped="-f --format --max-warnings --threads",
    in_bytes=_problems,
)
STYLELINT = Profile(
    "stylelint",
    valued="-c --config --config-basedir --custom-syntax -i --ignore-path",
    flags="-q --quiet",
    skipped="-f --formatter -o --output-file --max-warnings --mw --cache-location",
    in_bytes=_problems,
)
MARKDOWNLINT = Profile(
    "markdownlint",
    valued="-c --config --configPointer -r --rules",
    skipped="-i --ignore -p --ignore-path -o --output",
    listed="--enable --disable",
    in_bytes=_problems,
)
MARKDOWNLINT_2 = Profile("markdownlint-cli2", "--config --configPointer", in_bytes=_problems)

_BIOME = f"--error-on-warnings {_IF_IGNORED} {ALL_OF_BIOMES}"
_WORDS = {
    "biome lint": _Words(_BIOME, "--write"),
    "biome check": _Words(f"{_BIOME} --formatter-enabled=false", "--write"),
    "oxlint": _Words("--deny-warnings --format=unix"),
    "stylelint": _Words("--formatter=string --no-cache"),
    "markdownlint": _Words("--dot"),
    # Its settings can name more files, which in the scratch copy are links to the real ones.
    "markdownlint-cli2": _Words("--no-globs", before_a_path=":"),
}


def fixed(linter: Linter, files: Files) -> Iterator[tuple[Path, bytes, list[Problem]]]:
    """Each file with the tool's safe fixes, and the problems that are left in it."""
    with linter.aside(files) as (tool, copies):
        now = files
        for _ in range(MAX_PASSES):
            left = _run(tool, copies, _WORDS[tool.profile.command].fix)
            earlier, now = now, {path: copy.read_bytes() for path, copy in copies.items()}
            if not any(left[path] and now[path] != earlier[path] for path in files):
                break
    return ((path, now[path], left[path]) for path in files)


def _run(tool: Linter, copies: dict[Path, Path], *more: str) -> Problems:
    words = _WORDS[tool.profile.command]
    names = (words.before_a_path + os.path.relpath(copy, tool.cwd) for copy in copies.values())
    done = tool.run(*words.always.split(), *more, *names, statuses=(0, 1, 2))
    findings = [] if done.ok else read(done.output, tool.profile.program, tool.cwd)
    if not done.ok and not findings:
        raise tool.failure(done)
    return {
        path: [Problem(f.code, f.message) for f in findings if f.path == str(copy)]
        for path, copy in copies.items()
    }


def read(output: str, program: str, cwd: Path) -> list[Finding]:
    """The findings of a run that failed, with whole paths."""
    findings = diagnose(Failure(output, program, 1)).findings
    return [f._replace(path=os.path.normpath(cwd / f.path)) for f in findings if f.path]


def doubtful_rules(linter: Linter, folders: list[Path]) -> re.Pattern[str] | None:
    """Those whose fix the tool applies unasked, though it can change what the code does."""
    if linter.profile is STYLELINT:
        return re.compile(r"-no-vendor-prefix$|^order/")
    if linter.profile.program != "biome":
        return None
    settings = "".join(read_text(file) for up in folders for file in up.glob("biome.json*"))
    raised = re.findall(r'"(\w+)"\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?"fix"\s*:\s*"safe"', settings)
    return re.compile(rf"/(?:{'|'.join(raised)})$") if raised else None
