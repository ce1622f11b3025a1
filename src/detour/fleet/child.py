"""The process that one repository has to itself.

It reads one line of JSON and prints an outcome. Its input is also its lifeline: that closes when
the fleet stops or is killed, and then nothing that was started here may stay behind.
"""

import json
import os
import signal
import sys
import threading
from pathlib import Path

from detour.fleet.model import Outcome, Recipe, Target, crashed
from detour.fleet.repository import visit
from detour.system import marks
from detour.text import say, use_language


def _stop_at_end_of_input() -> None:
    sys.stdin.buffer.read()
    from detour.system import descendants

    # Only these: what the engine starts from now on is its rollback.
    running = descendants.family(os.getpid(), marks.inherited()[-1])
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    descendants.end(lambda: [process for process in running if process.is_running()])


def _leave_nothing(scratch: Path) -> None:
    import shutil

    from detour.system import descendants

    descendants.end(lambda: descendants.family(os.getpid(), marks.inherited()[-1]))
    shutil.rmtree(scratch, ignore_errors=True)


def _broke(error: Exception) -> Outcome:
    import traceback

    from detour.core.redaction import redact
    from detour.engine.crashes import summarise_exception

    message = redact(str(say("fleet.broke", error=summarise_exception(error))))
    log = redact("".join(traceback.format_exception(error)))
    return crashed(message, type(error).__name__)._replace(files={"log": log})


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # the fleet may have it ignored
    request = json.loads(sys.stdin.buffer.readline())
    recipe, target = Recipe(**request["recipe"]), Target(**request["target"])
    scratch = Path(request["scratch"])
    use_language(recipe.language)
    try:
        threading.Thread(target=_stop_at_end_of_input, daemon=True).start()
        try:
            outcome = visit(recipe, target, scratch, on_worker=request["on_worker"])
        except Exception as error:
            outcome = _broke(error)
        print(f"\n{json.dumps(outcome._asdict())}", flush=True)  # a plug-in may have printed
    except (KeyboardInterrupt, BrokenPipeError):
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        _leave_nothing(scratch)
        os._exit(128 + signal.SIGINT)
    os._exit(0)  # the other thread is still reading


if __name__ == "__main__":
    main()
