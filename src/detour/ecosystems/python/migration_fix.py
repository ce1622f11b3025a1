"""migration-fix: the migrations of Django or Alembic are behind the models, or have two heads."""

import re
import shlex

from detour.core.model import Finding
from detour.core.repeating import is_repeatable
from detour.core.shell import commands
from detour.ecosystems.python.dependencies.pinned import setting_of
from detour.fix.proposal import Ending, Fix, Proposal, Situation
from detour.fix.suspicion import printed

_DJANGO = r"Migrations for '|Conflicting migrations detected|not yet reflected in a migration"
_NO_COLUMN = (
    r"no such (?:column|table)|has no column named|Unknown column|Table '.+' doesn't exist"
    r"|(?:column|relation) .+ does not exist"
)
_ALEMBIC = {
    "heads": r"(?i)multiple head(?:s are| revisions are) present|has multiple heads",
    "changes": r"New upgrade operations detected",
    "behind": r"Target database is not up to date",
}
_APPLIES = r"\b(?:migrate|upgrade|downgrade|stamp)\b(?![^;&|\n]*--(?:sql|check|plan)\b)"
_ONLY_LOOKS = r"\b(?:makemigrations|showmigrations|alembic)\b|--(?:sql|check|plan)\b"


def propose(situation: Situation) -> Proposal:
    proposal = _for_the_framework(situation)
    if isinstance(proposal, Fix) and not may_run_again(
        situation.failure.command, printed(situation)
    ):
        return _left_to_the_user(proposal)
    return proposal


def _for_the_framework(situation: Situation) -> Proposal:
    line, output = situation.failure.command, printed(situation)
    lacks_a_column = re.search(_NO_COLUMN, output) is not None
    state = next((name for name, sign in _ALEMBIC.items() if re.search(sign, output)), None)
    has_django = re.search(r"django|manage\.py", f"{line}\n{output}")
    is_asked = re.search(r"\bmigrate\b.*--check|makemigrations", line)
    is_djangos = re.search(_DJANGO, output) or (has_django and (lacks_a_column or is_asked))
    if not (state or is_djangos or (lacks_a_column and "sqlalchemy" in output)):
        return None
    if not (setting := setting_of(situation)) or setting.environment.kind in ("tox", "isolated"):
        return None
    if is_djangos:
        from detour.ecosystems.python.migrations import django

        is_behind = lacks_a_column or bool(is_asked and is_asked[0] != "makemigrations")
        return django.propose(situation, setting.environment, is_behind)
    if not state and any(each.test for each in situation.findings):
        return None
    from detour.ecosystems.python.migrations import alembic

    return alembic.propose(situation, setting.environment, state or "behind")


def may_run_again(line: str, output: str) -> bool:
    """Not if the step might apply the new migration to a database."""
    echoed = re.findall(r"(?m)^(?:[>$+] )?(?:\S+ ){0,4}\S*(?:manage\.py|alembic) .*", output)
    if any(re.search(_APPLIES, each) for each in (line, *echoed)):
        return False
    parts = (shlex.join(each.words) for each in commands(line))
    others = [each for each in parts if not re.search(_ONLY_LOOKS, each)]
    # With a test run among them, a script that is named as a check counts as one.
    return is_repeatable(" && ".join([*others, "pytest"]), [Finding("unknown", "pytest", "")])


def _left_to_the_user(fix: Fix) -> Fix:
    def prepared() -> Proposal:
        proposal = fix.prepare() if fix.prepare else None
        return proposal._replace(then=Ending.LEFT) if isinstance(proposal, Fix) else proposal

    return fix._replace(then=Ending.LEFT, prepare=prepared if fix.prepare else None)
