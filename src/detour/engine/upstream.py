"""Whether a step that needs an up-to-date branch can start."""

from collections.abc import Mapping
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.model import Diagnosis, Failure, Finding, Step
from detour.engine.repair import report
from detour.engine.repair.loop import Loop
from detour.engine.repair.observe import hear_of, observe
from detour.engine.results import StepResult
from detour.engine.run import Run
from detour.git.rebasing import conflicts_likely, count_commits
from detour.git.remote import fetch, tracked_branch
from detour.text import say


def run_when_level(run: Run, step: Step, attempts: Mapping[str, int] | None) -> StepResult:
    """Integrate the upstream's commits first. If that fails, the step does not run."""
    loop, nothing_run = Loop(run, step, attempts), step._replace(argv=())
    seen = hear_of(run, nothing_run, Failure("", step.command))
    try:
        behind = measure(seen.situation.cwd)
    except DetourError as error:
        loop.account.notes.append(error.message)
        return report.fail(loop.account, seen, needs_person=True)
    if behind:
        seen = loop.repair(hear_of(run, nothing_run, seen.situation.failure, behind))
        if not loop.account.untried:
            return report.end(loop.account, seen)
        loop.account.start_afresh()
    return loop.finish(observe(run, step))


def measure(cwd: Path) -> Diagnosis | None:
    branch, upstream = tracked_branch(cwd)
    if (tip := fetch(cwd, upstream)) is None:
        raise DetourError(say("sync.branch_gone", source=str(upstream)), "NO_UPSTREAM")
    if not (behind := count_commits(cwd, f"HEAD..{tip}")):
        return None
    words = say("git.behind", branch=branch, source=str(upstream), count=behind)
    signature = {
        "type": "upstream_sync",
        "behind_upstream": behind,
        "conflicts_likely": conflicts_likely(cwd, "HEAD", tip),
    }
    finding = Finding("behind-upstream", "git", str(words), name=branch)
    return Diagnosis("behind-upstream", (finding,), signature)
