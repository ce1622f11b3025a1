from detour.text import Catalog

MESSAGES: Catalog = {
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
