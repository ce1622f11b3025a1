"""Git's automatic housekeeping failed: do the work without it, unless it is already done."""

from detour.core.kinds import NO_AUTO_GC
from detour.fix.git.failed_git import failed_git, new_commit, repeat_by_hand, with_config
from detour.fix.proposal import Decline, Ending, Fix, Proposal, Repeat, Situation
from detour.text import say

_HARMLESS_TWICE = ("fetch", "pull", "push", "merge", "rebase")


def propose(situation: Situation) -> Proposal:
    failed = failed_git(situation, "commit", *_HARMLESS_TWICE)
    findings, notes = situation.of_kind("auto-gc-retry"), (say("git.gc_permanent"),)
    commit = new_commit(situation, failed) if failed.subcommand == "commit" else None
    if commit and failed.last and failed.retry:
        summary = say("git.keep_commit", commit=commit)
        return Fix(summary, findings=findings, then=Ending.FINISHED, notes=notes)
    if commit:
        return Decline(say("git.committed_rest_left", commit=commit))
    if commit is None and failed.subcommand not in _HARMLESS_TWICE:
        return Decline(say("git.gc_may_have_worked"))
    if failed.retry is None:
        return repeat_by_hand(failed, NO_AUTO_GC)
    retry = with_config(situation, failed.retry, NO_AUTO_GC)
    return Fix(say("git.retry_without_gc"), findings=findings, then=Repeat(retry), notes=notes)
