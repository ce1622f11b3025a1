"""`detour log`."""

import argparse
import os
import sys
from collections.abc import Iterator

from detour.cli.reply import Reply, coloured_diff, printable, tell
from detour.engine.timeline import FixView, RunView, recent_runs, what_undo_did
from detour.text import say

_LISTED_DIFF_LINES = 40  # in the list of runs; one run is shown whole


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", nargs="?", metavar="RUN", help="one run's id (default: the last 20 runs)"
    )
    parser.add_argument(
        "--patch", action="store_true", help="print one run's fixes as a patch for `git apply`"
    )


def execute(args: argparse.Namespace) -> Reply:
    if args.patch:
        from detour.engine.undo import newest_undoable, patch_of

        patch = patch_of(args.run, os.getcwd())
        if not (patch or args.run) and (earlier := newest_undoable(os.getcwd())):
            tell(say("undo.patch_is_earlier", run=earlier))
        if not args.json:
            sys.stdout.buffer.write(patch.encode(errors="surrogateescape"))
        return Reply({"patch": patch})
    runs = recent_runs(os.getcwd(), args.run)
    events = [event.stored for run in runs for event in run.events]
    fixes = [
        fix._asdict() | {"run_id": run.run_id}
        for run in runs
        for unit in run.units
        for fix in unit.fixes
    ]
    text = "\n".join(line for run in runs for line in _lines(run, whole=bool(args.run)))
    return Reply({"events": events, "fixes": fixes}, text or say("status.no_runs"))


def _lines(run: RunView, whole: bool) -> Iterator[str]:
    yield printable(f"{run.run_id}  {run.status:<10}  {' '.join(run.command.split())[:200]}")
    for unit in run.units:
        if run.command.startswith("flow ") or unit.summary:
            yield printable(
                f"  {unit.unit_type} {unit.unit_id}: {unit.status}  {unit.summary}"
            ).rstrip()
        for fix in unit.fixes:
            yield from _fix_lines(fix, run.run_id, whole)
    if whole:
        if run.status != "REPAIRED":
            yield from (printable(f"  {unit.headline}") for unit in run.units[-1:] if unit.headline)
            yield from (printable(f"  | {line}") for line in run.last_cause)
        if os.path.exists(run.log):
            yield printable(say("run.log", path=run.log))


def _fix_lines(fix: FixView, run_id: str, whole: bool) -> Iterator[str]:
    said = (fix.summary, fix.detail, *what_undo_did(fix))
    words = "\n".join(filter(None, map(str, said))).replace("\n", "\n      ")
    yield printable(f"    {fix.detour_id} ({fix.outcome}): {words}")
    lines = coloured_diff(fix.diff or fix.preview * whole, sys.stdout).splitlines()
    yield from (f"      {line}" for line in lines[: None if whole else _LISTED_DIFF_LINES])
    if not whole and len(lines) > _LISTED_DIFF_LINES:
        yield f"      {say('status.see_log', run=run_id)}"
