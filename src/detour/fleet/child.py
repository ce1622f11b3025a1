"""The process that one repository has to itself.

It reads one line of JSON and prints an outcome. Its input is also its lifeline: that closes when
the fleet stops or is killed, and then nothing that was started here may stay behind.
"""

import json
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

from detour.fleet.model import Outcome, Recipe, Target, crashed
from detour.fleet.repository import visit
from detour.host import lifeline
from detour.text import say, use_language


def _stop_at_end_of_input() -> None:
    sys.stdin.buffer.read()
    lifeline.interrupt()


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
        lifeline.end_the_rest()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(128 + signal.SIGINT)
    os._exit(0)  # the other thread is still reading


if __name__ == "__main__":
    main()
