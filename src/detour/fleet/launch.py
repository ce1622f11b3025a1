"""Give one repository a process and a scratch folder of its own, and see both gone afterwards."""

import asyncio
import json
import os
import sys
import tempfile
from asyncio.subprocess import PIPE

from detour.core.redaction import redact
from detour.fleet.model import Json, Outcome, Recipe, Target, crashed
from detour.git.calls import LOCATORS
from detour.host import lifeline
from detour.text import render, say

_MAX_LAST_WORDS = 4000


async def launch(recipe: Recipe, target: Target, *, on_worker: bool = False) -> Outcome:
    """Whatever happens to the process is an outcome. Cancelling stops it, and waits for that."""
    request = {"recipe": recipe._asdict(), "target": target._asdict(), "on_worker": on_worker}
    try:
        scratch = tempfile.TemporaryDirectory(prefix="detour-fleet-", ignore_cleanup_errors=True)
        try:
            return await _supervise(request | {"scratch": os.path.realpath(scratch.name)})
        finally:
            await asyncio.to_thread(scratch.cleanup)
    except OSError as error:
        return crashed(render(say("fleet.broke", error=error), recipe.language), str(error.errno))


async def _supervise(request: Json) -> Outcome:
    mark, marked = lifeline.new_mark()
    withheld = (*LOCATORS, "TEMPORAL_") if request["on_worker"] else LOCATORS  # with its API key
    env = {name: value for name, value in os.environ.items() if not name.startswith(withheld)}
    argv = (sys.executable, "-P", "-m", "detour.fleet.child")
    child = await asyncio.create_subprocess_exec(
        *argv, env=env | marked, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
    )
    assert child.stdin and child.stdout and child.stderr
    child.stdin.write(f"{json.dumps(request)}\n".encode())
    # The run's watcher shares stderr, so after a kill this also waits for its note.
    ending = asyncio.gather(child.stdout.read(), child.stderr.read(), child.wait())
    try:
        printed, last_words, code = await asyncio.shield(ending)
    finally:
        child.stdin.close()
        await ending
    if code == 0:
        return Outcome(**json.loads(printed.splitlines()[-1]))
    from detour.host import descendants

    await asyncio.to_thread(descendants.end, lambda: descendants.family(mark=mark))
    message = say("fleet.killed", signal=-code) if code < 0 else say("fleet.exited", code=code)
    log = redact(last_words.decode(errors="replace"))[-_MAX_LAST_WORDS:]
    outcome = crashed(render(message, request["recipe"]["language"]), str(code))
    return outcome._replace(files={"log": log} if log else {})
