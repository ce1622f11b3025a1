"""Tell GitHub Actions what a run repaired and what still fails: annotations and a job summary."""

import contextlib
import html
import os
import sys
from collections.abc import Iterator

from detour.cli.reply import printable
from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.engine.results import RunResult, StepResult
from detour.store.state import find_root
from detour.text import Message, say

MAX_FILES = 10  # GitHub shows no more annotations of one level for a step
MAX_PATCH = 100_000  # characters; a step's whole summary may not pass 1 MiB


def annotate(result: RunResult) -> None:
    steps = [step for step in result.steps if step.status != "PASSED" or step.handoff]
    if not steps or os.environ.get("GITHUB_ACTIONS", "").lower() in ("", "false"):
        return
    with contextlib.suppress(OSError, DetourError):  # a report must not change how the run ends
        root = find_root(".")
        lines = [line for step in steps for line in _annotations(step, root)]
        print("", *lines, sep="\n", file=sys.stderr, flush=True)  # a command must start its line
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            with open(path, "a", encoding="utf-8", errors="replace") as file:
                file.write("\n".join(_summary(result, steps)) + "\n")


def _annotations(step: StepResult, root: str) -> Iterator[str]:
    workspace = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or root)
    for record in step.detours:
        if record.outcome == "verified":
            title = f"Detour: {record.routing.detour_id}"
            text = say("github.repaired", summary=record.summary)
            for name in record.changed[:MAX_FILES]:
                file = os.path.relpath(os.path.join(root, name), workspace)
                yield _command("warning", text, file=file, title=title)
            if not record.changed:
                yield _command("warning", text, title=title)
    if step.status != "REPAIRED" or step.handoff:
        text_or_status = step.handoff or say("run.failed", code=step.exit_code)
        level = "warning" if step.action == "ADVANCE_WITH_WARNINGS" else "error"
        yield _command(level, text_or_status, title=f"Detour: {step.id}")


def _command(level: str, text: Message | str, **properties: str) -> str:
    spelled = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {spelled}::{_escaped(text)}"


def _escaped(text: Message | str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def _summary(result: RunResult, steps: list[StepResult]) -> Iterator[str]:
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
        yield f"<p>{_html(say('github.keep'))}</p>"
        yield f'<pre lang="diff">{_html(patch[:MAX_PATCH])}</pre>'
        if left_out := patch[MAX_PATCH:].count("\n"):
            yield f"<p>{_html(say('cli.more_lines', count=left_out))}</p>"


def _html(text: object) -> str:
    """On one line, since a blank one would end the HTML block."""
    return html.escape(printable(str(text))).replace("\n", "&#10;")
