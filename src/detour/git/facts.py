"""What a diagnosis of a git failure needs to know and the output does not say."""

import os
import re
import shutil
from pathlib import Path

from detour.core.model import Diagnosis, Failure
from detour.core.shell import Command, commands
from detour.diagnose import diagnose
from detour.git.calls import git, operation_in_progress
from detour.git.remote import push_remote, remote_urls
from detour.git.unsaid import unsaid_cause
from detour.host.programs import run_tool

_MAY_LACK_A_BRANCH = ("unknown", "no-upstream-branch", "detached-head-rescue-branch")
_OF_THIS_BRANCH = ("-m", "-M", "-u", "--set-upstream-to", "--unset-upstream")
_ASKS_ITS_NAME = ("symbolic-ref", "HEAD")
_USAGE = 129
_REFUSED = ("403", "denied", "could not read Username", "Authentication failed")
_GH_DEADLINE = 5.0
_HTTPS_HOST = r"https://(?:[^/@\s']{0,512}@)?(\w[\w.-]{0,253}(?::\d{1,5})?)/"
# gh offers these to any host at all, so they show no login to a particular one.
_ANY_HOST_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


def diagnose_in(cwd: Path, failure: Failure) -> tuple[Failure, Diagnosis]:
    """With what only the repository can tell."""
    diagnosis = diagnose(failure)
    if "git" in failure.command or "fatal: " in failure.output:
        facts = gather(cwd, failure.output)
        if diagnosis.kind not in _MAY_LACK_A_BRANCH or not _needs_a_branch(failure):
            facts -= {"detached-head"}
        if facts:
            failure = failure._replace(facts=facts)
            diagnosis = diagnose(failure)
    return failure, unsaid_cause(cwd, failure, diagnosis) or diagnosis


def gather(cwd: Path, output: str) -> frozenset[str]:
    facts = {"detached-head"} if _is_detached(cwd) else set()
    if any(words in output for words in _REFUSED) and shutil.which("gh"):
        facts.add("gh-available")
        if (host := _https_host(cwd, output)) and _is_logged_in(cwd, host):
            facts.add("gh-remote-eligible")
    return frozenset(facts)


def _needs_a_branch(failure: Failure) -> bool:
    """For where git's words do not say so: a typo fails on a detached HEAD as on any other."""
    asked = any(map(_is_about_the_branch, commands(failure.command)))
    return asked and failure.exit_code != _USAGE


def _is_about_the_branch(command: Command) -> bool:
    verb, words = command.git_verb, command.git_arguments[1:]
    operands = [word for word in words if not word.startswith("-")]
    if any(word.lower().startswith(("@{u", "@{push")) for word in operands):
        return True
    if verb in ("push", "pull"):
        return not operands or operands[1:] == ["HEAD"]
    if verb == "branch":
        return len(operands) < 2 and any(word.startswith(_OF_THIS_BRANCH) for word in words)
    return (verb, *words) in (("merge",), ("rebase",)) or (verb, *operands) == _ASKS_ITS_NAME


def _is_detached(cwd: Path) -> bool:
    """On no branch, and not merely for the length of a rebase or a bisection."""
    detached = git(cwd, "symbolic-ref", "--quiet", "HEAD").code == 1
    return detached and operation_in_progress(cwd) not in ("rebase", "bisect")


def _https_host(cwd: Path, output: str) -> str | None:
    """The host that refused: the one git names, or else the one a push goes to."""
    named = re.findall(r"(?:unable to access|Username for|failed for) '([^'\s]{1,2000})", output)
    url = f"{named[-1]}/" if named else remote_urls(cwd).get(push_remote(cwd) or "", "")
    match = re.match(_HTTPS_HOST, url)
    return match[1].lower() if match else None


def _is_logged_in(cwd: Path, host: str) -> bool:
    """`gh auth status` would go online. This does not, and the token never reaches Detour."""
    hidden = () if os.environ.get("GH_HOST") == host else _ANY_HOST_TOKENS
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    argv = ["sh", "-c", 'exec "$@" >/dev/null', "sh", "gh", "auth", "token", "--hostname", host]
    return run_tool(argv, cwd, env=env, timeout=_GH_DEADLINE).ok
