"""Whether a step that needs an up-to-date branch can start."""

from pathlib import Path

from detour.core.errors import DetourError
from detour.core.model import Diagnosis, Finding
from detour.git.calls import current_branch
from detour.git.rebasing import conflicts_likely, count_commits
from detour.git.remote import RemoteBranch, fetch, upstream_of
from detour.text import say


def tracked_branch(cwd: Path) -> tuple[str, RemoteBranch]:
    """The current branch and its upstream."""
    if (branch := current_branch(cwd)) is None:
        raise DetourError(say("sync.no_branch", path=cwd), "NO_BRANCH")
    if (upstream := upstream_of(cwd, branch)) is None:
        raise DetourError(say("sync.no_upstream", branch=branch), "NO_UPSTREAM")
    return branch, upstream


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
