"""The library's functions. They never prompt; a step's own output passes through."""

import contextlib
import inspect
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence

from detour.core.errors import UsageError
from detour.core.model import is_time_limit
from detour.engine.options import Options
from detour.engine.results import RunResult
from detour.engine.run import Run
from detour.engine.steps import report_interrupted, run_command
from detour.engine.undo import UndoResult, undo_run
from detour.host.process import Streams
from detour.text import Message, say


def run(
    command: str | Sequence[str | os.PathLike[str]] | None = None,
    *,
    flow: str | None = None,
    cwd: str | os.PathLike[str] = ".",
    yes: bool = False,
    allow: Iterable[str] = (),
    dry_run: bool = False,
    timeout: float | None = None,
    idle_timeout: float | None = None,
    repeat: bool = True,
    fail_on_fix: bool = False,
    quiet: bool = False,
) -> RunResult:
    """Run a shell line, an argument list, or without either a flow, and repair known failures.

    The keywords are the flags of `detour run`. With `quiet`, output goes to the log alone.
    """
    if command is not None and flow is not None:
        raise UsageError(say("run.command_or_flow"))
    for limit in (timeout, idle_timeout):
        if limit is not None and not is_time_limit(limit):
            raise UsageError(say("cli.wants_seconds", value=repr(limit)))
    names = frozenset([allow] if isinstance(allow, str) else allow)
    options = Options(yes, names, dry_run, fail_on_fix, streams=Streams(shown=not quiet))
    once = None if repeat else False
    if command is None:
        from detour.engine.flows import run_flow

        result = run_flow(
            flow, cwd, options, timeout=timeout, idle_timeout=idle_timeout, repeat=once
        )
    else:
        argv = (
            ["sh", "-c", command] if isinstance(command, str) else [os.fspath(w) for w in command]
        )
        result = run_command(
            argv, cwd, options, timeout=timeout, idle_timeout=idle_timeout, repeat=once
        )
    if result.stopped_by:
        signal.raise_signal(result.stopped_by)  # it was meant for the calling program too
    return result


def undo(run_id: str | None = None, *, cwd: str | os.PathLike[str] = ".") -> UndoResult:
    """Put back what a run changed; by default the newest run that has something to undo."""
    return undo_run(run_id, cwd)


@contextlib.contextmanager
def unit(
    unit_type: str,
    unit_id: str | int,
    *,
    notify: Callable[[str], object] | None = None,
    cwd: str | os.PathLike[str] = ".",
) -> Iterator[None]:
    """Journal a block of your own program, so that its death is never silent.

    If the block raises, a crash note is written, `notify` gets one sentence, and the exception
    goes on. Reports of earlier interrupted runs go to `notify` too. Without it, they go to stderr.
    """
    if inspect.iscoroutinefunction(notify):  # it would never run, and the crash would go untold
        raise UsageError(say("crash.async_notify"))
    report = notify or _to_stderr

    def tell(message: Message) -> None:
        with contextlib.suppress(Exception):  # a failing notifier must not hide the crash
            report(str(message))

    current = Run(cwd, Options(tell=tell))
    report_interrupted(current.root, current.options)
    identity = str(unit_type), str(unit_id)  # the journal holds them as text
    with current.recording(command=" ".join(identity)), current.unit(*identity):
        yield


def _to_stderr(text: str) -> None:
    print(f"detour: {text}", file=sys.stderr)
