from detour.text import Catalog

MESSAGES: Catalog = {
    "exists": "{file} exists already, and was left as it is. Edit it, or move it away first.",
    "rewrites": (
        "\n`{command}` rewrites files, so it is not a step. Add any of its checks that are missing."
    ),
    "written": "Wrote {file}. Run its steps with `detour run`.{steps}",
    "written_empty": (
        "Wrote {file}, but found no tools to make steps from. Add your own, then `detour "
        "run`.{steps}"
    ),
    "no_steps": "{file} has no steps. Add [[steps]] with an `id` and a `run`.",
    "no_such_flow": (
        "There is no flow `{name}`. The nearest is `{nearest}` (of {known}). To run a command, "
        "use `detour run -- COMMAND`."
    ),
    "no_such_step": "There is no step `{name}`. The flow has {known}.",
    "passed": "The flow passed.{table}",
    "skipping": "[{number}/{total}] {step}: already done",
    "starting": "[{number}/{total}] {step}: {command}",
    "stopped": "The flow stopped at {step}. `detour resume` goes on from there.{table}",
    "warnings": "The flow ended with warnings.{table}",
}
