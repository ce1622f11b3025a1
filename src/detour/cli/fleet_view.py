"""How a fleet looks: progress on stderr, then one table."""

import contextlib
import sys
from collections import Counter
from collections.abc import Callable, Iterator

from detour.cli.reply import has_colour, printable, tell
from detour.fleet.model import Outcome
from detour.fleet.report import Group, Report
from detour.text import say

_NAMED = 3
_CAUSE_LINES = 3


@contextlib.contextmanager
def live_progress() -> Iterator[Callable[[int, int, str, Outcome], None]]:
    """A bar at a terminal; elsewhere a line for each repository."""
    if not has_colour(sys.stderr):
        yield _line
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    counts: Counter[str] = Counter()
    columns = (BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}")
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        def advance(ended: int, total: int, _repo: str, outcome: Outcome) -> None:
            counts[outcome.status] += 1
            text = "  ".join(f"{status} {count}" for status, count in counts.items())
            bar.update(task, completed=ended, total=total, description=text)

        yield advance


def _line(ended: int, total: int, repo: str, outcome: Outcome) -> None:
    tell(say("fleet.progress", ended=ended, total=total, repo=repo, status=outcome.status))


def render_report(report: Report) -> str:
    from detour.cli.tables import table

    groups = report.groups
    headings = (say("fleet.status"), "#", say("fleet.repositories"), say("fleet.cause"))
    rows = [(g.example.status, str(len(g.members)), _names(g), _cause(g)) for g in groups]
    notes = [
        say("fleet.approve", id=g.approval, count=len(g.members), file=report.review_file(g))
        for g in groups
        if g.approval
    ]
    if report.not_run:
        notes.append(say("fleet.stopped_early", left=len(report.not_run)))
    notes.append(say("fleet.results", folder=report.folder))
    return "\n".join([table([*map(str, headings)], rows), *map(printable, notes)])


def _names(group: Group) -> str:
    names = list(group.members)
    if len(names) > _NAMED + 1:
        names[_NAMED:] = [str(say("fleet.more", more=len(names) - _NAMED))]
    return "\n".join(names)


def _cause(group: Group) -> str:
    """In the words of the first repository."""
    example = group.example
    lines = example.message.splitlines()[: len(example.wanted) + _CAUSE_LINES]
    if example.step:
        lines[0] = f"{example.step}: {lines[0]}"
    if example.pushed:
        lines.append(str(say("fleet.pushed", branch=example.pushed)))
    if example.push_error:
        lines.append(str(say("fleet.not_pushed", reason=example.push_error)))
    if group.approval:
        lines.append(f"--approve {group.approval}")
    return "\n".join(lines)
