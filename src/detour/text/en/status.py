from detour.text import Catalog

MESSAGES: Catalog = {
    "dismissed": (
        "Dismissed {count} item.",
        "Dismissed {count} items.",
    ),
    "no_commands": "No command has run under Detour here, so no output is kept.",
    "no_output": (
        "That run started no command, so it has no output. `detour log` lists the others."
    ),
    "no_runs": "Nothing has run here yet. Try `detour run -- COMMAND`.",
    "no_such_item": (
        "No single notice or interrupted run fits `{name}`. `detour status` lists them."
    ),
    "notice": (
        "Notice {id} ({kind}): {command}\n  {explanation}\n  Next: {step}",
        "Notice {id} ({kind}, {count} times): {command}\n  {explanation}\n  Next: {step}",
    ),
    "output_cut": "The output was too long to keep whole; `[...]` marks the gap.",
    "output_empty": "`{command}` (run {run}) printed nothing.",
    "output_lacks": "There is none in the output of `{command}` (run {run}).",
    "quiet": "Nothing is running, nothing was interrupted, and there are no notices.",
    "running": "Run {run_id} is in {unit_type} {unit_id} (PID {pid}, started {started_at}).",
    "see_log": "`detour log {run}` has the rest.",
    "elsewhere": "(in {folder}) {step}",
}
