"""The flow in one repository. Local runs and Temporal workers both come here."""

import hashlib
import os
from pathlib import Path

from detour.core.config_parser import parse_config, untrusted
from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.engine.flows import run_flow
from detour.engine.options import Options, Question
from detour.fleet.model import STEP_TIMEOUT, Outcome, Recipe, Target
from detour.fleet.outcomes import refused, summarise
from detour.fleet.patches import commit_patch, repairs_of
from detour.fleet.sources import is_checkout
from detour.fleet.transfer import Transfer
from detour.git.calls import resolve
from detour.host.process import Streams
from detour.store.config_file import NAME, ConfigFile
from detour.store.history import StoredRun
from detour.store.patches import whole_patch
from detour.store.state import find_root, short_hash
from detour.text import say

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
        return refused(error, transfer.address)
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
    repairs = repairs_of(session, root)
    files = {
        "patch": whole_patch(repairs),
        "proposal": redact("".join(record.preview for record in result.detours)),
    }
    if result.log and result.status != "PASSED":
        files["log"] = StoredRun(os.path.dirname(result.log)).last_output(MAX_LOG)
    outcome = summarise(result, asked, [repair.detour for repair in repairs], root)
    return outcome._replace(commit=commit, files={k: text for k, text in files.items() if text})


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
