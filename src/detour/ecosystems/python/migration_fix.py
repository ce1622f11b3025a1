"""migration-fix: the migrations of Django or Alembic are behind the models, or have two heads."""

import re
import shlex
from pathlib import Path

from detour.core.model import Finding
from detour.core.redaction import redact
from detour.core.repeating import is_repeatable
from detour.core.shell import commands
from detour.core.tools import tool
from detour.diagnose.migration_signs import alembics_state, is_djangos
from detour.ecosystems.python.dependencies.pinned import setting_of
from detour.fix.files import WriteFile
from detour.fix.proposal import Ending, Fix, Proposal, Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import printed, start_of
from detour.fix.tasks import TASK_RUNNERS, Call, calls_of
from detour.host.project_files import read_text
from detour.text import Message, say

_NO_COLUMN = (
    r"no such (?:column|table)|has no column named|Unknown column|Table '.+' doesn't exist"
    r"|(?:column|relation) .+ does not exist"
)
_REFUSED = r"SystemCheckError|InconsistentMigrationHistory|No installed app with label"
_VERB = r"(?:migrate\w*|upgrade|downgrade|stamp)"
_APPLIES = rf"(?<!--)\b{_VERB}\b(?![^;&|\n]*--(?:sql|check|plan)\b)"
_APPLIES_IN_PYTHON = rf"""[ "']{_VERB}(?:["']| head| --)|\.upgrade\("""
_ONLY_LOOKS = r"\b(?:makemigrations|showmigrations|alembic)\b|\bmigrate\b.*--(?:check|plan)\b"
_LOADERS = ("django", "django-admin", "alembic", "coverage")


def propose(situation: Situation) -> Proposal:
    proposal, line = _for_the_framework(situation), situation.failure.command
    if isinstance(proposal, Fix) and not may_run_again(
        line, printed(situation), start_of(situation)
    ):
        return _left_to_the_user(proposal, situation)
    return proposal


def _for_the_framework(situation: Situation) -> Proposal:
    line, output = situation.failure.command, printed(situation)
    calls, has_tests = calls_of(line, start_of(situation)), any(f.test for f in situation.findings)
    lacks_a_column, state = re.search(_NO_COLUMN, output) is not None, alembics_state(output)
    has_django = re.search(r"django|manage\.py", f"{line}\n{output}")
    is_behind = lacks_a_column or re.search(r"\bmigrate\b.*--check", line) is not None
    # Otherwise `makemigrations` has given its own reason, or the user has answered it with "quit".
    is_unanswered = "makemigrations" in line and (
        re.search(r"--check|--no-?input", line) or "EOFError" in output
    )
    is_asked = (is_behind or is_unanswered) and not re.search(_REFUSED, output)
    for_django = is_djangos(output) or (has_django and is_asked)
    if not (state or for_django or has_tests):
        if lacks_a_column and "sqlalchemy" in output:
            state = "behind"
        elif any(each.program == "alembic" and "heads" in each.argv for each in calls):
            state = "counted"
    # Asking Django runs the project's code. A linter that merely quotes such words has run none.
    if not (state or for_django) or not any(_loads_code(c) or _is_opaque(c) for c in calls):
        return None
    if not (setting := setting_of(situation)) or setting.environment.kind in ("tox", "isolated"):
        return None
    if state and not for_django:
        from detour.ecosystems.python.migrations import alembic

        return alembic.propose(situation, setting.environment, state)
    from detour.ecosystems.python.migrations import django

    return django.propose(situation, setting.environment, is_behind)


def _loads_code(call: Call) -> bool:
    name = call.program
    is_python = name.startswith("python") or name.endswith(".py") or name in _LOADERS
    return is_python or tool(name)[:2] == ("tests", "python") or "manage.py" in call.argv


def _is_opaque(call: Call) -> bool:
    """A runner whose tasks Detour cannot read."""
    row = tool(call.program)
    return row.role in ("tasks", "sessions") and not (row.ecosystem or call.program in TASK_RUNNERS)


def may_run_again(line: str, output: str, folder: Path) -> bool:
    """Not if the step might apply the new migration to a database, however quietly."""
    calls = [each for each in calls_of(line, folder) if each.program not in ("echo", "printf")]
    if any(map(_is_opaque, calls)) or not any(map(_loads_code, calls)):
        return False
    echoed = re.findall(r"(?m)^(?:[>$+] )?(?:\S+ ){0,4}\S*(?:manage\.py|alembic) .*", output)
    started = (" ".join(each.argv) for each in calls)
    if any(re.search(_APPLIES, each) for each in (*echoed, *started)):
        return False
    if any(re.search(_APPLIES_IN_PYTHON, _python_of(each)) for each in calls):
        return False
    parts = (shlex.join(each.words) for each in commands(line))
    others = [each for each in parts if not re.search(_ONLY_LOOKS, each)]
    # With a test run among them, a script that is named as a check counts as one.
    return is_repeatable(" && ".join([*others, "pytest"]), [Finding("unknown", "pytest", "")])


def _python_of(call: Call) -> str:
    """The script that a call runs. A test's file is not one: it has a database of its own."""
    words = call.argv[1:] if call.program.startswith("python") else call.argv[:1]
    name = next((word for word in words if not word.startswith("-")), "")
    return read_text(call.folder / name) if name.endswith(".py") else ""


def _left_to_the_user(fix: Fix, situation: Situation) -> Fix:
    line = situation.failure.command
    # Where the line itself migrates, it also knows which database is meant.
    applies = re.search(_APPLIES, line)
    why = say("drift.not_repeated", command=redact(line))
    notes = (why,) if applies else (*fix.notes, say("drift.may_apply"))

    def left(each: Fix) -> Fix:
        return each._replace(then=Ending.LEFT, notes=(*notes, *_to_add(each, situation)))

    def prepared() -> Proposal:
        proposal = fix.prepare() if fix.prepare else None
        return left(proposal) if isinstance(proposal, Fix) else proposal

    return left(fix)._replace(prepare=prepared if fix.prepare else None)


def _to_add(fix: Fix, situation: Situation) -> list[Message]:
    """The hook finds the new file on disk, and would let through a commit that lacks it."""
    files = [shown(situation, each.path) for each in fix.actions if isinstance(each, WriteFile)]
    commits = any(each.git_verb == "commit" for each in commands(situation.failure.command))
    command = shlex.join(("git", "add", *files))
    return [say("drift.add_it", command=command)] if files and commits else []
