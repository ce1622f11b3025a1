"""Another git moved a remote-tracking ref during the fetch: try again."""

from detour.fix.git.failed_git import failed_git, repeat_by_hand
from detour.fix.proposal import Fix, Proposal, Repeat, Situation
from detour.text import say


def propose(situation: Situation) -> Proposal:
    failed = failed_git(situation, "fetch", "pull", "remote update")
    if not failed.subcommand:
        return None
    if failed.retry is None:
        return repeat_by_hand(failed)
    return Fix(
        say("git.retry_race", command=failed.subcommand),
        findings=situation.of_kind("fetch-race"),
        then=Repeat(failed.retry, may_differ=True),
    )
