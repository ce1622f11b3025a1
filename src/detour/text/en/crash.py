from detour.text import Catalog

MESSAGES: Catalog = {
    "aside": (
        "\n  Your uncommitted changes are still set aside by {detours}. Resuming brings them back,"
        " as does `detour undo`."
    ),
    "async_notify": "`notify` is called, not awaited. Give a plain function.",
    "dismiss": "start it again yourself; `detour status --dismiss {run}` clears this report.",
    "half": "\n  Half-applied fix: {detours}. Resuming rolls it back, as does `detour undo`.",
    "killed": "its process was killed, or its container stopped",
    "log": "\n  Log: {path}",
    "oom": "its process was killed, probably for want of memory",
    "output": "\n  Last output:{lines}",
    "reboot": "the machine restarted",
    "report": (
        "Run {run_id} was interrupted in {unit_type} {unit_id} (PID {pid}, started "
        "{started_at}).\n"
        "  Likely cause: {cause}.{output}{half}{where}\n"
        "  Next: {next}"
    ),
    "resume": "`detour resume {run}`",
    "signal": "killed by {signal}",
    "signal_oom": "killed by SIGKILL, probably for want of memory",
    "unit_died": "{unit_type} {unit_id} crashed: {summary}. `detour log` has the record.",
}
