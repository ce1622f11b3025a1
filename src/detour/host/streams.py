"""The standard streams of a step: its output relayed as it comes, and its input watched."""

import contextlib
import fcntl
import os
import select
import stat
import sys
import time

from detour.light import TYPE_CHECKING

if TYPE_CHECKING:
    from detour.host.held_output import HeldOutput
    from detour.host.terminal import StandIn

_CHUNK = 256 * 1024


class Relay:
    """Carries one of the step's outputs to `destination`, or to nowhere."""

    def __init__(self, destination: int | None) -> None:
        self.destination = destination
        self.terminal: StandIn | None = None
        self.is_open, self.carried = True, 0
        self.deadline: float | None = None  # after which a stalled reader is not waited for
        self.write_error = ""
        self.held: HeldOutput | None = None
        if destination is not None and os.isatty(destination):
            from detour.host import terminal

            with contextlib.suppress(OSError):  # out of pseudo-terminals: a pipe will do
                self.terminal = terminal.StandIn(destination)
        ends = (self.terminal.master, self.terminal.slave) if self.terminal else os.pipe()
        self.source, self.sink = ends
        os.set_blocking(self.source, False)
        self.reader = destination if _has_reader(destination) else None  # stirs when it leaves

    @property
    def reaches_stderr(self) -> bool:
        return self.destination is not None and os.path.sameopenfile(self.destination, 2)

    def follow_reader(self) -> None:
        """Close as soon as the reader has gone, so that the step's very next write fails."""
        if self.reader is not None:
            watch = select.poll()
            watch.register(self.reader, select.POLLIN)
            events = sum(each for _, each in watch.poll(0))
            if events & (select.POLLERR | select.POLLHUP):
                self.close()
            elif events:  # a two-way channel with input waiting would stir for ever
                self.reader = None

    def carry(self) -> bytes:
        """Pass on what has arrived, and return it."""
        try:
            chunk = os.read(self.source, _CHUNK)
        except BlockingIOError:
            return b""
        except OSError:  # how a pseudo-terminal says that it has ended
            chunk = b""
        self.carried += len(chunk)
        if chunk and self.held and self.held.is_holding:
            self.held.add(self, chunk)
        elif not chunk or not self.deliver(chunk):
            self.close()  # if our reader has gone, the step now gets the SIGPIPE that it is due
        return chunk

    def deliver(self, chunk: bytes) -> bool:
        rest = memoryview(chunk)
        while rest and self.destination is not None:
            try:
                if self.deadline is None:
                    rest = rest[os.write(self.destination, rest) :]
                elif select.select(
                    [], [self.destination], [], max(0, self.deadline - time.monotonic())
                )[1]:
                    rest = rest[os.write(self.destination, rest[: select.PIPE_BUF]) :]
                else:
                    break
            except BlockingIOError:
                select.select([], [self.destination], [])
            except BrokenPipeError:
                return False
            except OSError as error:
                self.write_error = error.strerror or str(error)
                return False
        return True

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            os.close(self.source)
            if self.terminal:
                self.terminal.restore()

    def hand_over(self) -> None:
        """Leave a `cat` to serve a background process that still holds the other end."""
        if self.is_open and self.held:
            self.held.release()  # or what comes later would overtake it
        if self.is_open:
            import subprocess

            os.set_blocking(self.source, True)
            out = subprocess.DEVNULL if self.destination is None else self.destination
            # Through a shell that exits at once, so that there is no child to wait for.
            argv = ["/bin/sh", "-c", "exec 3<&0; command -p cat <&3 2>/dev/null &"]
            with contextlib.suppress(OSError):
                subprocess.run(argv, stdin=self.source, stdout=out, start_new_session=True)
            self.close()


def _has_reader(descriptor: int | None) -> bool:
    mode = 0 if descriptor is None else os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


def open_relays(shown: bool) -> list[Relay]:
    """Stdout's, then stderr's. One serves both if they share a destination, to keep their order."""
    if not shown:
        return [Relay(None)]
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    with contextlib.suppress(OSError):
        if os.path.sameopenfile(1, 2):
            return [Relay(1)]
    return [Relay(1), Relay(2)]


def reserve_standard_descriptors() -> None:
    """If one is closed, the next file to be opened would take its number, and get the output."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def is_fed() -> bool:
    """Whether there is piped or redirected input, which could not be given again."""
    position = input_position()
    return position is None or len(position) == 1 or any(position[:1])


def input_position() -> tuple[int, ...] | None:
    """A reading that changes when piped or redirected input is consumed.

    None when there is no telling: a writer may be refilling the pipe as fast as it is read.
    """
    try:
        found = os.fstat(0)
        if stat.S_ISREG(found.st_mode):
            return (os.lseek(0, 0, os.SEEK_CUR),)
        if stat.S_ISCHR(found.st_mode):
            return ()
        import termios

        waiting = int.from_bytes(fcntl.ioctl(0, termios.FIONREAD, bytes(4)), sys.byteorder)
    except OSError:
        return ()
    watch = select.poll()
    watch.register(0, select.POLLIN)
    ended = any(events & select.POLLHUP for _, events in watch.poll(0))
    return None if waiting and not ended else (waiting, ended, found.st_mtime_ns)
