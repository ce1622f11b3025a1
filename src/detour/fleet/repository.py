"""The flow in one repository. Local runs and Temporal workers both come here."""

import hashlib
import os
from pathlib import Path

from detour.core.config_parser import parse_config, untrusted
from detour.core.errors import DetourError
from detour.core.model import Diagnosis, Failure
from detour.core.redaction import redact
from detour.engine.flows import run_flow
from detour.engine.options import Options, Question
from detour.engine.results import RunResult
from detour.fleet.model import STEP_TIMEOUT, SUCCESSES, WAITING, Outcome, Recipe, Target
from detour.fleet.sources import is_checkout
from detour.fleet.transfer import Transfer, commit_patch
from detour.system.config_file import NAME, ConfigFile
from detour.system.git import resolve
from detour.system.process import Streams
from detour.system.state import find_root, short_hash
from detour.text import say

MAX_MESSAGE = 1000  # characters
MAX_LOG = 64 * 2**10  # bytes, from its end


def visit(recipe: Recipe, target: Target, scratch: Path, *, on_worker: bool) -> Outcome:
    """A worker clones even a path, since a second attempt must not see what the first left."""
    transfer = Transfer(target.source, scratch, recipe.git_silence)
    try:
        if on_worker or not is_checkout(target.source):
            # The journal of a scratch clone goes when the clone does.
            os.environ["DETOUR_STATE_DIR"] = str(scratch / "state")
            cwd = transfer.clone()
        else:
            cwd = Path(target.source)
        outcome = _run(recipe, target, cwd)
    except DetourError as error:
        return _refused(error, transfer.address)
    patch, branch = outcome.files.get("patch"), recipe.push_branch
    if not (branch and patch and outcome.status == "REPAIRED"):
        return outcome
    try:
        message = str(say("fleet.commit", flow=recipe.flow, detours=outcome.detours))
        commit = commit_patch(
            cwd, outcome.commit or "HEAD", patch, message, recipe.started, scratch
        )
        transfer.push_new_branch(cwd, commit, branch)
    except DetourError as error:
        return outcome._replace(push_error=redact(str(error)))
    return outcome._replace(pushed=branch)


def consent_token(commit: str | None, question: Question, root: str) -> str:
    """Names one fix to one commit, wherever that commit is checked out."""
    words = (
        commit,
        question.detour_id,
        bool(question.warning),
        question.preview.replace(root, "."),
    )
    return hashlib.sha256(ascii(words).encode()).hexdigest()


def _run(recipe: Recipe, target: Target, cwd: Path) -> Outcome:
    root, commit = find_root(cwd), resolve(cwd, "HEAD")
    asked: dict[str, Question] = {}

    def ask(question: Question) -> bool | None:
        if (token := consent_token(commit, question, root)) in target.approved:
            return True
        asked[token] = question
        return None

    session = f"fleet-{recipe.run_id}-{short_hash(target.source)}"
    options = Options(
        yes=recipe.yes,
        allow=frozenset(recipe.allow),
        dry_run=recipe.dry_run,
        merge_check=tuple(recipe.merge_check),
        streams=Streams(shown=False, stdin=False),
        ask=ask,
        session=session,
    )
    result = run_flow(recipe.flow, cwd, options, file=_config_at(cwd, recipe))
    if result.stopped_by:
        raise KeyboardInterrupt
    detours, patch = _repairs(root, session)
    files = {"patch": patch, "proposal": redact("".join(d.preview for d in result.detours))}
    files["log"] = "" if result.status == "PASSED" else _tail(result.log)
    files = {name: text for name, text in files.items() if text}
    outcome = _summarise(result, asked, detours)
    return outcome._replace(
        commit=commit, files=files, message=outcome.message.replace(root, ".")[:MAX_MESSAGE]
    )


def _config_at(cwd: Path, recipe: Recipe) -> ConfigFile:
    """The fleet's config, read as if it lay in the repository: its commands then run there."""
    config = parse_config(recipe.config, str(cwd / NAME))
    config = config._replace(trusted=True) if recipe.trusted else untrusted(config)[0]
    steps = tuple(
        step._replace(timeout=recipe.timeout or step.timeout or STEP_TIMEOUT)
        for step in config.flows[recipe.flow]
    )
    # No file has this name, so `detour resume` never runs other steps in place of these.
    return ConfigFile(Path(f"fleet:{NAME}"), config._replace(flows={recipe.flow: steps}))


def _repairs(root: str, session: str) -> tuple[list[str], str]:
    """With those made in this folder before a kill or an approval, which are still in effect."""
    from detour.system.history import stored_runs

    runs = [r for r in stored_runs(root, "fixed") if r.last("run-start").get("session") == session]
    if not runs:
        return [], ""
    from detour.engine.undoing import patch_of, undoable

    runs.sort(key=lambda run: run.fixed_at)
    detours = [checkpoint.detour for run in runs for checkpoint in undoable(run, root)]
    return detours, "".join(patch_of(run.id, root) for run in runs)


def _summarise(result: RunResult, asked: dict[str, Question], earlier: list[str]) -> Outcome:
    kept = [d.routing.detour_id or "" for d in result.detours if d.outcome == "verified"]
    detours = sorted({*earlier, *kept})
    if result.status in SUCCESSES:
        names = ", ".join(detours)
        return Outcome("REPAIRED" if detours else "PASSED", names, signature=names, detours=detours)
    step = next(each for each in reversed(result.steps) if each.status == result.status)
    asked = asked if result.status == WAITING else {}
    lines = _causes(step.handoff or "", result.log)
    if asked:  # the questions, then only the indented lines, which quote the failure
        lines = [*_questions(asked), *(line for line in lines if line.startswith(" "))]
    signature = (step.id, step.exit_code, step.fingerprint, [q.detour_id for q in asked.values()])
    return Outcome(
        "CRASHED" if step.signal else result.status,
        redact("\n".join(lines) or str(say("run.failed", code=step.exit_code))),
        step.id,
        step.kind,
        short_hash(repr(signature)),
        detours=detours,
        wanted=list(asked),
    )


def _questions(asked: dict[str, Question]) -> list[str]:
    return [
        f"{say('run.proposes', detour=q.detour_id, summary=q.summary)} {q.warning or ''}".strip()
        for q in asked.values()
    ]


def _causes(handoff: str, log: str | None) -> list[str]:
    """A hand-off without its directions to a log and a run that may not outlive this process."""
    passing = ("detour resume", "detour undo", *filter(None, [log]))
    return [line for line in handoff.splitlines() if not any(each in line for each in passing)]


def _tail(log: str | None) -> str:
    try:
        with open(log or os.devnull, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - MAX_LOG))
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def _refused(error: DetourError, address: str) -> Outcome:
    from detour.diagnose.digest import fingerprint

    text = redact(str(error))
    signature = fingerprint(Failure(text.replace(address, "")), Diagnosis())
    return Outcome("FAILED", text[:MAX_MESSAGE], signature=signature)
