from detour.text import Catalog

MESSAGES: Catalog = {
    "keep": (
        "These fixes exist only on the runner. Run the same flow locally, or apply the output of "
        "detour log --patch, and commit."
    ),
    "repaired": "This passed only after a fix, which still has to be committed: {summary}",
}
