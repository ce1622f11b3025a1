"""A Node project's own eslint and prettier."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from detour.system.linters import Linter, Problem, Profile, invocation, start

ESLINT = Profile(
    "eslint",
    valued="-c --config --rule --plugin --parser --parser-options --global --env --rulesdir"
    " --ignore-path --ignore-pattern --ext --fix-type --flag --resolve-plugins-relative-to",
    flags="--quiet --no-eslintrc --no-config-lookup --no-ignore --no-inline-config"
    " --report-unused-disable-directives",
    skipped="-f --format -o --output-file --max-warnings --cache-location --cache-strategy",
)
PRETTIER = Profile(
    "prettier",
    valued="--config --config-precedence --ignore-path --plugin --parser --print-width --tab-width"
    " --trailing-comma --end-of-line --arrow-parens --quote-props --prose-wrap --object-wrap",
    flags="--no-config --no-editorconfig --single-quote --jsx-single-quote --no-semi --use-tabs"
    " --no-bracket-spacing --bracket-same-line --single-attribute-per-line --require-pragma",
    skipped="--log-level --loglevel --cache-location --cache-strategy",
    filter="--stdin-filepath={path}",
    check="--check",
    write="--write",
)


class Report(NamedTuple):
    problems: list[Problem]
    fixed: bytes | None  # the file with eslint's fixes, if it has any


def find(
    profile: Profile, path: Path, root: Path, cwd: Path, line: str, env: Mapping[str, str]
) -> Linter | None:
    """The installed copy nearest to a file. `npx` is never asked: it would download one."""
    folders = [folder for folder in path.parents if folder.is_relative_to(root)]
    places = [str(folder / "node_modules/.bin") for folder in folders]
    program = shutil.which(profile.program, path=":".join([*places, env.get("PATH", "")]))
    if not program:
        return None
    if not invocation(profile, line):
        # A script runs in its package, and both tools read settings from where they run.
        cwd = next((folder for folder in folders if _is_configured(profile, folder)), cwd)
        line = _scripts(cwd, line)
    return start(profile, (program,), line, cwd, env)


def _is_configured(profile: Profile, folder: Path) -> bool:
    patterns = (f"{profile.program}.config.*", f".{profile.program}*")
    return any(any(folder.glob(pattern)) for pattern in patterns)


def _scripts(folder: Path, line: str) -> str:
    """The text of the package's scripts that a command line names."""
    try:
        scripts = dict(json.loads((folder / "package.json").read_bytes())["scripts"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return ""
    return "\n".join(str(scripts[word]) for word in line.split() if word in scripts)


def is_text(data: bytes) -> bool:
    """Both tools read UTF-8 only, and would replace any other byte for good."""
    return data.decode(errors="ignore").encode() == data


def eslint_reports(eslint: Linter, targets: Sequence[str], *, fix: bool) -> dict[Path, Report]:
    """What eslint finds; with `fix`, what it would leave. Suggestions are never applied."""
    done = eslint.run("--format=json", *["--fix-dry-run"] * fix, *targets, statuses=(0, 1))
    try:
        return {
            Path(row["filePath"]).resolve(): Report(
                [Problem(each["ruleId"] or "", each["message"]) for each in row["messages"]],
                row["output"].encode() if "output" in row else None,
            )
            for row in json.loads(done.stdout)
        }
    except (ValueError, LookupError, TypeError):
        raise eslint.failure(done) from None
