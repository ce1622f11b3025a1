"""What a diagnosis of a git failure needs to know and the output does not say."""

import os
import re
import shutil
from pathlib import Path

from detour.core.model import Diagnosis, Failure, Finding
from detour.diagnose import diagnose
from detour.git.calls import git, operation_in_progress
from detour.git.remote import push_remote, remote_urls
from detour.host.programs import run_tool

_GH_DEADLINE = 5.0
_HTTPS_HOST = r"https://(?:[^/@\s']{0,512}@)?(\w[\w.-]{0,253}(?::\d{1,5})?)/"
# gh offers these to any host at all, so they show no login to a particular one.
_ANY_HOST_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


def diagnose_in(cwd: Path, failure: Failure) -> tuple[Failure, Diagnosis]:
    """With what only the repository can tell."""
    if "git" not in failure.command and "fatal: " not in failure.output:
        return failure, diagnose(failure)
    failure = failure._replace(facts=gather(cwd, failure.output))
    diagnosis = diagnose(failure)
    is_vague = diagnosis.kind in ("unknown", "merge-conflict")
    return failure, (is_vague and _lock_behind(cwd, failure.output)) or diagnosis


def gather(cwd: Path, output: str) -> frozenset[str]:
    facts = {"detached-head"} if _is_detached(cwd) else set()
    if ("403" in output or "denied" in output) and shutil.which("gh"):
        facts.add("gh-available")
        if (host := _https_host(cwd, output)) and _is_logged_in(cwd, host):
            facts.add("gh-remote-eligible")
    return frozenset(facts)


def _lock_behind(cwd: Path, output: str) -> Diagnosis | None:
    """Git 2.39 does not name the lock that stopped a merge, and asks for the merge's commit."""
    from detour.diagnose.tools.git import NO_INDEX

    said = next((line for line in output.splitlines() if line.endswith(NO_INDEX)), None)
    folder = cwd / git(cwd, "rev-parse", "--git-dir").text if said else cwd
    if not said or not any((folder / name).exists() for name in ("index.lock", "MERGE_HEAD")):
        return None
    kind = "stale-index-lock"
    return Diagnosis(kind, (Finding(kind, "git", said),), {"type": "stale_index_lock"})


def _is_detached(cwd: Path) -> bool:
    """On no branch, and not merely for the length of a rebase or a bisection."""
    detached = git(cwd, "symbolic-ref", "--quiet", "HEAD").code == 1
    return detached and operation_in_progress(cwd) not in ("rebase", "bisect")


def _https_host(cwd: Path, output: str) -> str | None:
    """The host that refused: the one git names, or else the one a push goes to."""
    _, named, rest = output.rpartition("unable to access '")
    url = rest if named else remote_urls(cwd).get(push_remote(cwd) or "", "")
    match = re.match(_HTTPS_HOST, url)
    return match[1].lower() if match else None


def _is_logged_in(cwd: Path, host: str) -> bool:
    """`gh auth status` would go online. This does not, and the token never reaches Detour."""
    hidden = () if os.environ.get("GH_HOST") == host else _ANY_HOST_TOKENS
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    argv = ["sh", "-c", 'exec "$@" >/dev/null', "sh", "gh", "auth", "token", "--hostname", host]
    return run_tool(argv, cwd, env=env, timeout=_GH_DEADLINE).ok
