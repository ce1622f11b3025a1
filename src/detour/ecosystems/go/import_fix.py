"""import-fix: the one package that Go can find for a name, and with which the code compiles."""

from collections.abc import Sequence
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.go.formatters import Formatters
from detour.ecosystems.go.imports import BlockedError, Imports
from detour.fix.drafts import Draft
from detour.fix.linters import LinterError
from detour.fix.proposal import Proposal, Situation
from detour.fix.tool_calls import calls_to
from detour.text import say


def propose(situation: Situation) -> Proposal:
    draft = Draft(situation)
    imports = Imports(draft)
    folders = [call.folder for call in calls_to(situation, "go")]
    reported = draft.place(situation.of_kind("missing-import"), folders)
    paths, waited = list(reported), set[Path]()
    for path in paths:
        try:
            _mend(imports, path, reported.get(path, ()))
            hidden = [e.path for e in imports.compile(path).errors if "undefined: " in e.message]
            paths += [e for e in dict.fromkeys(hidden) if e not in paths and draft.load(e)]
        except LinterError as error:
            imports.start_again(path)
            if path in waited or not isinstance(error, BlockedError):
                draft.notes.append(error.message)
                continue
            waited.add(path)  # until what it would import has been mended
            own = (e for e in dict.fromkeys(error.files) if situation.worktree.owns(e))
            paths += [*(e for e in own if e not in paths and draft.load(e)), path]
    draft.keep_formatted(Formatters(situation).gofmt)
    return draft.as_import_fix(lambda: None)  # the compiler has accepted these very bytes


def _mend(imports: Imports, path: Path, found: Sequence[Finding]) -> None:
    draft, added = imports.draft, imports.add(path, [each.name for each in found])
    file = draft.situation.relative(path)
    for each in (each for each in found if not imports.has_tried(path, each.name)):
        draft.notes.append(say("toolchains.no_import", file=file, line=each.line, name=each.name))
    # With no line, so that a fault of the code's own there is not blamed on the import.
    draft.claim(path, (each._replace(line=0) for each in found if each.name in added))
