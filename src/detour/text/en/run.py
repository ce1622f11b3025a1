from detour.text import Catalog

MESSAGES: Catalog = {
    "applying": "{detour}: {summary}",
    "attempts_used": (
        "it has used its {count} attempt for this step.",
        "it has used its {count} attempts for this step.",
    ),
    "broke_test": "{test} passes without the fix, and fails with it.",
    "caused": "it caused a new failure: {finding}",
    "changed": "Changed: {files} (`detour undo` puts it back).",
    "command_or_flow": "Give a command or a flow, not both.",
    "destructive": "This fix rewrites or removes something.",
    "detour_broke": "this detour broke ({error}) and changed nothing. Please report it.",
    "failed": "The command failed with exit code {code}.",
    "force_push": "its fix holds a force-push, which Detour never makes.",
    "history_already_failing": "Already failed at this commit, with nothing uncommitted: {tests}.",
    "history_flaky": (
        "Passed earlier on the very same files, so flaky or failing for an outside reason: {tests}."
    ),
    "history_new": "New, not failing before the latest changes: {tests}.",
    "idle": "Ended after {seconds} s without output. {waiting}",
    "log": "Log: {path}",
    "manual": "its fix is for a person to apply: {fix}",
    "marked_no_repeat": (
        "This step is marked as never to be repeated unasked. It may already have done part of "
        "its work."
    ),
    "needs_dashes": "Put `--` before a command: `detour run -- {words}`.",
    "next": "Next: {step}",
    "next_apply": "run again without --dry-run.",
    "next_fix": "run again with {flags}, or `detour fix {notice} {flags}`.",
    "next_fix_only": "`detour fix {notice} {flags}`.",
    "next_fix_then": "`detour fix {notice} {flags}`, then `{command}`.",
    "next_flags": "run again with {flags}.",
    "next_port": "port {port} is held by {holder}. Stop that, or use another port.",
    "next_rerun": "Detour did not repeat the command. Run it again: {command}",
    "next_resume": "`detour resume {flags}`.",
    "next_retry": "`detour run {flags} -- {command}`.",
    "next_shell": "for a shell line, use `detour run -- sh -c 'LINE'`.",
    "next_tests": "run just the failing tests: {command}",
    "next_timeout": "give it what it waits for, or a longer limit.",
    "no_better": "the step failed in the same way.",
    "no_command": "There is no command after `--`. Try `detour run -- pytest`.",
    "not_in_commit": (
        "The fix is not staged. Run `{command}` (with --patch to keep other changes out), then "
        "git again."
    ),
    "not_in_push": (
        "The fix to {files} is not committed, so the push would send the unfixed code. Commit it, "
        "then push."
    ),
    "not_run": "Nothing was repaired.",
    "not_verified": "the step was cut off before it could show that the fix works.",
    "output_lost": (
        "The output could not be written ({error}), so it is incomplete. Fix that and run the "
        "command again."
    ),
    "proposes": "{detour} wants to {summary}",
    "repair_fails": "A step needed a fix, so --fail-on-fix exits 1. `detour log` shows it.",
    "repaired": "Repaired.{details}",
    "repaired_by_another": (
        "Another run repaired this worktree meanwhile, so --fail-on-fix exits 1. `detour log` "
        "shows the fix."
    ),
    "repaired_undo": "Repaired. `detour undo` puts it back.{details}",
    "repeat": "run `{command}` again",
    "rewrites_unknown": "--fail-on-fix cannot tell whether the step rewrites files: {error}",
    "run_it_yourself": "Run it yourself: {command}",
    "step_not_run": "The step was not run.",
    "step_rewrote": (
        "Step `{step}` rewrote {files}, so --fail-on-fix exits 1. Commit the changes, or use a "
        "command that only checks."
    ),
    "still_there": "the failure remained: {finding}",
    "timed_out": "Ended at the time limit of {seconds} s. {waiting}",
    "unknown": "No known fix for this failure (exit code {code}).",
    "unknown_allow": "`--allow {name}` names no kind or detour; the nearest is `{nearest}`.",
    "unknown_options": "Detour does not know {options}; `detour run --help` lists its options.",
    "unknown_output": "No known fix for this failure.",
    "waiting": (
        "Waiting for another run that is repairing this worktree, or asking to; `detour status` "
        "shows which."
    ),
    "waits_as_server": "`{command}` was serving on port {port}, and may never end by itself.",
    "waits_busy": "`{command}` was still computing.",
    "waits_for_answer": 'It seemed to wait for an answer to the prompt "{prompt}".',
    "waits_for_input": "`{command}` seemed to wait for input on stdin.",
    "waits_for_network": "`{command}` seemed to wait for the network ({address}).",
    "waits_for_program": "It seemed to wait for a person in `{program}`.",
    "waits_in": "It was waiting in `{command}`.",
    "would_repeat": "it would only repeat a fix that has failed.",
    "not_a_check": "Only checks and git commands are repeated without --yes, and this may do more.",
    "input_used": "The command has used up its piped input.",
    "output_written": (
        "The command may do more than check, and its pipe or file would get its output twice."
    ),
    "next_flags_command": "run again with {flags}: `{command}`.",
}
