"""What the shell functions start: `python -S -c ... FILE SHELL_PID COMMAND...`.

FILE is a descriptor that the shell reads afterwards. If it is not at its end, Detour has not
started the command, and the shell runs it bare. So whatever breaks here, it runs exactly once.
"""

import contextlib
import gc
import os
import stat
import sys

from detour.cli.consent import ask, at_terminal
from detour.cli.main import catch_stop_signals, leave, prepare_streams
from detour.cli.reply import printable, tell
from detour.engine.options import Options
from detour.engine.results import RunResult
from detour.engine.steps import run_command
from detour.host.held_output import HeldOutput
from detour.host.process import Streams
from detour.light import NoReturn, signal
from detour.text import Message, say

# An agent may give its commands a terminal, but nobody watches it or answers there.
_AGENTS = ("CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE", "QWEN_CODE", "AI_AGENT")
# The ending says these in fewer words, and the shell itself reports a death by a signal.
_REPLACED = ("verbatim", "run.repaired", "run.repaired_undo", "crash.unit_died")


def main() -> NoReturn:
    gc.freeze()
    gc.enable()
    sys.meta_path.insert(0, _LateSite())
    file, shell, *argv = sys.argv[1:]
    os.set_inheritable(int(file), False)
    os.lseek(int(file), 0, os.SEEK_END)
    if not argv:  # the doctor's probe
        leave(0)
    command = _Command(argv, int(shell))
    try:
        code = command.run()
    except KeyboardInterrupt as stop:
        code = -getattr(stop, "signal", signal.SIGINT)
    except Exception as error:
        if not command.output.has_begun:
            _hand_back(int(file))
        code = 1 if command.output.last_status is None else command.output.last_status
        command.messages.append(say("shell.broke", error=f"{type(error).__name__}: {error}"))
    code = command.finish(code)
    if command.is_only_built and not code:
        _hand_back(int(file))
    leave(code)


def _hand_back(file: int) -> NoReturn:
    os.lseek(file, 0, os.SEEK_SET)
    leave(1)  # after a 0, fish does not look at the file


class _LateSite:
    """Do what -S has left out, once a module from outside Detour is needed."""

    def find_spec(self, name: str, *_: object) -> None:
        if name.startswith("detour.") or name == "termios":  # a terminal needs it, even for a pass
            return
        sys.meta_path = [each for each in sys.meta_path if each is not self]
        import site

        site.main()


class _Command:
    def __init__(self, argv: list[str], shell: int) -> None:
        self.argv, self.shell = argv, shell
        self.is_agents = any(map(os.environ.get, _AGENTS))
        self.is_seen = not self.is_agents and (os.isatty(1) or os.isatty(2))
        self.output = HeldOutput(holds=not self.is_seen)
        self.messages: list[Message] = []
        self.past_the_pipe: list[Message] = []
        self.is_all_past = False
        verb = argv[3:4] if argv[1:2] == ["-C"] else argv[1:2]
        self.is_only_built = os.path.basename(argv[0]) == "go" and verb == ["run"]

    def run(self) -> int:
        prepare_streams()
        catch_stop_signals()
        if self.argv[0] == "git" and "push" in self.argv and self._holds_the_push():
            return 1
        if self.is_only_built and not self._fails_to_build():
            return 0
        options = Options(
            streams=Streams(stdin=not self.is_only_built, held=self.output),
            ask=ask if at_terminal() and not self.is_agents else None,
            tell=self._tell,
        )
        repeat = self.is_only_built or None
        result = run_command(self.argv, os.getcwd(), options, repeat=repeat, reports_crashes=False)
        step = result.steps[-1]
        if step.status != "PASSED" and not step.signal:
            self._conclude(result)
        if step.status == "REPAIRED" and not result.exit_code and self._stops_a_commit(result):
            return 1
        died = step.signal and result.exit_code == 128 + step.signal
        return -step.signal if died else result.exit_code

    def _fails_to_build(self) -> bool:
        from detour.shell.building import failing_build

        self.argv = failing_build(self.argv) or []
        return bool(self.argv)

    def _tell(self, message: Message) -> None:
        if message.key in _REPLACED:
            return
        if self.is_seen or message.key == "run.waiting":
            tell(message)
        elif message.key != "run.applying":
            self.messages.append(message)

    def _conclude(self, result: RunResult) -> None:
        from detour.shell import ending

        step = result.steps[-1]
        if self.output.let_failure_out and step.status == "REPAIRED":
            self.messages.append(say("shell.passes_now"))
        self.messages += ending.lines(step)
        if self.is_seen:
            return
        if self.is_only_built and step.status == "REPAIRED":  # the program is yet to print
            self.past_the_pipe, self.is_all_past = self.messages, True
        else:
            aside = ending.past_the_pipe(step, self.messages, self.shell)
            self.past_the_pipe, self.is_all_past = aside

    def _stops_a_commit(self, result: RunResult) -> bool:
        """The rest of the line cannot be seen, and may be `&& git commit` or `&& git push`."""
        from detour.engine.commit_gate import of_unseen_line
        from detour.shell import held_push

        held_push.mark(os.getcwd(), result.run_id, self.shell)
        return self._stops_for(of_unseen_line(self.argv, os.getcwd(), result.steps[-1].detours))

    def _holds_the_push(self) -> bool:
        from detour.shell import held_push

        return self._stops_for(held_push.reason(self.argv, os.getcwd(), self.shell))

    def _stops_for(self, reason: Message | None) -> bool:
        self.messages += [reason] if reason else []
        return reason is not None

    def finish(self, code: int) -> int:
        try:
            error = self.output.release()
            if _tell_past_the_pipe(self.shell, self.past_the_pipe) and self.is_all_past:
                self.messages = [each for each in self.messages if each not in self.past_the_pipe]
            if error:
                self.messages.append(say("run.output_lost", error=error))
                code = code or 1
            if self.messages and self.output.is_mid_line:
                print(file=sys.stderr)
            for message in self.messages:
                tell(message)
        except KeyboardInterrupt as stop:
            return -getattr(stop, "signal", signal.SIGINT)
        return code


def _tell_past_the_pipe(shell: int, messages: list[Message]) -> bool:
    """Behind `2>&1 | grep`, write to the shell's own stderr. Says whether that may be read."""
    if not messages:
        return False
    path = f"/proc/{shell}/fd/2"
    with contextlib.suppress(OSError):
        outer = os.stat(path)
        if os.path.samestat(outer, os.fstat(2)) or os.path.samestat(outer, os.stat(os.devnull)):
            return False
        if stat.S_ISREG(outer.st_mode):  # unless it appends, the shell would write over our lines
            with open(f"/proc/{shell}/fdinfo/2") as info:
                if not int(info.read().partition("flags:")[2].split()[0], 8) & os.O_APPEND:
                    return False
        flags = os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK | os.O_NOCTTY
        with open(os.open(path, flags), "w", errors="replace") as file:
            file.writelines(f"detour: {printable(message)}\n" for message in messages)
        return True
    return False
