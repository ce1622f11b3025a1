"""A program on a real pseudo-terminal, as its controlling terminal."""

import contextlib
import fcntl
import os
import select
import subprocess
import termios
import time


class Terminal:
    def __init__(self, argv, cwd, env=None):
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.master, (24, 90))
        self.screen = b""
        self.process = subprocess.Popen(
            argv,
            cwd=cwd,
            env={**os.environ, "TERM": "xterm", **(env or {})},
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)

    def _read(self):
        if not select.select([self.master], [], [], 0.05)[0]:
            return False
        with contextlib.suppress(OSError):
            self.screen += os.read(self.master, 65536)
        return True

    def _read_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.screen
            self._read()

    def expect(self, text):
        self._read_until(lambda: text.encode() in self.screen)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def finish(self):
        self._read_until(lambda: self.process.poll() is not None)
        while self._read():
            pass
        return self.process.returncode
