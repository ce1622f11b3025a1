"""Where a file that is gone has been moved, committed or not."""

from collections.abc import Sequence
from pathlib import Path

from detour.git.calls import git

_PATIENCE = 2.0  # seconds for one question to git
_MOST_UNTRACKED = 200


def moved_to(root: Path, names: Sequence[str]) -> tuple[str, str] | None:
    """The old and the new name of one of these files, from the top of the worktree."""

    def ask(*args: str) -> list[str]:
        done = git(root, "--literal-pathspecs", *args, timeout=_PATIENCE)
        return list(filter(None, done.text.replace("\n", "\0").split("\0"))) if done.ok else []

    renames = ("diff", "-z", "-M", "--diff-filter=R", "--name-status")
    if committed := ask("ls-tree", "-z", "HEAD", "--", *names):
        rows = ask(*renames, "HEAD", "--")
        # After a plain `mv`, git sees a deleted file and an unrelated new one.
        suffix = Path(old := committed[0].partition("\t")[2]).suffix
        new = [
            each for each in ask("ls-files", "-zo", "--exclude-standard") if each.endswith(suffix)
        ]
        new = new[:_MOST_UNTRACKED]
        for name, blob in zip(new, ask("hash-object", "--", *new), strict=False):
            rows += ["R", old, name] * (blob == committed[0].split()[2])
    else:
        last = ask("rev-list", "-1", "--no-merges", "HEAD", "--", *names)
        rows = ask(*renames, f"{last[0]}^", last[0], "--") if last else []
    moves = zip(rows[1::3], rows[2::3], strict=False)
    found = [(old, new) for old, new in moves if old in names and (root / new).is_file()]
    return found[0] if len(found) == 1 and not (root / found[0][0]).exists() else None
