"""Words that suggest stale migrations. Only a look at the project can confirm that."""

import re

_DJANGO = r"Migrations for '|Conflicting migrations detected|not yet reflected in a migration"
_ALEMBIC = {
    "heads": r"(?i)multiple head(?:s are| revisions are) present|has multiple heads",
    "changes": r"New upgrade operations detected",
    "behind": r"Target database is not up to date",
}


def is_djangos(output: str) -> bool:
    return re.search(_DJANGO, output) is not None


def alembics_state(output: str) -> str | None:
    return next((name for name, sign in _ALEMBIC.items() if re.search(sign, output)), None)
