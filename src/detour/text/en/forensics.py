from detour.text import Catalog

MESSAGES: Catalog = {
    "cannot_execute": (
        "{unit_type} {unit_id} could not be executed: its program is missing, or not executable."
    ),
    "crash": "{unit_type} {unit_id} crashed: {summary}.",
    "limit_reached": "{unit_type} {unit_id} reached the limit of a detour's attempts.",
    "none": "None.",
    "report": (
        "# Detour forensics\n"
        "\n"
        "{versions}\n"
        "\n"
        "## Anomalies\n"
        "\n"
        "{anomalies}\n"
        "\n"
        "## Detours\n"
        "\n"
        "{detours}\n"
        "\n"
        "## Timeline\n"
        "\n"
        "{timeline}"
    ),
    "start_without_end": "{unit_type} {unit_id} started, and never ended.",
    "stuck_loop": "{unit_id} failed in the same way {count} times in a row.",
    "unreadable_journal": "Its journal is empty, damaged, or from a newer Detour.",
}
