"""Find the repairs to one repository, and make a commit of their patch."""

from pathlib import Path

from detour.core.errors import DetourError
from detour.fleet.transfer import complaint
from detour.git.calls import git
from detour.store.checkpoint import Checkpoint
from detour.store.history import stored_runs
from detour.store.state import find_root
from detour.text import say

_NAMELESS = ("-c", "user.name=Detour", "-c", "user.email=detour@localhost")


def repairs_of(session: str, root: str) -> list[Checkpoint]:
    """Oldest first, with those made before a kill or an approval that are still in effect."""
    runs = [r for r in stored_runs(root, "fixed") if r.last("run-start").session == session]
    runs.sort(key=lambda run: run.fixed_at)
    return [c for run in runs for c in Checkpoint.of_run(run.folder, Path(root)) if c.is_in_effect]


def commit_patch(cwd: Path, base: str, patch: str, message: str, when: int, scratch: Path) -> str:
    """A commit that no ref, index or file of the repository shows.

    Its date is the fleet's start, so a worker that redoes a lost one's job makes the same commit.
    """
    root, date = Path(find_root(cwd)), f"@{when} +0000"
    env = {
        "GIT_INDEX_FILE": f"{scratch}/index",
        "GIT_AUTHOR_DATE": date,
        "GIT_COMMITTER_DATE": date,
    }

    def run(*args: str, stdin: bytes = b"") -> bytes:
        if not (done := git(root, *args, stdin=stdin, env=env)).ok:
            raise DetourError(say("fleet.no_commit", output=complaint(done.output)))
        return done.stdout

    run("read-tree", base)
    run("apply", "--cached", "--whitespace=nowarn", stdin=patch.encode(errors="surrogateescape"))
    added = run("diff-index", "-z", "--cached", "--name-only", "--diff-filter=A", base, "--")
    ignored = git(root, "check-ignore", "-z", "--no-index", "--stdin", stdin=added).stdout
    run("update-index", "--force-remove", "-z", "--stdin", stdin=ignored)
    tree = run("write-tree").decode().strip()
    identity = () if git(root, "var", "GIT_COMMITTER_IDENT").ok else _NAMELESS
    return run(*identity, "commit-tree", "-p", base, "-m", message, tree).decode().strip()
