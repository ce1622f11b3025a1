from detour.text import Catalog

MESSAGES: Catalog = {
    "cannot_roll_back": (
        "The half-applied {detour} could not be rolled back: {why} Put that right, then resume."
    ),
    "config_changed": (
        "use {file}, which has changed since the run began (finished steps stay skipped)"
    ),
    "config_gone": "{file} is gone, so the flow cannot go on. Restore it, or start a new run.",
    "finished": (
        "Run {run} has ended, so there is nothing to resume. Start a new one with `detour run`."
    ),
    "going_to": "Going to {what}.",
    "needs_consent": "Resuming has to {what}. To agree, run `detour resume {flag}`.",
    "not_a_command": (
        "Run {run} was not a command or a flow, so Detour cannot restart it. Start it yourself; "
        "`detour doctor --fix` rolls back anything half done."
    ),
    "not_stored": (
        "The command of run {run} held a secret or read piped input, neither of which is stored. "
        "Run it again yourself."
    ),
    "nothing": "There is nothing to resume here. `detour log` lists the recent runs.",
    "rebase_taken_back": "Took the half-done rebase back to its start.",
    "restarting": "Restarting `{command}`.",
    "rolled_back": "Rolled back the half-applied {detour}.",
    "superseded": "go on with an old run, although the same flow has passed since",
    "survivors": "end processes that the interrupted step left running: {processes}",
}
