"""The loop breaker: the same failure from the same command, again and again, on the same files."""

from detour.agents.advice import quotable
from detour.agents.events import Ran
from detour.agents.reading import workplace
from detour.agents.streaks import Streak, Streaks
from detour.agents.tree import glance, look_at
from detour.core.model import Diagnosis, Failure
from detour.core.shell import Command, commands
from detour.diagnose.digest import fingerprint
from detour.store.journal import now
from detour.store.state import find_root, names_in, state_folders
from detour.text import Message, say

LIMIT = 3
_RECENT_RUNS = 10
# Commands that wait for something outside the worktree, as the words that they start with.
_POLLING = (
    *("sleep", "wait", "watch", "curl", "wget", "http", "nc", "ping", "dig", "pg_isready"),
    *("gh run", "gh pr checks", "gh pr view", "gh pr status", "gh api", "glab ci", "aws"),
    *("kubectl get", "kubectl wait", "kubectl rollout status", "kubectl logs", "kubectl describe"),
    *("docker ps", "docker inspect", "docker info", "docker logs", "docker compose ps"),
    *("docker compose logs", "systemctl is-active", "systemctl status", "redis-cli ping"),
    *("mysqladmin ping", "git ls-remote", "npm view"),
)


def count(
    event: Ran, root: str, failure: Failure, diagnosis: Diagnosis, *, restart: bool
) -> list[Message]:
    """Count a failure, and say so if it makes a loop. With `restart`, it then counts afresh."""
    if not event.command or any(map(_polls, commands(event.command))):
        return []
    streaks, subject = Streaks(root, event.session), (event.directory, event.command)
    streak = Streak(f"{event.exit_code} {fingerprint(failure, diagnosis)}", now())
    earlier, folders = streaks.read(*subject), (find_root(workplace(event)), event.directory)
    streak.listing = glance(*folders)
    if earlier and earlier.fingerprint == streak.fingerprint:
        tree = look_at(*folders)
        if tree and tree.is_unchanged(earlier.written_ns, earlier.listing):
            streak.length, streak.began = earlier.length + 1, earlier.began
        streak.listing = tree.listing if tree else ""
    streaks.write(streak, *subject)
    if streak.length < LIMIT:
        return []
    if restart:
        streaks.end(*subject)
    tried = [say("agents.tried_repeating", count=streak.length - 1), *_fixes(root, streak.began)]
    return [
        say("agents.loop", command=quotable(event.command), count=streak.length),
        say("agents.tried", tried=tried),
    ]


def _polls(command: Command) -> bool:
    line = " ".join([command.program, *command.argv[1:3], ""])
    return command.words[0] == "until" or any(line.startswith(f"{each} ") for each in _POLLING)


def _fixes(root: str, since: str) -> list[str]:
    """The detours that were tried during the streak, and what became of each."""
    if not any(names_in(f"{state}/runs") for state in state_folders(root)):
        return []
    from detour.store.history import stored_runs

    runs = stored_runs(root)[-_RECENT_RUNS:]
    events = (event for run in runs for event in run.all("detour-end", "detour-skipped"))
    tried = (f"{e.detour_id} ({e.outcome})" for e in events if e.time >= since)
    return list(dict.fromkeys(map(quotable, tried)))
