"""A Node project's own eslint, prettier and oxfmt, which all take a file on stdin."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from detour.fix.linters import (
    MAX_PIPED,
    Files,
    Linter,
    LinterError,
    Problem,
    Problems,
    Profile,
    for_each,
)

ESLINT = Profile(
    "eslint",
    valued="-c --config --rule --plugin --parser --parser-options --global --env --rulesdir"
    " --ignore-path --ignore-pattern --ext --fix-type --flag --resolve-plugins-relative-to",
    flags="--quiet --no-eslintrc --no-config-lookup --no-ignore --no-inline-config"
    " --report-unused-disable-directives",
    skipped="-f --format -o --output-file --max-warnings --cache-location --cache-strategy",
    in_bytes=lambda eslint, files: _problems(eslint_reports_on(eslint, files, fix=False)),
    on_disk=lambda eslint, targets: _problems(eslint_reports(eslint, targets, fix=False)),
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
OXFMT = Profile(
    "oxfmt",
    valued="-c --config --ignore-path",
    flags="--disable-nested-config",
    skipped="--threads",
    filter="--stdin-filepath={path}",
    check="--check",
    write="--write",
)


class Report(NamedTuple):
    problems: list[Problem]
    fixed: bytes | None  # the file with eslint's fixes, if it has any


def _problems(reports: Mapping[Path, Report]) -> Problems:
    return {path: report.problems for path, report in reports.items()}


def eslint_reports_on(eslint: Linter, files: Files, *, fix: bool) -> dict[Path, Report]:
    """What eslint makes of exactly these bytes, whatever is saved to their files meanwhile."""
    reports: dict[Path, Report] = {}
    if len(files) > 1:
        # It is slow to start and needs the files around them, so where it can, it reads its own.
        marks = {path: _mark(path, data) for path, data in files.items()}
        if unchanged := [path for path, mark in marks.items() if mark]:
            found = eslint_reports(eslint, [*map(str, unchanged)], fix=fix)
            same = (path for path in unchanged if _mark(path, files[path]) == marks[path])
            reports = {path: found[path] for path in same if path in found}
    if len(rest := {path: files[path] for path in files if path not in reports}) > MAX_PIPED:
        with contextlib.suppress(OSError, LinterError), eslint.aside(rest) as (tool, copies):
            found = eslint_reports(tool, [*map(str, copies.values())], fix=fix)
            for path, copy in copies.items():
                # A problem with no rule may be the copy's: rules that use types know real paths.
                if copy in found and not any(map(_is_fatal, found[copy].problems)):
                    reports[path] = found[copy]

    def piped(path: Path, data: bytes) -> Report:
        found = eslint_reports(eslint, ["--stdin", f"--stdin-filename={path}"], fix=fix, stdin=data)
        return found.get(path, Report([], None))

    return reports | for_each({path: rest[path] for path in rest if path not in reports}, piped)


def _is_fatal(problem: Problem) -> bool:
    return not problem.code and "eslint-disable" not in problem.message


def _mark(path: Path, data: bytes) -> tuple[int, ...] | None:
    """If a file holds these bytes, a value that any write changes, even one that is taken back."""
    try:
        status = path.stat()
        return (status.st_ino, status.st_ctime_ns) if path.read_bytes() == data else None
    except OSError:
        return None


def eslint_reports(
    eslint: Linter, targets: Sequence[str], *, fix: bool, stdin: bytes = b""
) -> dict[Path, Report]:
    """What eslint finds; with `fix`, what it would leave. Suggestions are never applied."""
    done = eslint.run(
        "--format=json", *["--fix-dry-run"] * fix, *targets, stdin=stdin, statuses=(0, 1)
    )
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
