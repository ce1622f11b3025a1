"""What is derived no longer matches its source."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "relock": "have {tool} bring {lock} up to date, and keep its other versions",
    "would_move": "Updating {lock} would also move {changes}. If you want that, run `{command}`.",
    "in_step": "`{command}` leaves {lock} as it is. Compare the failed command's options.",
    "not_aside": "{lock} can only be updated in place. Run `{command}`.",
    "tool_missing": "Updating {lock} takes {tool}, which is not on PATH.",
    "lock_elsewhere": "That {lock} is outside this project, at {path}. Update it there.",
    "which_lock": "The project has {count} files named {lock}. Run this beside the stale one.",
    "old_format": "Detour cannot read this format of {lock}. Run `{tool} install`.",
    "unread": (
        "Detour cannot read the versions in {lock}, and so cannot tell that they would stay. Run "
        "`{command}`, and review the change."
    ),
    "would_add": (
        "`go mod tidy` would fetch {names}, which go.mod does not name. Check the import, then "
        "run it."
    ),
    "vendor_edited": (
        "Vendoring again would replace uncommitted work in vendor: {files}. Commit or move it "
        "first."
    ),
    "versions": "{name} (installed {old}, pinned {new})",
    "sync": "bring {path} in step with {files}: {changes}",
    "sync_warning": (
        "This replaces installed versions. Extra packages stay, and `detour undo` puts the old "
        "versions back."
    ),
    "differs": "The environment differs from {files}, which may be unrelated: {changes}.",
    "differs_in_use": (
        "The failing code uses a package that differs from {files}: {changes}. `detour run "
        "--allow env-sync` tries the pinned versions, and keeps them only if they help."
    ),
    "stays": "{change} stays as it is. {why}",
    "not_from_an_index": (
        "It is editable, linked or from a path of its own. Update it there, or reinstall it."
    ),
    "patched": (
        "Its file {file} was changed after the install. Save that change, then reinstall it."
    ),
    "shared": (
        "The environment belongs to {other}, which may need that version. Give this checkout "
        "its own."
    ),
    "pins_behind": "The lock or the pins do not fit {file} either. Update them first.",
    "lock_behind": "{lock} is behind package.json too. Run `{tool} install`.",
    "not_built": "No install script ran. If it is needed: npm rebuild {names}",
    "no_original": "Could not fetch {names} to see whether it was patched, so it stays: {output}",
    "make_executable": "make {file} executable",
    "init_submodules": (
        "check out the submodule {paths} from {urls}, at the commit that this project records"
    ),
    "build": "run the build script of {names}, which this workspace imports unbuilt",
    "use_own_source": (
        "run with PYTHONPATH={path}, since the environment imports this project from another "
        "worktree, {other}"
    ),
    "own_environment": (
        "To make this permanent, give this worktree its own environment, or export "
        "PYTHONPATH={path}"
    ),
    "other_worktree": (
        "The environment imports this project from another worktree, {other}, so this run may "
        "have tested that code. To test this one, set PYTHONPATH={path}"
    ),
    "moved": (
        "{path} was made at {old} and has moved, so its scripts and editable installs still "
        "point there. Rebuild it: `{command}`"
    ),
    "older": (
        "{file} asks for {tool} {wanted}, and this is {found}. Switch to it, then run the "
        "command again."
    ),
    "renamed": "`{name}` in {file} was renamed to `{new}` by {by}.",
    "removed": "`{name}` was removed from {file} by {by}.",
    "uncommitted": "a change that is not yet committed",
    "commit": "the commit {commit}",
    "untouched": "All that is reported is in {files}, unchanged since this work left {trunk}.",
    "conventional": "commitlint wants a message of the form `type: subject`, such as `{example}`.",
    "snapshot": "A snapshot differs. If the new output is right, update it: `{command}`",
    "regenerated": (
        "This command wrote {files} anew, and the result differs from what git has. Review it, "
        "then `{command}` and commit."
    ),
    "generated_differs": (
        "{files} differs from what this check has just generated. Generate it again, and commit it."
    ),
    "retired_for_good": "{module} was removed in {since}. Use {instead}.",
    "retired_as_it_was": "{module} was removed in {since}. `{stopgap}` still provides it.",
    "retired": "{module} was removed in {since}. Use {instead}, or until then install `{stopgap}`.",
    "write_migration": "write {files}, which only adds: {changes}",
    "write_revision": "have Alembic write a revision in {path}, and keep it if it only adds",
    "merge_heads": "join the two heads of the migrations with an empty one, in {files}",
    "apply_it": "Detour applied it to no database. To apply it: `{command}`",
    "not_repeated": (
        "The command was not run again, since it would apply the new migration. Read that, then "
        "run `{command}`"
    ),
    "add_it": "The migration is not staged, so run `{command}` before you commit again.",
    "may_apply": "The command was not run again, since Detour cannot tell that it only checks.",
    "fails_until_applied": "Until then, `alembic check` fails because the database is behind.",
    "own_database": (
        "The models have changes that no revision holds. This command may choose its own "
        "database, so Detour opened none. With the same settings, run `{command}`."
    ),
    "not_applied": (
        "The database may lack a migration, and Detour applies none. To apply them: `{command}`"
    ),
    "would_lose": (
        "The migration could lose data ({changes}), so none was written. If that is a rename, "
        "write it as one. Start with `{command}`."
    ),
    "needs_default": (
        "The rows that are there need a value for {names}. Give it a default or null=True, or "
        "run `{command}` and answer its question."
    ),
    "not_additive": (
        "The migration would do more than add ({changes}), so none was written. Run "
        "`{command}`, and check what it does to the data."
    ),
    "heads_clash": (
        "Both branches of the migrations change {names}, so their order matters for the data. "
        "Decide that, then run `{command}`."
    ),
    "heads_apart": "These heads may be meant to stay apart. If not, run `{command}`.",
    "foreign_migration": (
        "The migration would be written outside the project, at {path}. Check the settings that"
        " change that app's models."
    ),
    "run_alembic": "With these locations Alembic can only write in place. Run `{command}`.",
    "not_accepted": "Django does not accept {files} as the whole migration.",
}
