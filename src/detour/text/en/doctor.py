from detour.text import Catalog

MESSAGES: Catalog = {
    "broken_plugin": "The plug-in {name} does not load ({error}). Upgrade or uninstall it.",
    "damaged_journal": (
        "The journal of run {run} has {count} damaged line.",
        "The journal of run {run} has {count} damaged lines.",
    ),
    "git_lock": (
        "{lock} has no owner. Stop all git and editor processes, then `detour doctor --fix "
        "--allow lock-removal`."
    ),
    "half_applied": "Run {run} died while applying {detours}.",
    "healthy": "No problems found.",
    "hook_fired": "The {agent} hook in {settings} last saw a failure at {time}.",
    "hook_unfired": "The {agent} hook in {settings} has seen no failure here yet.",
    "issue": "{code}: {message}",
    "lock_out_of_sight": (
        "{lock} may be in use: some processes cannot be seen from here, as in a sandbox or "
        "container. Run `detour doctor` outside it. Or, once you know that no git or editor is at"
        " work in this repository, inside or outside, run `{command}`."
    ),
    "mended": "Fixed {code} ({run}).",
    "next_fix": "`detour doctor --fix` fixes what is safe to fix.",
    "owner_out_of_sight": (
        "Detour is in a sandbox or container, and cannot see the processes outside it"
    ),
    "stale_crash_lock": (
        "Run {run_id} (PID {pid}, started {started_at}) died in {unit_type} {unit_id}. `detour "
        "status` says how to go on."
    ),
    "survivors": "Run {run} is dead, but its processes are not: {processes}.",
}
