"""Remotes: which one a branch uses, and talking to one without ever hanging on a read."""

from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.git.calls import current_branch, git, resolve
from detour.host.programs import Completed
from detour.text import say

DEADLINE = 15.0  # seconds for one fetch or ls-remote
FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
_CONNECTION_ERRORS = (
    "could not resolve host",
    "could not resolve proxy",
    "unable to look up",
    "failed to connect",
    "couldn't connect",
    "unable to connect",
    "ssh: connect to host",
    "connection refused",
    "connection reset",
    "network is unreachable",
    "no route to host",
)
# What git adds after the real reason, whatever that was.
_FILLER = (
    "hint:",
    "fatal: Could not read from remote repository",
    "Please make sure you have the correct access rights",
    "and the repository exists",
)


class RemoteError(DetourError):
    """The remote could not be used, for a reason that git gave."""

    error_type = "REMOTE_FAILED"


class RemoteTimeoutError(RemoteError):
    """The remote did not answer before the deadline."""

    error_type = "REMOTE_TIMEOUT"


class RemoteUnreachableError(RemoteError):
    """No connection to the remote could be made."""

    error_type = "REMOTE_UNREACHABLE"


class RemoteBranch(NamedTuple):
    remote: str  # a configured name; "." for a branch of this repository
    name: str

    def __str__(self) -> str:
        return self.name if self.remote == "." else f"{self.remote}/{self.name}"

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.name}"

    @property
    def tracking_ref(self) -> str:
        return self.ref if self.remote == "." else f"refs/remotes/{self}"


def setting(cwd: Path, key: str) -> str | None:
    return git(cwd, "config", "--get", key).text or None


def remote_urls(cwd: Path) -> dict[str, str]:
    """Each remote's name, with the address that a push goes to."""
    rows = (line.partition("\t") for line in git(cwd, "remote", "--verbose").text.splitlines())
    return {name: url.removesuffix(" (push)") for name, _, url in rows if url.endswith(" (push)")}


def has_source(cwd: Path, branch: str) -> bool:
    """Whether the branch is set to pull from anything, be that an upstream or not."""
    return all(setting(cwd, f"branch.{branch}.{key}") for key in ("remote", "merge"))


def tracked_branch(cwd: Path) -> tuple[str, RemoteBranch]:
    """The current branch and its upstream."""
    if (branch := current_branch(cwd)) is None:
        raise DetourError(say("sync.no_branch", path=cwd), "NO_BRANCH")
    if (upstream := upstream_of(cwd, branch)) is None:
        raise DetourError(say("sync.no_upstream", branch=branch), "NO_UPSTREAM")
    return branch, upstream


def upstream_of(cwd: Path, branch: str) -> RemoteBranch | None:
    """As for git, a bare address or a ref such as `refs/pull/1/head` is no upstream."""
    remote, ref = (setting(cwd, f"branch.{branch}.{key}") for key in ("remote", "merge"))
    name = (ref or "").removeprefix("refs/heads/")
    if not remote or not name or name.startswith("refs/"):
        return None
    is_named = remote == "." or setting(cwd, f"remote.{remote}.url")
    return RemoteBranch(remote, name) if is_named else None


def fetch_remote(cwd: Path) -> str | None:
    """The remote of a bare `git fetch`."""
    if chosen := setting(cwd, f"branch.{current_branch(cwd)}.remote"):
        return chosen
    names = list(remote_urls(cwd))
    return names[0] if len(names) == 1 else "origin" if "origin" in names else None


def push_remote(cwd: Path) -> str | None:
    """The remote of a bare `git push`."""
    own = setting(cwd, f"branch.{current_branch(cwd)}.pushRemote")
    return own or setting(cwd, "remote.pushDefault") or fetch_remote(cwd)


def pushes_where_it_fetches(cwd: Path, remote: str) -> bool:
    """A push address may differ in protocol or host, but then names the same OWNER/NAME."""
    fetched, pushed = (
        git(cwd, "remote", "get-url", *options, "--", remote).text.splitlines()
        for options in ((), ("--push", "--all"))
    )
    return not fetched or _owner_and_name(fetched[0]) in map(_owner_and_name, pushed)


def _owner_and_name(url: str) -> list[str]:
    return url.lower().rstrip("/").removesuffix(".git").replace(":", "/").split("/")[-2:]


def fetch(cwd: Path, branch: RemoteBranch) -> str | None:
    """Update one remote-tracking branch. Returns its tip, or None if the remote lacks it."""
    if branch.remote != ".":
        refspec = f"+{branch.ref}:{branch.tracking_ref}"
        done = git(cwd, *FETCH, "--", branch.remote, refspec, timeout=DEADLINE)
        if not done.ok and "couldn't find remote ref" in done.output:
            return None
        _require_success(done, branch.remote)
    return resolve(cwd, branch.tracking_ref)


def list_branches(cwd: Path, remote: str) -> set[str]:
    done = git(cwd, "ls-remote", "--heads", "--", remote, timeout=DEADLINE)
    _require_success(done, remote)
    return {line.partition("\trefs/heads/")[2] for line in done.text.splitlines()}


def push(cwd: Path, commit: str, branch: RemoteBranch) -> bool:
    """Returns False if someone else pushed first. It has no deadline: a push may be large."""
    done = git(cwd, "push", "--porcelain", "--", branch.remote, f"{commit}:{branch.ref}")
    overtaken = ("[rejected]", "cannot lock ref", "failed to update ref", "incorrect old value")
    if not done.ok and any(words in done.output for words in overtaken):
        return False
    if not done.ok and "failed to push some refs" in done.output:  # a hook, or a protected branch
        raise RemoteError(say("sync.push_refused", target=str(branch), output=_reason(done)))
    _require_success(done, branch.remote)
    return True


def _require_success(done: Completed, remote: str) -> None:
    if done.ok:
        return
    remote = redact(remote)
    if done.timed_out:
        raise RemoteTimeoutError(say("sync.timeout", remote=remote, seconds=f"{DEADLINE:g}"))
    output = _reason(done)
    if any(words in output.lower() for words in _CONNECTION_ERRORS):
        raise RemoteUnreachableError(say("sync.unreachable", remote=remote, output=output))
    raise RemoteError(say("sync.remote_failed", remote=remote, output=output))


def _reason(done: Completed) -> str:
    lines = map(str.strip, redact(done.stderr.decode(errors="replace")).splitlines())
    return " ".join(line for line in lines if line and not line.startswith(_FILLER))[-600:]
