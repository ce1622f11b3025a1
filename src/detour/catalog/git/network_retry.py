"""The remote could not be reached: ask it a few times, and repeat the command once it answers."""

import re
import time

from detour.core.redaction import redact
from detour.fix.git.failed_git import FailedGit, failed_git, repeat_by_hand
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.git import remote
from detour.text import Message, say

PAUSES = (0.5, 1.0, 2.0)  # seconds before each question
_ADDRESS = re.compile(r"\w+://|[\w.-]+@[\w.-]+:")


def propose(situation: Situation) -> Proposal:
    failed = failed_git(situation, "fetch", "pull", "clone", "ls-remote", "remote", "push")
    if not failed.subcommand or (name := _remote(failed)) is None:
        return None
    fix = Fix(
        say("git.retry_network", command=failed.subcommand),
        findings=situation.of_kind("host-unreachable"),
        safety="confirm" if failed.subcommand == "push" else None,  # only reads repeat unasked
        then=Repeat(failed.retry, may_differ=True),
    )

    def once_it_answers() -> Proposal:
        if problem := _wait_for(failed, name):
            return Decline(problem, needs_person=True)
        return fix if failed.retry else repeat_by_hand(failed)

    return fix._replace(prepare=once_it_answers)


def _remote(failed: FailedGit) -> str | None:
    known = remote.remote_urls(failed.cwd)
    named = (word for word in failed.operands if word in known or _ADDRESS.match(word))
    usual = remote.push_remote if failed.subcommand == "push" else remote.fetch_remote
    return next(named, None) or (None if failed.subcommand == "clone" else usual(failed.cwd))


def _wait_for(failed: FailedGit, name: str) -> Message | None:
    """Returns why the remote is still of no use."""
    for pause in PAUSES:
        time.sleep(pause)
        try:
            remote.list_branches(failed.cwd, name)
        except remote.RemoteUnreachableError:
            continue
        except remote.RemoteError as error:  # a refusal stands, and one deadline is wait enough
            return error.message
        return None
    return say("git.still_unreachable", remote=redact(name), count=len(PAUSES))
