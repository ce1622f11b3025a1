"""The consent flags, and the questions asked at a terminal."""

import os
import sys

from detour.cli.reply import coloured_diff, tell
from detour.core.errors import UsageError
from detour.core.model import is_time_limit
from detour.engine.options import Options, Question
from detour.host.process import Streams
from detour.light import TYPE_CHECKING
from detour.text import say

if TYPE_CHECKING:
    import argparse

_MAX_PREVIEW_LINES = 80


def add_consent_options(parser: "argparse.ArgumentParser", *, dry_run: bool = True) -> None:
    add = parser.add_argument
    add("-y", "--yes", action="store_true", help="agree to fixes, except those that need --allow")
    add(
        "--allow",
        action="append",
        default=[],
        metavar="NAME",
        help="agree to one fix by name, such as upstream-sync, even if destructive; repeatable",
    )
    parser.set_defaults(dry_run=False)
    if dry_run:
        add("--dry-run", action="store_true", help="show the fix without applying it")
    add("--merge-check", metavar="CMD", help="resolve more conflicts, if CMD then passes")


def options_from(args: "argparse.Namespace") -> Options:
    return Options(
        yes=args.yes,
        allow=frozenset(name for names in args.allow for name in names.split(",")),
        dry_run=args.dry_run,
        fail_on_fix=getattr(args, "fail_on_fix", False),
        merge_check=("sh", "-c", args.merge_check) if args.merge_check else (),
        streams=Streams(shown=not args.json),
        ask=ask if at_terminal() and not args.json else None,
        tell=tell,
    )


def at_terminal() -> bool:
    return os.isatty(0) and os.isatty(2)


def ask(question: Question) -> bool:
    import termios

    asker = "Detour" if question.detour_id in ("repeat", "resume") else question.detour_id
    tell(say("run.proposes", detour=asker, summary=question.summary))
    lines = question.preview.splitlines(keepends=True)
    sys.stderr.write(coloured_diff("".join(lines[:_MAX_PREVIEW_LINES]), sys.stderr))
    if len(lines) > _MAX_PREVIEW_LINES:
        tell(say("cli.more_lines", count=len(lines) - _MAX_PREVIEW_LINES))
    if question.warning:
        tell(question.warning)
    termios.tcflush(0, termios.TCIFLUSH)  # keys typed while the step ran are no answer
    sys.stderr.write(f"{say('cli.go_ahead')} [y/N] ")
    sys.stderr.flush()
    return os.read(0, 1024).decode(errors="replace").strip().lower() in ("y", "yes", "好", "係")


def seconds(text: str) -> float:
    try:
        if is_time_limit(value := float(text)):
            return value
    except ValueError:
        pass
    raise UsageError(say("cli.wants_seconds", value=text))
