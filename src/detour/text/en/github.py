from detour.text import Catalog

MESSAGES: Catalog = {
    "also_failed": "These steps failed too, and the job's summary says why: {steps}.",
    "keep": (
        "These fixes exist only on the runner. Run the same flow locally, or apply the output of "
        "detour log --patch, and commit."
    ),
    "repaired": "This passed only after a fix, which still has to be committed: {summary}",
}
