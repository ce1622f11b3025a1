"""Find what crashes and mistakes leave behind, and mend what is safe to mend."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from detour.catalog.plugins import plugins
from detour.core.errors import ConfigError, DetourError
from detour.core.model import Diagnosis, Failure, Finding
from detour.engine.aftermath import survivors
from detour.engine.crashes import interruption
from detour.engine.later_fix import fix_diagnosed
from detour.engine.options import Options
from detour.engine.project_config import user_config
from detour.engine.resume import roll_back_half_applied
from detour.git.calls import git
from detour.git.lock_owner import find_owner, sees_every_process, why_kept
from detour.host import descendants
from detour.host.files import write_atomically
from detour.store import journal
from detour.store.config_file import find_config, load_config
from detour.store.history import StoredRun, stored_runs
from detour.store.state import LOCAL_FOLDER, find_root, has_foreign_state, state_folder
from detour.text import Message, say


class Issue(NamedTuple):
    code: str
    message: Message
    run_id: str | None = None
    mend: Callable[[], object] | None = None

    def as_json(self) -> dict[str, object]:
        shown = {"code": self.code, "message": str(self.message), "run_id": self.run_id}
        return shown | {"fixable": self.mend is not None}


def examine(cwd: str, options: Options) -> list[Issue]:
    """In the order in which they should be mended."""
    root = find_root(cwd)
    return [
        *(issue for run in stored_runs(root, "open") for issue in _leftovers(run, root, options)),
        *_journals(root),
        *_git_locks(root, options),
        *_settings(cwd, root),
    ]


def mend(issues: list[Issue], options: Options) -> list[Issue]:
    """Returns those that are gone afterwards; what stopped the others has been told."""
    mended = []
    for issue in issues:
        try:
            if issue.mend and issue.mend() is not False:
                mended.append(issue)
        except DetourError as error:
            options.tell(error.message)
    return mended


def _leftovers(run: StoredRun, root: str, options: Options) -> Iterator[Issue]:
    if not (found := interruption(run, root)):
        return
    if alive := survivors(run):
        message = say("doctor.survivors", run=run.id, processes=descendants.listed(alive))
        yield Issue("surviving_children", message, run.id, partial(_end_survivors, run))
    if found.half_applied:
        message = say("doctor.half_applied", run=run.id, detours=found.half_applied)
        yield Issue("half_applied_fix", message, run.id, partial(_roll_back, run, root, options))
    last = run.last("run-start", "run-resume", "run-end", "lock-cleared")
    if last.event not in ("run-end", "lock-cleared"):
        message = say("doctor.stale_crash_lock", **found._asdict())
        yield Issue("stale_crash_lock", message, run.id, partial(_clear_lock, run))


def _end_survivors(run: StoredRun) -> None:
    with run.amending():
        descendants.end(lambda: survivors(run))


def _roll_back(run: StoredRun, root: str, options: Options) -> None:
    with run.amending():
        roll_back_half_applied(run, root, options)


def _clear_lock(run: StoredRun) -> None:
    """The run stays in `detour status`, where it can still be resumed."""
    with run.amending():
        run.write("lock-cleared")


def _journals(root: str) -> Iterator[Issue]:
    for run in stored_runs(root):
        if run.is_newer:
            yield Issue("newer_journal", say("system.newer_run", run=run.id), run.id)
        elif run.damaged_lines and not run.is_alive:
            message = say("doctor.damaged_journal", run=run.id, count=run.damaged_lines)
            yield Issue("damaged_journal", message, run.id, partial(_rewrite_journal, run))


def _rewrite_journal(run: StoredRun) -> None:
    with run.amending():
        path = Path(run.folder, journal.JOURNAL)
        write_atomically(path.with_suffix(".damaged"), path.read_bytes(), 0o600)
        lines = "".join(json.dumps(event.stored) + "\n" for event in run.events)
        write_atomically(path, lines.encode(), 0o600)


def _git_locks(root: str, options: Options) -> Iterator[Issue]:
    asked = git(Path(root), "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
    if not asked.ok:
        return
    own, common = map(Path, asked.text.splitlines())
    locks = {*own.glob("*.lock"), *common.glob("packed-refs.lock"), *common.glob("refs/**/*.lock")}
    for lock in sorted(locks):
        if not sees_every_process():
            yield Issue("leftover_git_lock", why_kept(lock))
        elif find_owner(lock, Path(root)) is None:
            message = say("doctor.git_lock", lock=lock)
            yield Issue("leftover_git_lock", message, None, partial(_unlock, lock, root, options))


def _unlock(lock: Path, root: str, options: Options) -> bool:
    """Through the detour, so that neither its confirmation nor its probe is skipped."""
    kind = "stale-index-lock" if lock.name == "index.lock" else "stale-ref-lock"
    diagnosis = Diagnosis(kind, (Finding(kind, "git", lock.name, str(lock)),))
    return fix_diagnosed(root, options, Failure(""), diagnosis).applied


def _settings(cwd: str, root: str) -> Iterator[Issue]:
    try:
        found = load_config(find_config(cwd, root))
        if found.skipped:
            message = say("config.untrusted", file=found.path, sections=found.skipped)
            yield Issue("untrusted_config", message)
    except ConfigError as error:
        yield Issue("bad_config", error.message)
    mistakes: list[Message] = []
    user_config(mistakes.append)
    yield from (Issue("bad_user_config", message) for message in mistakes)
    if has_foreign_state(root):
        yield Issue("foreign_state", say("system.foreign_state", path=Path(root, LOCAL_FOLDER)))
    else:
        try:
            state_folder(root)
        except DetourError as error:
            yield Issue("no_state", error.message)
    for name, error_text in plugins().broken.items():
        yield Issue("broken_plugin", say("doctor.broken_plugin", name=name, error=error_text))
