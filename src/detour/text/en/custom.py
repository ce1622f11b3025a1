from detour.text import Catalog

MESSAGES: Catalog = {
    "about": 'On "{signature}", runs `{fix}`.',
    "agent_task": (
        "`{command}` failed with exit code {code}. Fix the cause, without skipping or deleting "
        "tests."
    ),
    "ask_agent": "hand the failure to `{command}`",
    "branch_switched": (
        "The fix left another branch checked out, so its changes were left too. Switch back to "
        "{branch}, then `detour undo`."
    ),
    "bring_back": (
        "If any of the changes being rolled back were yours, `git apply {patch}` brings them back."
    ),
    "changes": "These changes were made to {files}:\n{diff}",
    "check_failed": "its check `{command}` failed. {output}",
    "commit_dropped": (
        "The branch was moved back from commit {commit}. If that holds work of yours, `git "
        "cherry-pick {commit}` brings it back."
    ),
    "edited_tests": "It edited the tests in {files}. Check that they still test what they did.",
    "matched": "The failure matches {detour}.",
    "not_undoable": (
        "These changed outside what was saved, and `detour undo` cannot put them back: {files}."
    ),
    "pushed": "The fix's commit {commit} has been pushed, so it was left. Use `git revert`.",
    "repository_moved": (
        "Something has been committed or staged since the fix, so it was left. `detour log` shows "
        "its changes."
    ),
    "run": "run `{command}`",
    "slow_regex": (
        "the `regex` of {detour} took more than {seconds} s on this output. Start it with `^` or "
        "with literal text."
    ),
    "too_much": (
        "there is more than {limit} MiB or {files} files to save first. Commit or ignore them, or "
        "narrow `changes`."
    ),
    "unfit_capture": (
        "the captured text {text} could be taken for an option, or is too long. Narrow the `regex`."
    ),
    "weakened_tests": (
        "it skips or deletes tests or their assertions in {files}, so a pass would prove nothing."
    ),
}
