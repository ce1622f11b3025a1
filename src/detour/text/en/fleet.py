from detour.text import Catalog

MESSAGES: Catalog = {
    "approve": (
        "Read the fix in {file}\nTo apply it, run the same command with --approve {id}",
        "Read the fixes for {count} repositories in {file}\n"
        "To apply them, run the same command with --approve {id}",
    ),
    "bad_line": "Line {line} of {file} is not a path or a URL. Give plain text, one on each line.",
    "branch_exists": "The branch {branch} exists already. Choose another --push-branch.",
    "broke": "Detour failed unexpectedly in this repository: {error}",
    "busy": "Another `detour fleet run` is working on {file}. Wait for it, or stop it.",
    "cause": "Cause or fix",
    "commit": "Repair the {flow} flow\n\nApplied by Detour: {detours}",
    "empty_list": "{file} lists no repositories. Put one path or git URL on each line.",
    "exited": "This repository's process exited with status {code} before it had a result.",
    "git_failed": "git {command} failed: {output}",
    "interrupted": "Stopped with {left} of {total} left. The same command goes on from here.",
    "killed": "This repository's process was killed by signal {signal}.",
    "long_list": "{file} has more than {most} repositories or {size} MiB. Split it.",
    "more": "and {more} more",
    "needs_extra": (
        "Temporal needs the `fleet` extra. Install Detour again with it. With pipx, run "
        "`pipx install --force '.[mcp,ui,fleet]'` in a clone of Detour."
    ),
    "no_commit": "The patch could not be committed on top of HEAD: {output}",
    "no_such_approval": (
        "Nothing waits for the approval {name}, so nothing ran. An approval serves once, for "
        "the commits and fixes shown: use one from the latest table."
    ),
    "not_pushed": "Not pushed. {reason}",
    "nothing_to_approve": (
        "--approve needs the list, detour.toml and options of the last run. Run the command "
        "without it to get a new table."
    ),
    "progress": "[{ended}/{total}] {repo}: {status}",
    "pushed": "Pushed as {branch}.",
    "repositories": "Repositories",
    "results": "Patches, logs and report.json: {folder}",
    "resuming": "Resuming, with {done} of {total} done. --fresh starts over.",
    "secret_url": (
        "The URL holds a password or token, which Temporal would store. Take it out, and give "
        "the workers a git credential helper."
    ),
    "served": "{repo}: {status}",
    "serving": "Taking repositories from the task queue {queue}, {jobs} at a time.",
    "silent": "git {command} was silent for {seconds} s. Check the remote, or raise --git-silence.",
    "starting_over": "Starting over: the unfinished run had another detour.toml or other options.",
    "status": "Status",
    "stopped_early": (
        "Stopped past --max-failure-rate, with {left} not run. The same command goes on with them."
    ),
    "submitted": "Started the workflow {id}. It needs `detour fleet worker` on queue {queue}.",
    "temporal_failed": (
        "Temporal could not be used: {error}. Check the address, the server, and the TEMPORAL_* "
        "settings for TLS, the API key and the namespace. Then run the same command again."
    ),
    "too_large_for_temporal": (
        "The list and detour.toml are too large for one Temporal workflow. Split the list, "
        "shorten detour.toml or lower -j."
    ),
    "unpublished": "HEAD is on no remote, and a branch would publish it. Push it first.",
    "unreadable": "Cannot read the list {file}: {error}.",
    "wants_branch": "`{value}` is not a valid name for a branch.",
    "wants_jobs": "-j takes a whole number from 1 to {most}, not `{value}`.",
    "wants_rate": "--max-failure-rate takes a share such as 0.2 or 20%, not `{value}`.",
    "wants_temporal": "{option} needs --temporal ADDRESS. Leave out both to run here.",
    "workers_lost": "No worker finished it in {attempts} attempts ({error}). See their logs.",
    "workflow_ended": "The workflow {id} was ended early. The same command goes on from here.",
}
