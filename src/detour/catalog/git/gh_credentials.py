"""The host refused git's credentials, and gh is logged in there: try once with gh's."""

from detour.core.kinds import GH_HELPER
from detour.core.shell import commands
from detour.fix.git.failed_git import failed_git, repeat_by_hand, with_config
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.text import say

_USE_CREDENTIALS = ("push", "fetch", "pull", "clone", "ls-remote", "remote", "submodule")
_HELPER = GH_HELPER[-1].partition("=")[2]


def propose(situation: Situation) -> Proposal:
    step = situation.step
    if GH_HELPER[-1] in step.argv or _HELPER in step.env.values():
        return Decline(say("git.gh_refused_too"), needs_person=True)
    failed = failed_git(situation, *_USE_CREDENTIALS)
    # With git hidden in a script, all of the script runs again, which takes consent.
    hidden = bool(step.argv) and not any(each.git_arguments for each in commands(step.command))
    retry = step if hidden else failed.retry
    if retry is None:
        return repeat_by_hand(failed, GH_HELPER)
    return Fix(
        say("git.retry_with_gh"),
        findings=situation.of_kind("push-forbidden-github-cli"),
        safety="confirm" if hidden else None,
        then=Repeat(with_config(situation, retry, GH_HELPER)),
        notes=(say("git.gh_permanent"),),
    )
