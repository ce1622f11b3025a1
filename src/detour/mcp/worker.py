"""One long operation in a process of its own, so that cancelling it can end its children.

It speaks JSON lines. In: the request, then an answer to each question; the end of input means
stop. Out: any number of {"progress"} and {"question"}, then one {"result"} or {"error"}.
"""

import contextlib
import json
import os
import queue
import shlex
import signal
import threading
from collections.abc import Callable
from typing import Any

from detour.core.config import removes_lock
from detour.core.errors import DetourError
from detour.core.redaction import redact, redact_json
from detour.engine.crashes import summarise_exception
from detour.engine.flows import run_flow
from detour.engine.later_fix import find_notice, fix_notice
from detour.engine.options import Options, Question
from detour.engine.project_config import require_config
from detour.engine.steps import run_command
from detour.engine.sync.clone import Clone
from detour.host import lifeline
from detour.host.process import Streams
from detour.store.config_file import load_config
from detour.store.state import find_root
from detour.text import Message, say, use_language

PATIENCE = 300.0  # seconds to wait for an answer, during which nobody else can repair the worktree
MAX_PREVIEW = 6000  # characters
Json = dict[str, Any]


class Server:
    """The other end of the pipes, which no step inherits."""

    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.request: Json = json.loads(self._input.readline())
        self.unanswered: list[Question] = []
        self.has_left = False
        self._answers: queue.Queue[bool | None] = queue.Queue()

    def listen(self) -> None:
        for line in self._input:
            self._answers.put(json.loads(line))
        self.has_left = True
        lifeline.interrupt()

    def send(self, **event: object) -> None:
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(event), file=self._output, flush=True)

    def tell(self, message: Message) -> None:
        self.send(progress=redact(str(message)))

    def ask(self, question: Question) -> bool | None:
        """After one silence nothing more is asked, so a late yes cannot reach another question."""
        answer = None
        if not self.unanswered:
            self.send(question=_wording(question))
            with contextlib.suppress(queue.Empty):
                answer = self._answers.get(timeout=PATIENCE)
        if answer is None:
            self.unanswered.append(question)
        return answer

    @property
    def options(self) -> Options:
        return Options(streams=Streams(shown=False, stdin=False), ask=self.ask, tell=self.tell)

    def with_consent(self, result: Json, *words: str) -> Json:
        """Add what a person can run to give the consent that was lacking."""
        if not self.unanswered:
            return result | {"consent_command": None}
        # Without the flag that removes a lock, the command asks whoever is at the terminal.
        asked = (question for question in self.unanswered if not removes_lock(question.detour_id))
        flags = (f"--allow {q.detour_id}" if q.warning else "--yes" for q in asked)
        line = " ".join(["detour", words[0], *dict.fromkeys(flags), shlex.join(words[1:])])
        command = redact(f"cd {shlex.quote(os.getcwd())} && {line.rstrip()}")
        return _without_lock_flag(result) | {"consent_command": command}


def _without_lock_flag(result: Json) -> Json:
    """The hand-off is worded for a person, who can tell whether a git is at work."""
    cleaned: Json = json.loads(json.dumps(result).replace(" --allow lock-removal", ""))
    return cleaned


def _wording(question: Question) -> str:
    whole = redact(question.preview)
    preview = whole[:MAX_PREVIEW]
    if left_out := whole[MAX_PREVIEW:].count("\n"):
        preview += f"\n{say('cli.more_lines', count=left_out)}"
    proposal = say("run.proposes", detour=question.detour_id, summary=question.summary)
    parts = (proposal, question.warning, preview)
    return redact("\n\n".join(str(part).rstrip() for part in parts if part))


def _run(
    server: Server, flow: str | None, step: str | None, command: str | None, timeout: float | None
) -> Json:
    if command:
        argv = ("sh", "-c", command)
        result = run_command(argv, ".", server.options, timeout=timeout)
        return server.with_consent(result.as_json(), "run", "--", *argv)
    file = load_config(require_config(os.getcwd()))
    if not file.config.trusted:
        raise DetourError(say("mcp.untrusted", file=file.path), "UNTRUSTED")
    result = run_flow(flow, ".", server.options, file=file, only=step, timeout=timeout)
    words = [*(["--step", step] if step else []), *([flow] if flow else [])]
    return server.with_consent(result.as_json(), "run", *words)


def _fix(server: Server, notice: str | None) -> Json:
    name = find_notice(find_root("."), notice).id
    fixed = fix_notice(name, os.getcwd(), server.options)
    return server.with_consent(fixed.run.as_json() | {"applied": fixed.applied}, "fix", name)


def _sync(_server: Server, message: str | None, paths: list[str]) -> Json:
    if message is None:
        return Clone(".").sync().as_json()
    with Clone(".").write(message, [os.path.abspath(path) for path in paths]) as result:
        pass
    return result.as_json()


_OPERATIONS: dict[str, Callable[..., Json]] = {"run": _run, "fix": _fix, "sync": _sync}


def _serve(server: Server) -> None:
    use_language(server.request["language"])
    try:
        operation = _OPERATIONS[server.request["operation"]]
        server.send(result=redact_json(operation(server, **server.request["arguments"])))
    except DetourError as error:
        server.send(error=error.as_json())
    except Exception as error:
        message = say("mcp.broke", error=summarise_exception(error))
        server.send(error=DetourError(message, "INTERNAL_ERROR").as_json())


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a client may have it ignored
    server = Server()
    with contextlib.suppress(KeyboardInterrupt):
        threading.Thread(target=server.listen, daemon=True).start()
        _serve(server)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    if server.has_left:
        lifeline.end_the_rest()
    os._exit(0)  # the listener is still reading


if __name__ == "__main__":
    main()
