"""Clone a repository, and push a patch to it as a new branch. Neither waits on a silent remote."""

import shlex
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.model import Step
from detour.core.redaction import redact
from detour.fleet.sources import short_name, split_secret
from detour.git.calls import is_pushed
from detour.git.remote import RemoteError, RemoteTimeoutError, push_remote
from detour.host.files import write_atomically
from detour.host.output import Log
from detour.host.process import Streams, execute
from detour.text import say

_UNATTENDED = {"LANGUAGE": "en", "GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": ""}
_PROGRESS = (
    "Cloning into",
    "Enumerating",
    "remote: Enumerating",
    "Total",
    "remote: Total",
    "Delta",
)
_MAX_ERROR = 600


class Transfer:
    def __init__(self, source: str, scratch: Path, silence: float) -> None:
        self.address, self._login = split_secret(source)
        self._scratch, self._silence = scratch, silence

    def clone(self) -> Path:
        folder = self._scratch / "checkout" / short_name(self.address)
        # Git copies a local repository without a word, which would pass for silence.
        options = ("--progress", "--no-local", "--origin=origin")
        self._talk(self._scratch, "clone", *options, "--", self.address, str(folder))
        return folder

    def push_new_branch(self, cwd: Path, commit: str, branch: str) -> None:
        """An existing branch is left alone; it will do if it is this very commit."""
        remote, ref = push_remote(cwd), f"refs/heads/{branch}"
        if remote is None or not is_pushed(cwd, f"{commit}^"):
            raise DetourError(say("fleet.unpublished"))
        rows = self._talk(cwd, "ls-remote", "--", remote, ref).splitlines()
        tips = [row.partition("\t")[0] for row in rows if row.endswith(f"\t{ref}")]
        if not tips:
            self._talk(
                cwd, "push", "--progress", "--no-follow-tags", "--", remote, f"{commit}:{ref}"
            )
        elif tips != [commit]:
            raise DetourError(say("fleet.branch_exists", branch=branch))

    def _talk(self, cwd: Path, *args: str) -> str:
        """A password goes by a private file that lasts for this one command, not by argument."""
        store, settings = self._scratch / "credentials", []
        if self._login:
            write_atomically(store, self._login.encode(), 0o600)
            helper = f"store --file={shlex.quote(str(store))}"
            settings = ["-c", "credential.helper=", "-c", f"credential.helper={helper}"]
        argv = ("git", *settings, *args)
        step = Step(args[0], argv, cwd=str(cwd), env=_UNATTENDED, idle_timeout=self._silence)
        try:
            done = execute(step, Streams(shown=False, stdin=False), Log(None), lambda _pid: None)
        finally:
            store.unlink(missing_ok=True)
        if done.stopped_by:
            raise KeyboardInterrupt
        if done.expired:
            seconds = f"{self._silence:g}"
            raise RemoteTimeoutError(say("fleet.silent", command=args[0], seconds=seconds))
        output = done.output.decode(errors="replace")
        if not done.passed:
            raise RemoteError(say("fleet.git_failed", command=args[0], output=complaint(output)))
        return output


def complaint(output: str) -> str:
    """What git said, without its progress."""
    lines = (line.strip() for line in redact(output).splitlines())
    said = (line for line in lines if line and "% (" not in line and not line.startswith(_PROGRESS))
    return " ".join(said)[-_MAX_ERROR:]
