from detour.text import Catalog

MESSAGES: Catalog = {
    "install_first": "The conflicts are resolved and staged, but a hook lacks a package or program."
    " Install it, then run `git {operation} --continue`.",
    "try_again": "If the resolution is not to blame, mend that and run your command again.",
    "driver_drops": (
        "Going on with the rebase has the merge driver of {files} drop one side's change. Run "
        "`git rebase --abort` and merge instead, or finish it yourself and check that file."
    ),
    "resolve": "resolve and stage {files}",
    "resolve_and_continue": "resolve {files}, and continue the {operation}",
    "saved_meanwhile": (
        "The conflicts are resolved and staged, but {files} changed meanwhile, so Detour did not "
        "go on. `git status` shows what is left to do."
    ),
    "stacked": "{first}\n{rest}",
    "left": (
        "1 conflict needs a decision, so no file was changed.",
        "{count} conflicts need a decision, so no file was changed.",
    ),
    "left_between": (
        "1 conflict needs a decision, so no file was changed. Ours: {ours}. Theirs: {theirs}.",
        "{count} conflicts need a decision, so no file was changed. "
        "Ours: {ours}. Theirs: {theirs}.",
    ),
    "only_unstaged": "No conflict markers are left in {files}, so git may only need `git add`.",
    "hunk": "{path}:{line}\n  ours:   {ours}\n  theirs: {theirs}",
    "line": "`{text}`",
    "lines": ("`{text}` and 1 more line", "`{text}` and {count} more lines"),
    "removes": "removes {lines}",
    "rearranges": "changes only order or spacing",
    "more": "`git diff` shows {count} more.",
    "staged_before_next": (
        "The conflicts are resolved and committed, but {files} has been staged meanwhile. Unstage"
        " it, then run `git {operation} --continue`."
    ),
    "still_to_run": "Still to run: `{command}`.",
    "try_bolder": "Bolder rules can resolve this, given a check that must pass: "
    "`detour run --merge-check COMMAND`, or `[merge] check` in detour.toml.",
    "next": "When the files are right, `git add` them and run `git {operation} --continue`; "
    "or give up with `git {operation} --abort`.",
    "next_add": "When the files are right, `git add` them.",
    "deleted_by_them": "{path}: ours changed it, theirs deleted it.",
    "deleted_by_us": "{path}: ours deleted it, theirs changed it.",
    "renamed": "{path}: the sides disagree about its name or place.",
    "kinds_differ": "{path}: a link, a submodule or a file mode is in conflict.",
    "binary": "{path}: both sides changed this binary file.",
    "too_large": "{path}: it is larger than {limit} MB.",
    "too_many": "{count} files are in conflict; Detour resolves at most {limit} at once.",
    "begun": "{path}: it was edited after git stopped, so it is yours to finish.",
    "staged_markers": "{path}: it is staged with conflict markers in it.",
    "driver": "{path}: its merge driver ({driver}) left it in conflict.",
    "undo_holds_more": (
        "Commit {commit} holds more than Detour staged, perhaps someone's work, so nothing was "
        "undone. `git reflog` shows the earlier commits."
    ),
    "unsound": "{path}: the two sides' changes do not make a sound file together.",
    "no_tool": "{path}: regenerating it needs {tool} on PATH, and {manifest} beside it.",
    "elsewhere": "The conflict is in another repository. Run Detour from inside {path}.",
    "lock_failed": "`{command}` could not regenerate {name}, so the conflicts are as git left "
    "them.\n{output}",
    "check_failed": "The merge check `{command}` exited {code}, so the resolution was taken "
    "back.\n{output}",
    "continue_failed": "`git {operation} --continue` failed:\n{output}",
    "still_unmerged": "Files are still unmerged. `git status` lists them.",
    "moved_on": "The repository changed while Detour was looking. Run `detour fix` to look again.",
    "got_on": "Detour resolved the first conflicts and continued, then git stopped again.",
    "many_stops": "Detour stops after {limit} conflicts. Run `git {operation} --continue`.",
    "staged_besides": "The conflicts are resolved and staged. Other work is staged too ({files}), "
    "and would be committed with them. Unstage it or not, then run `git {operation} --continue`.",
    "needs_editor": "The conflicts are resolved and staged. A commit message needs your editor: "
    "run `git {operation} --continue`.",
    "rest_not_run": "The conflicts are resolved. Repeating the command would apply its changes "
    "twice, so run the part that comes after the conflict yourself.",
    "stash_kept": "The stash entry is kept. When you have all of it back, run `git stash drop`.",
    "undo_moved": "HEAD or the operation has moved on since the conflicts were resolved, so "
    "nothing was undone. `git reflog` shows the earlier commits.",
    "undo_pushed": "The result has been pushed, so nothing was undone. Use `git revert`.",
    "undo_worked_on": "Files were edited at the conflict where git is waiting, so nothing was "
    "undone. Finish that operation, or abort it with git.",
    "markers_resolved": "The {operation} is still open: `git {operation} --continue` finishes it.",
}
