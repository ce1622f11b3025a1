"""The remote has commits that the branch lacks: rebase onto them, then carry on."""

import re
from pathlib import Path

from detour.ecosystems.parts import lock_tool
from detour.fix.git.failed_git import FailedGit, failed_git, pulled_from
from detour.fix.git.rebase import PullRebase
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.git.calls import current_branch, git, operation_in_progress, resolve
from detour.git.rebasing import count_commits
from detour.git.remote import (
    RemoteBranch,
    push_remote,
    pushes_where_it_fetches,
    remote_urls,
    upstream_of,
)
from detour.text import Message, say

_REJECTED = re.compile(r"(?m)^ ! \[rejected\] +(\S+) -> (\S+) \((?:fetch first|non-fast-forward)\)")
_DESTINATION = re.compile(r"(?m)^To (\S[^\r\n]*)")


def propose(situation: Situation) -> Proposal:
    pushing = bool(situation.of_kind("push-non-fast-forward"))
    pulling = not pushing and bool(situation.of_kind("divergent-branches"))
    failed = failed_git(situation, *(("push",) if pushing else ("pull", "merge")))
    if (root := failed.root) is None:
        return None
    if operation := operation_in_progress(root):
        return Decline(say("git.in_progress", operation=operation))
    branch, head = current_branch(root), resolve(root, "HEAD")
    if branch is None or head is None:
        return Decline(say("git.no_branch"))
    if pushing:
        source = _pushed_to(root, branch, failed, situation.failure.output)
    else:
        source = pulled_from(root, branch, failed) if pulling else upstream_of(root, branch)
    if isinstance(source, Decline):
        return source
    if source is None or not git(root, "check-ref-format", source.tracking_ref).ok:
        return Decline(say("git.source_unclear"))
    if pulling and (upstream := _left_by_a_rebase(root, branch, source)):
        return Decline(say("git.published", branch=branch, upstream=str(upstream)))

    action = PullRebase(
        root, branch, head, source, pushing, lock_tool, situation.config.merge_check
    )
    # Nothing is fetched before consent, so the action asks this again about the real tip.
    if resolve(root, source.tracking_ref) and (reason := action.obstacle()):
        return Decline(reason, needs_person=True)

    def check() -> Message | None:
        holds = git(root, "merge-base", "--is-ancestor", source.tracking_ref, "HEAD").ok
        return None if holds else say("git.still_behind", branch=branch, source=str(source))

    return Fix(
        say("git.rebase", branch=branch, source=str(source)),
        (action,),
        findings=situation.of_kind("divergent-branches", "behind-upstream"),
        check=check,
        warning=say("git.rebase_warning", branch=branch, source=str(source)),
        then=Repeat(failed.retry if pushing or pulling else None),
        # "fetch first" would mean that someone has pushed again, which the next attempt takes up.
        persists=lambda failure: "(non-fast-forward)" in failure.output,
    )


def _left_by_a_rebase(root: Path, branch: str, source: RemoteBranch) -> RemoteBranch | None:
    """The branch's own upstream, if it holds commits that a rebase onto `source` would replace."""
    upstream = upstream_of(root, branch)
    if upstream is None or upstream == source or not resolve(root, source.tracking_ref):
        return None
    shared = git(root, "merge-base", "HEAD", upstream.tracking_ref)
    replaced = shared.ok and count_commits(root, f"{source.tracking_ref}..{shared.text}")
    return upstream if replaced else None


def _pushed_to(
    root: Path, branch: str, failed: FailedGit, output: str
) -> RemoteBranch | Decline | None:
    if (remote := _push_remote(root, failed, output)) is None:
        return None
    if not pushes_where_it_fetches(root, remote):
        return Decline(say("git.pushes_elsewhere", remote=remote, branch=branch))
    rejected: list[tuple[str, str]] = _REJECTED.findall(output)
    if others := [source for source, _ in rejected if source not in (branch, "HEAD")]:
        return Decline(say("git.other_branch", other=others[0], branch=branch))
    if targets := {target for _, target in rejected}:
        return RemoteBranch(remote, targets.pop()) if len(targets) == 1 else None
    upstream = upstream_of(root, branch)
    return upstream if upstream and upstream.remote == remote else RemoteBranch(remote, branch)


def _push_remote(root: Path, failed: FailedGit, output: str) -> str | None:
    urls = remote_urls(root)
    if named := next((word for word in failed.operands if word in urls), None):
        return named
    usual, printed = push_remote(root), {_bare(url) for url in _DESTINATION.findall(output)}
    fits = [name for name, url in urls.items() if _bare(url) in printed]
    if usual in fits or not printed:
        return usual
    return fits[0] if len(fits) == 1 else None


def _bare(url: str) -> str:
    """Git prints an address without its user and password."""
    return url.rpartition("@")[2].rpartition("://")[2].rstrip("/")
