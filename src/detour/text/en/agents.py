"""Hooks and their installer. What an agent reads states facts: an order looks like an injection."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "unlock": "The user can then run `{command}` at a terminal, which asks first.",
    "hidden": (
        "The check did not pass: a pipe or a later command hid its exit status, and the part of "
        "the output that shows it was cut off."
    ),
    "flag_is_consent": "`{flags}` stands for the user's consent to that change.",
    "loop": (
        "`{command}` has failed in the same way {count} times in a row, and no file has changed "
        "in between."
    ),
    "tried": (
        "Tried so far: {tried}. Another repeat will not help; it takes a different change, or "
        "the user."
    ),
    "tried_repeating": "{count} unchanged repeats",
    "stopped": "Detour stopped the agent. {loop}",
    "write_whole": (
        "Two edits in a row have failed on {files}. What works now is to read the file again and "
        "write the whole file, in place of a third edit."
    ),
    "locked": (
        "Another git may still be at work, so the same command can succeed in a moment. If it "
        "stays locked, only the user can tell that the lock is stale; `detour doctor` shows it."
    ),
    "escalate": (
        "The sandbox denied this; it also keeps `.git` read-only. The same command with "
        '`sandbox_permissions: "require_escalated"` asks for approval to run outside it.'
    ),
    "changed": "Detour's fix changed {files}{more}. `{command}` puts it back.",
    "changed_more": " and {count} more",
    "failed_unseen": "The check did not pass: a pipe or a later command hid its exit status.",
    "output_kept": (
        "Lines of the failure were cut off. `{command}` prints the whole output without running "
        "anything; `--failures` or `--search TEXT` prints a part."
    ),
    "write_whole_next": (
        "The edit before this one on {files} did not apply. If this one fails too, what works is "
        "to read the file again and write the whole file, in place of a third edit."
    ),
    "no_file_tools": (
        "The MCP server gets --no-file-tools: {file} limits the agent's use of files, and the "
        "server's file tools would not obey that."
    ),
    "file_tools_on": (
        "{file} limits the agent's use of files, which the MCP server's file tools do not obey. "
        "Run `{command}` here to turn them off."
    ),
    "serverless": (
        "With `{key}` in {file}, {agent} runs no hooks, and does not start if it has an MCP "
        "server, so it gets none. --repair works there."
    ),
    "server_refused": "{why} Run `{command}` to remove Detour's server.",
    "new_terminal": "Repairs work when `{agent}` is started from a terminal opened after this.",
    "repair_for_user": (
        "--repair for {agent} needs a line in your shell's start-up file, so it cannot be for one "
        "project. Install without --project."
    ),
    "setting_taken": "{file} sets `{key}` itself, and --repair needs it. Remove it there first.",
    "bash_env_taken": (
        "Your BASH_ENV is {file}, and --repair would replace it for {agent}. Instead, add the "
        "output of `detour shell bash` to that file."
    ),
    "unknown_shell": (
        "--repair for {agent} needs bash, zsh or fish as your SHELL. In another, start it with "
        "BASH_ENV set to a file that holds the output of `detour shell bash`."
    ),
    "not_in_effect": "{agent}'s commands are not repaired. {why} `{command}` sets it up again.",
    "route_missing": "{file} lacks Detour's entry, or has an old one.",
    "launcher_hidden": "In a new {shell}, `{program}` is not Detour's function that starts it.",
    "not_our_plugin": "it is not Detour's plug-in",
    "your_shell": "your shell",
    "shell_not_installed": "No start-up file of {agent} loads Detour.",
    "shell_flags": "`shell` takes no {flag}, which is for a coding agent.",
    "interrupted": "Run {run} was interrupted in `{unit}` (started {started_at}).{half}{next}",
    "half_applied": " A fix is half applied; `detour undo` rolls it back.",
    "resume": " `detour resume {run}` goes on with it.",
    "see_status": (
        "{count} run was interrupted here; `detour status` has the cause and the log.",
        "{count} runs were interrupted here; `detour status` has the causes and the logs.",
    ),
    "installed": "Detour is set up for {agent}.",
    "up_to_date": "Detour is already set up for {agent}; nothing changed.",
    "uninstalled": "Detour is removed from {agent}.",
    "not_installed": (
        "These settings of {agent} hold nothing of Detour's. `--project` chooses between the "
        "user's and the project's."
    ),
    "next_session": "It takes effect in the next session.",
    "trust_hook": "{agent} skips a new hook until you trust it: start {agent} and open `/hooks`.",
    "trust_folder": "It takes effect in the next session, in folders that {agent} trusts.",
    "needs_yes": "Nothing was written. To make these changes, run it again with --yes.",
    "declined": "Nothing was written.",
    "project_paths": "The entries hold this machine's paths, so each clone needs its own install.",
    "no_server": (
        "The MCP server is not registered: it needs the `mcp` extra. Install Detour again with "
        "it, then repeat this command. With pipx, run `pipx install --force '.[mcp,ui]'` in a "
        "clone of Detour."
    ),
    "server_taken": "{file} has another MCP server named `detour`, which was left as it is.",
    "cannot_stop": "A hook cannot stop {agent} after a command. Install without --stop-loops.",
    "no_program": "The program `{program}` is missing. Install Detour again.",
    "linked_outside": "{file} leads out of the project, so it was left alone. Remove the link.",
    "changed_meanwhile": "{file} changed meanwhile, so nothing was written. Run it again.",
    "unreadable": "{file} cannot be used, and was left alone: {problem}. Correct it first.",
    "not_a_file": "it is not a file of at most {limit} MiB",
    "odd_layout": "Detour's entry cannot be changed safely in this layout",
    "not_utf8": "it is not UTF-8",
    "not_json": "JSON has no `{word}`",
    "not_an_object": "it does not hold a JSON object",
    "key_twice": "the key `{key}` appears twice",
    "wrong_shape": "`{key}` has the wrong type",
    "gone": "{program} can no longer be started. Run `{command}`.",
    "outdated": "Detour's hooks in {file} are incomplete or out of date. Run `{command}`.",
    "disabled": "{file} turns hooks off, so Detour's never run. Turn them on there.",
    "unregistered": "{file} does not list Detour's MCP server. Run `{command}`.",
    "twice": (
        "The hook is in both the user's and the project's settings, so each failure counts "
        "twice. Run `detour uninstall {agent} --project`."
    ),
    "for_the_user": "This is the user's to decide: {remedy}",
    "went_on": (
        "A command failed, but its exit status was hidden, so the line went on to `{command}`."
    ),
    "no_commit": "No commit was made: a hook stopped it, and the pipe hid git's exit status.",
}
