from detour.text import Catalog

MESSAGES: Catalog = {
    "summary": (
        "annotate {names} in {files}",
        "write {count} annotations for {names} in {files}",
    ),
    "real_errors": "No missing annotation explains these type errors. Correct the code.",
    "decorated": (
        "{place}: a decorator acts on the annotations of {name}, so one could change what it does."
        " Annotate it yourself."
    ),
    "no_evidence": "{place}: nothing in the project shows the type of {subject}. Annotate it.",
    "rejected": (
        "{place}: {subject} looks like {annotation}, but the checker then says: {error}. "
        "Correct that, then annotate it."
    ),
    "new_error": "The annotations cause a new error in {file}: {error}",
    "no_checker": "The project's {tool} was not found. Install it, or activate its environment.",
    "checker_failed": "{tool} could not check the project, so nothing was annotated: {output}",
}
