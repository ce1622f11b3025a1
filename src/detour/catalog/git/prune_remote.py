"""A fetch cannot write `a/b` because of a leftover `a`, or the reverse: drop the leftover."""

from pathlib import Path

from detour.fix.git.failed_git import FailedGit, failed_git
from detour.fix.git.prune import PruneRefs, collide, tracking_refs
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.git import remote
from detour.text import Message, say

_MENTIONS = ("refs/remotes/%s/", "git remote prune %s'", " -> %s/")


def propose(situation: Situation) -> Proposal:
    failed = failed_git(situation, "fetch", "pull", "remote")
    if (root := failed.root) is None:
        return None
    said = "\n".join((situation.failure.output, *(each.message for each in situation.findings)))
    names = [n for n in remote.remote_urls(root) if any(form % n in said for form in _MENTIONS)]
    if not names:
        return Decline(say("git.rename_branch"))
    return Fix(
        say("git.prune_outline", remotes=names),
        warning=say("git.prune_warning"),
        then=Repeat(failed.retry),
        prepare=lambda: _asking(situation, root, names, failed),
    )


def _asking(situation: Situation, root: Path, names: list[str], failed: FailedGit) -> Proposal:
    blocking: dict[str, str] = {}
    for name in names:
        live = {f"refs/remotes/{name}/{each}" for each in remote.list_branches(root, name)}
        for ref, commit in tracking_refs(root).items():
            if ref not in live and any(collide(ref, other) for other in live):
                blocking[ref] = commit
    if not blocking:
        return Decline(say("git.rename_branch"))
    shown = [ref.removeprefix("refs/remotes/") for ref in blocking]

    def check() -> Message | None:
        stayed = blocking.keys() & tracking_refs(root).keys()
        return say("git.refs_stayed", refs=sorted(stayed)) if stayed else None

    return Fix(
        say("git.prune", refs=shown),
        (PruneRefs(root, blocking),),
        situation.of_kind("ref-name-conflict"),
        check,
        warning=say("git.prune_warning"),
        then=Repeat(failed.retry),
    )
