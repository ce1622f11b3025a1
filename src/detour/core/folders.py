"""Names in a project that are not its own work. The hook reads these, so nothing is imported."""

FOREIGN = frozenset(
    {".git", ".detour", ".tox", ".nox", "node_modules", "site-packages", "__pycache__"}
)
# Checks write these as they run, and not every project ignores them.
CACHES = FOREIGN | {".venv", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
CACHES |= {".coverage", ".eslintcache"}
# Where a project keeps its own copies of programs.
PROGRAM_FOLDERS = (".venv/bin", "venv/bin", "node_modules/.bin")
