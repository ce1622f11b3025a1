"""The branch tracks nothing, or a branch of another name: use the remote branch of its own name."""

import shlex
from pathlib import Path

from detour.core.model import Step
from detour.fix.git.failed_git import FailedGit, failed_git, will_repeat, with_config
from detour.fix.git.rescue import PREFIX
from detour.fix.git.tracking import SetUpstream
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.git.calls import current_branch, resolve
from detour.git.remote import RemoteBranch, has_source, push_remote, remote_urls
from detour.text import say

_KINDS = ("no-upstream-branch", "upstream-name-mismatch")


def propose(situation: Situation) -> Proposal:
    failed = failed_git(situation, "push", "pull", "rebase", "merge")
    if failed.root is None or (branch := current_branch(failed.root)) is None:
        return None
    if failed.subcommand in ("pull", "rebase", "merge"):
        return _follow(situation, failed, failed.root, branch)
    return _publish(situation, failed, failed.root, branch)


def _publish(situation: Situation, failed: FailedGit, root: Path, branch: str) -> Proposal:
    remotes = remote_urls(root)
    remote = next((word for word in failed.operands if word in remotes), push_remote(root))
    if remote is None or remote not in remotes:
        return Decline(say("git.which_remote", remotes=list(remotes) or "-"))
    target, findings = RemoteBranch(remote, branch), situation.of_kind(*_KINDS)
    tracks = has_source(root, branch)
    by_hand = ("git", "push", *(() if tracks else ("--set-upstream",)), remote, "HEAD")
    if branch.startswith(PREFIX):
        return Decline(say("git.rescue_not_published", command=shlex.join(by_hand)))
    summary = say("git.publish", branch=branch, target=str(target))
    if not will_repeat(situation):
        return Fix(summary, findings=findings, then=Repeat(Step(situation.step.id, by_hand)))
    if not tracks:
        actions = (SetUpstream(root, branch, target),)
        return Fix(summary, actions, findings, then=Repeat(failed.retry))
    if failed.retry is None:
        return Decline(say("git.repeat_by_hand", command=shlex.join(by_hand)))
    retry = with_config(situation, failed.retry, ("-c", "push.default=current"))
    note = say("git.track_permanent", command=shlex.join(("git", "branch", "-u", str(target))))
    return Fix(summary, findings=findings, then=Repeat(retry), notes=(note,))


def _follow(situation: Situation, failed: FailedGit, root: Path, branch: str) -> Proposal:
    remotes = list(remote_urls(root))
    named = [word for word in failed.operands if word in remotes]
    namesakes = (RemoteBranch(remote, branch) for remote in named or remotes)
    found = [each for each in namesakes if resolve(root, each.tracking_ref)]
    if len(found) > 1:
        return Decline(say("git.which_remote", remotes=[each.remote for each in found]))
    if not found or has_source(root, branch):
        return Decline(say("git.no_namesake", branch=branch))
    return Fix(
        say("git.track", branch=branch, target=str(found[0])),
        (SetUpstream(root, branch, found[0]),),
        situation.of_kind(*_KINDS),
        then=Repeat(failed.retry),
    )
