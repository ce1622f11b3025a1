"""Tell GitHub Actions what a run repaired and what still fails: annotations and a job summary."""

import contextlib
import html
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator

from detour.cli.reply import printable
from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.engine.results import RunResult, StepResult
from detour.store.state import find_root
from detour.text import Message, say

PER_LEVEL = 10  # GitHub keeps only the first so many annotations of one level for a step
FIX_WARNINGS = 5  # the other warnings are kept for failures, even those of a later run
MAX_PATCH = 100_000  # characters
# GitHub drops a step's whole summary past 1 MiB, so no patch is added beyond this many bytes.
MAX_SUMMARY = 700_000
_WIDEST = len("&quot;")  # bytes for one character
# Each step has a summary of its own, so there a run can tell the next what it has used.
_USED = "<!-- detour annotations: {} -->"


def annotate(result: RunResult) -> None:
    steps = [step for step in result.steps if step.status != "PASSED" or step.handoff]
    if not steps or os.environ.get("GITHUB_ACTIONS", "").lower() in ("", "false"):
        return
    with contextlib.suppress(OSError, DetourError):  # a report must not change how the run ends
        path, earlier = os.environ.get("GITHUB_STEP_SUMMARY"), b""
        if path and os.path.isfile(path):
            with contextlib.suppress(OSError), open(path, "rb") as summary:
                earlier = summary.read(2 * MAX_SUMMARY)
        used = b" ".join(re.findall(_USED.format("([a-z ]*)").encode(), earlier)).decode()
        lines = _annotations(steps, find_root("."), Counter(used.split()))
        print("", *lines, sep="\n", file=sys.stderr, flush=True)  # a command must start its line
        if path:
            levels = " ".join(line[2:].partition(" ")[0] for line in lines)
            parts = _summary(result, steps, (MAX_SUMMARY - len(earlier)) // _WIDEST)
            with open(path, "a", encoding="utf-8", errors="replace") as file:
                file.write("\n".join([*parts, _USED.format(levels)]) + "\n")


def _annotations(steps: list[StepResult], root: str, used: Counter[str]) -> list[str]:
    """Failures come first, and fixes get what is left of the warnings, and then notices."""
    failed = [step for step in steps if step.status != "REPAIRED" or step.handoff]
    stopped = [step for step in failed if step.action != "ADVANCE_WITH_WARNINGS"]
    passed_over = [step for step in failed if step.action == "ADVANCE_WITH_WARNINGS"]
    errors = list(_failures("error", stopped, PER_LEVEL - used["error"]))
    warnings = list(_failures("warning", passed_over, PER_LEVEL - used["warning"]))
    levels = ["warning"] * (FIX_WARNINGS - used["warning"] - len(warnings))
    levels += ["notice"] * (PER_LEVEL - used["notice"])
    fixes = zip(levels, _fixes(steps, root), strict=False)
    return [*errors, *warnings, *(_command(level, text, **place) for level, (text, place) in fixes)]


def _failures(level: str, steps: list[StepResult], room: int) -> Iterator[str]:
    """If they are too many, the last that there is room for names all the rest."""
    alone = len(steps) if len(steps) <= max(room, 1) else max(room - 1, 0)
    for step in steps[:alone]:
        text = step.handoff or say("run.failed", code=step.exit_code)
        yield _command(level, text, title=f"Detour: {step.id}")
    if rest := [step.id for step in steps[alone:]]:
        yield _command(level, say("github.also_failed", steps=rest), title="Detour")


def _fixes(steps: list[StepResult], root: str) -> Iterator[tuple[Message, dict[str, str]]]:
    """Each fix's first file, then each one's second, and so on."""
    workspace = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or root)
    kept = [record for step in steps for record in step.detours if record.outcome == "verified"]
    for turn in range(FIX_WARNINGS + PER_LEVEL):
        for record in kept:
            names = record.changed[turn : turn + 1]
            place = {"title": f"Detour: {record.routing.detour_id}"}
            if names:
                place = {"file": os.path.relpath(os.path.join(root, names[0]), workspace)} | place
            if names or not turn:
                yield say("github.repaired", summary=record.summary), place


def _command(level: str, text: Message | str, **properties: str) -> str:
    spelled = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {spelled}::{_escaped(text)}"


def _escaped(text: Message | str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def _summary(result: RunResult, steps: list[StepResult], room: int) -> Iterator[str]:
    """In HTML, within which GitHub reads no Markdown, so that output cannot add links or images."""
    from detour.engine.undo import patch_of

    yield f"\n<h3>Detour: {result.status}</h3>"
    for step in steps:
        yield f"<h4><code>{_html(step.id)}</code>: {step.status}</h4>"
        for record in step.detours:
            if record.outcome == "verified":
                yield f"<p><b>{_html(record.routing.detour_id)}</b>: {_html(record.summary)}</p>"
        if step.handoff:
            yield f"<pre>{_html(step.handoff)}</pre>"
    if any(record.changed for record in result.detours) and (patch := patch_of(result.run_id, ".")):
        patch = redact(patch)  # before it is cut
        room = max(0, min(room, MAX_PATCH))
        yield f"<p>{_html(say('github.keep'))}</p>"
        yield f'<pre lang="diff">{_html(patch[:room])}</pre>'
        if left_out := patch[room:].count("\n"):
            yield f"<p>{_html(say('cli.more_lines', count=left_out))}</p>"


def _html(text: object) -> str:
    """On one line, since a blank one would end the HTML block."""
    return html.escape(printable(str(text))).replace("\n", "&#10;")
