"""Run a step as if Detour were not there, while keeping what it prints.

At a terminal the step stays in Detour's process group, where Ctrl-C and Ctrl-Z reach it; that
group is shared with the user's pipeline, so it is never signalled. Unattended, the step gets a
session of its own, and editors that do not wait. Behind a shell function, whose output is `held`,
it keeps its environment, and its terminal even if no stream leads there.
"""

import contextlib
import errno
import os
import select
import time
from collections.abc import Callable, Iterator

from detour.core.model import Step
from detour.host import machine, marks
from detour.host.child import Child
from detour.host.held_output import HeldOutput
from detour.host.output import FLUSH_INTERVAL, Clip, Log
from detour.host.streams import Relay, input_position, open_relays
from detour.host.unattended import step_environment
from detour.light import Literal, NamedTuple, signal
from detour.text import Message

TIMED_OUT = 124
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_TYPED_SIGNALS = (signal.SIGINT, signal.SIGQUIT)
_TICK, _TIME_TO_TIDY = 0.05, 0.2
_DRAIN_READS = 64  # far more than a pipe holds, yet an end to a background process that floods it


class Streams(NamedTuple):
    shown: bool = True  # otherwise the output goes to the log alone
    stdin: bool = True  # otherwise the step reads nothing, unless someone is at the terminal
    held: HeldOutput | None = None  # where shown output waits


class Execution(NamedTuple):
    status: int  # negative for a signal
    output: bytes = b""
    seconds: float = 0.0
    started: bool = True
    stopped_by: int = 0  # a signal that was sent to Detour meanwhile
    expired: Literal["timeout", "idle"] | None = None
    waited_for: Message | None = None
    consumed_stdin: bool = False
    wrote_redirected: bool = False
    write_error: str = ""  # why its output could not be passed on

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def signal(self) -> int:
        """The signal that the step died of, unless Detour sent it."""
        return 0 if self.expired else max(0, -self.status)

    @property
    def exit_code(self) -> int:
        """As a shell would report it."""
        return TIMED_OUT if self.expired else 128 + self.signal if self.signal else self.status


def execute(step: Step, streams: Streams, log: Log, on_start: Callable[[int], None]) -> Execution:
    held = streams.held if streams.shown else None
    attended = streams.shown and any(map(os.isatty, (0, 1, 2)))
    attended = attended or bool(held and _foreground_group() is not None)
    reads = attended or (streams.stdin and not os.isatty(0))
    position, began = input_position() if reads else (), time.monotonic()
    supervisor = _Supervisor(step, open_relays(streams.shown), log, attended, held)
    with supervisor.catching_signals():
        result = supervisor.run(reads, on_start)
    out = supervisor.relays[0]
    if error := next(filter(None, (relay.write_error for relay in supervisor.relays)), ""):
        # The step itself would have met this error, and failed.
        result = result._replace(status=max(result.status, 1), write_error=error)
    is_out = streams.shown and result.started and not (held and held.is_holding)
    result = result._replace(
        seconds=time.monotonic() - began,
        consumed_stdin=reads
        and result.started
        and (position is None or position != input_position()),
        wrote_redirected=is_out and out.carried > 0 and not out.terminal,
    )
    if held:
        held.end(result, result.status)
    return result


class _Supervisor:
    def __init__(
        self, step: Step, relays: list[Relay], log: Log, attended: bool, held: HeldOutput | None
    ) -> None:
        self.held = held
        self.step, self.relays, self.log, self.attended = step, relays, log, attended
        self.terminals = [relay.terminal for relay in relays if relay.terminal]
        self.output = Clip()
        self.child: Child | None = None
        self.stopped_by = 0
        self.can_stop = self.was_told_to_stop = self.is_child_stopped = self.was_stopped = False
        self.began = self.heard = time.monotonic()
        for relay in relays:
            relay.deadline, relay.held = step.timeout and self.began + step.timeout, held

    def run(self, reads: bool, on_start: Callable[[int], None]) -> Execution:
        for relay in self.relays:
            relay.follow_reader()
        if self.held:
            self.held.begin()
        try:
            child = self.child = self._spawn(self.step.argv, reads)
        except OSError as error:
            return self._not_started(error)
        finally:
            for relay in self.relays:
                os.close(relay.sink)
        try:
            if self.stopped_by:
                child.send_signal(self.stopped_by)
            on_start(child.pid)
            expired = self._relay_until_exit(child)
            waited_for = self._end_family(child) if expired else None
        except BaseException:
            self._end_family(child)
            raise
        finally:
            self._drain()
        status, output = child.wait() or 0, bytes(self.output)
        return Execution(
            status, output, stopped_by=self.stopped_by, expired=expired, waited_for=waited_for
        )

    def _spawn(self, argv: tuple[str, ...], reads: bool) -> Child:
        env = step_environment(self.step, self.attended or bool(self.held))
        try:
            with contextlib.nullcontext() if reads else open(os.devnull, "rb") as nothing:
                stdin = nothing.fileno() if nothing else 0
                streams = (stdin, self.relays[0].sink, self.relays[-1].sink)
                return Child(argv, self.step.cwd, env, streams, own_session=not self.attended)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
        # A script with no #! line, which a shell would run itself.
        return self._spawn(("/bin/sh", "-c", '"$@"', "sh", *argv), reads)

    def _not_started(self, error: OSError) -> Execution:
        program, missing = self.step.argv[0], isinstance(error, FileNotFoundError)
        searched = missing and "/" not in program and error.filename != self.step.cwd
        reason = "command not found" if searched else error.strerror
        line = os.fsencode(f"detour: {program if searched else error.filename}: {reason}\n")
        with contextlib.suppress(BrokenPipeError):
            os.write(self.relays[-1].sink, line)
        self._drain(hand_over=False)
        return Execution(127 if missing else 126, line, started=False)

    def _relay_until_exit(self, child: Child) -> Literal["timeout", "idle"] | None:
        with _exit_notice(child.pid) as notice:
            while child.poll() is None:
                now = time.monotonic()
                if self.step.timeout and now - self.began >= self.step.timeout:
                    return "timeout"
                if self.step.idle_timeout and now - self.heard >= self.step.idle_timeout:
                    return "idle"
                self._relay_once(child, notice)
                if self.can_stop:
                    self._follow_stop(child, notice)
        return None

    def _follow_stop(self, child: Child, notice: int | None) -> None:
        """Stop when the step does, and only then: the shell sees Detour alone.

        A program in raw mode reads Ctrl-Z as a key and stops itself; another may ignore it.
        """
        was_stopped, self.was_stopped = self.was_stopped, self._is_stopped(child)
        if not self.was_told_to_stop and (was_stopped or not self.was_stopped):
            return
        from detour.host import job_control

        # A full-screen program first tidies the screen, which has to get through.
        until = time.monotonic() + _TIME_TO_TIDY
        while time.monotonic() < until and child.poll() is None:
            self._relay_once(child, notice)
        was_told, self.was_told_to_stop = self.was_told_to_stop, False
        if not self._is_stopped(child):
            if was_told and child.returncode is None and job_control.may_have_missed(child.pid):
                child.send_signal(signal.SIGTSTP)
        elif (was_told or job_control.is_watched()) and job_control.stop_until_continued():
            self.heard = time.monotonic()
            for relay in self.relays:
                if relay.terminal and relay.is_open:
                    relay.terminal.take_up_again()
            if self._is_stopped(child):  # only Detour was continued
                child.send_signal(signal.SIGCONT)
            self.is_child_stopped = self.was_told_to_stop = self.was_stopped = False

    def _is_stopped(self, child: Child) -> bool:
        if child.returncode is None:
            with contextlib.suppress(ChildProcessError):
                pid, status = os.waitpid(child.pid, os.WNOHANG | os.WUNTRACED | os.WCONTINUED)
                if pid:
                    self.is_child_stopped = os.WIFSTOPPED(status)
                    if os.WIFEXITED(status) or os.WIFSIGNALED(status):
                        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode is not None:
            return False
        # The `sh` of a shell line would wait for ever for a program that has stopped.
        may_wait = self.step.argv[:2] == ("sh", "-c") and time.monotonic() - self.heard > _TICK
        return self.is_child_stopped or bool(may_wait and machine.children_are_stopped(child.pid))

    def _relay_once(self, child: Child, notice: int | None) -> None:
        relays = {relay.source: relay for relay in self.relays if relay.is_open}
        keyboards = {each.keyboard: each for each in self.terminals if each.keyboard is not None}
        if not relays and notice is None:
            time.sleep(_TICK / 25)
            return
        others = (notice, *(relay.reader for relay in relays.values()))
        ready = _readable([*relays, *keyboards, *(n for n in others if n is not None)], _TICK)
        for relay in relays.values():
            if relay.terminal:
                relay.terminal.follow(child.pid)
            if relay.source in ready:
                self._carry(relay)
            if relay.reader in ready:
                relay.follow_reader()
        for descriptor, terminal in keyboards.items():
            if descriptor in ready and terminal.keyboard is not None:
                terminal.pass_keys()
        if self.held and (self.held.is_due or self.stopped_by):
            self.held.release()
        if self.log.is_behind and time.monotonic() - self.heard >= FLUSH_INTERVAL / 4:
            self.log.flush()

    def _carry(self, relay: Relay) -> bool:
        if chunk := relay.carry():
            self.output.add(chunk)
            self.log.add(chunk)
            self.heard = time.monotonic()
        return bool(chunk)

    def _drain(self, hand_over: bool = True) -> None:
        for relay in self.relays:
            for _ in range(_DRAIN_READS):
                if not relay.is_open or not self._carry(relay):
                    break
            if hand_over:
                relay.hand_over()
            relay.close()
        self.log.flush()

    def _end_family(self, child: Child) -> Message:
        from detour.host import descendants
        from detour.host.waiting import seems_to_wait_for

        mark = marks.current.get()
        reason = seems_to_wait_for(descendants.family(child.pid, mark), bytes(self.output))
        descendants.end(lambda: descendants.family(child.pid, mark))
        child.wait()
        return reason

    @contextlib.contextmanager
    def catching_signals(self) -> Iterator[None]:
        wanted = (*STOP_SIGNALS, signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH)
        previous = {}
        with contextlib.suppress(ValueError):  # only the main thread may set handlers
            for number in (*wanted, *[signal.SIGTSTP] * self.attended):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):  # nohup stays in force
                    previous[number] = signal.signal(number, self._on_signal)
        self.can_stop = signal.SIGTSTP in previous
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    def _on_signal(self, number: int, _frame: object) -> None:
        if number == signal.SIGTSTP:
            self.was_told_to_stop = True
            return
        if number == signal.SIGWINCH:
            for relay in self.relays:
                if relay.terminal and relay.is_open:
                    relay.terminal.resize()
        elif number in STOP_SIGNALS:
            self.stopped_by = number
        if self.child is None or self.child.returncode is not None:
            return
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if not self.attended and number in STOP_SIGNALS:
                os.killpg(self.child.pid, number)
            # In the foreground, the terminal has sent Ctrl-C to the step as well.
            elif not (number in _TYPED_SIGNALS and _foreground_group() == os.getpgrp()):
                os.kill(self.child.pid, number)


def _foreground_group() -> int | None:
    """None without a controlling terminal."""
    for descriptor in (0, 1, 2):
        with contextlib.suppress(OSError):
            return os.tcgetpgrp(descriptor)
    with contextlib.suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno())
    return None


def _readable(descriptors: list[int], seconds: float) -> list[int]:
    try:
        return select.select(descriptors, [], [], seconds)[0]
    except ValueError:  # past select's 1,024 descriptors; poll is not the rule as it fails on macOS
        watch = select.poll()
        for descriptor in descriptors:
            watch.register(descriptor, select.POLLIN)
        return [descriptor for descriptor, _ in watch.poll(seconds * 1000)]


@contextlib.contextmanager
def _exit_notice(pid: int) -> Iterator[int | None]:
    """A descriptor that turns readable when the process exits, where the system has one."""
    try:
        descriptor = os.pidfd_open(pid)
    except (AttributeError, OSError):
        descriptor = None
    try:
        yield descriptor
    finally:
        if descriptor is not None:
            os.close(descriptor)
