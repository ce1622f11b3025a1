"""JavaScript and TypeScript."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "install_all": "install what {file} declares",
    "outside_yarn": "{name} is installed with Plug'n'Play, where only Yarn can find it. Start the "
    "command with `yarn node` or `yarn run`.",
    "old_yarn": "This project needs Yarn 2 or later, and `yarn` here is {version}. Run "
    "`corepack enable`.",
    "yarn_unlocked": "There is no yarn.lock of Yarn 2 or later, and Detour makes none. Run "
    "`yarn install`.",
    "which_member": "Several packages of this workspace may be the one whose {path} lacks {name}. "
    "Run the command in that package's folder.",
    "remove": (
        "remove the unused import of {names} from {file}",
        "remove the unused imports of {names} from {count} files",
    ),
    "respell": (
        "add the `type` or the file's ending that TypeScript asks for to the imports of {file}",
        "add the `type` or the file's ending that TypeScript asks for to imports in {count} files",
    ),
    "both": "{first}, and {second}",
    "rebuild": "build {package} again, since its source has `{name}` and its last build has not",
    "own_script": "Nor did the project's own `{name}` script, which may set up its commit hooks. "
    "Run `{command}`.",
    "summary_loads": "{summary}, which stops loading modules that may have side effects: {imports}",
    "summary_rules": "{summary}, with fixes that can change what the code does: {rules}",
    "kept_mentioned": "Kept `{name}` in {file}: JSX, a template or a comment may use it. Remove it "
    "yourself if not.",
    "kept_place": "Kept `{name}` in {file}: without its line, a suppression would move or the file "
    "would stop being a module. Remove it yourself.",
    "kept_code": "Left {file} alone: markdownlint's fixes would change a block of code. Fix it by "
    "hand.",
    "no_typescript": "The project's TypeScript is not installed here, so it cannot be asked for "
    "the import. Install the project's packages, or add the import yourself.",
    "no_answer": "The project's TypeScript did not answer about its imports ({error}). Add the "
    "import yourself.",
    "not_offered": "{file}:{line}: TypeScript knows of no module that exports `{name}`. Correct "
    "the name, define it, or import a module under that name.",
    "only_ignored": "{file}:{line}: `{name}` is only in {options}, which git ignores. If that is "
    "an old build, the source no longer exports it.",
    "misfit": "{file}:{line}: `{name}` from {options} does not fit how it is used ({error}). "
    "Correct the use, then add the import.",
    "out_of_scope": "{file}:{line}: `{name}` is declared on line {declared}, in a block that this "
    "line is outside.",
    "or_variable": "{file}:{line}: `{name}` may be a variable that was never declared. Declare it, "
    "or import it from {options}.",
    "moved_file": "The only file of that name is {file}, which {importer} reaches as `{right}`, "
    "not `{wrong}`.",
    "renamed_file": "{old} has become {file}, which {importer} reaches as `{right}`.",
    "other_exporter": "{file} exports {names}, and {importer} reaches it as `{right}`.",
    "unexported": "{file} defines `{name}`, but does not export it.",
    "other_runner": "The package's other tests import from `{usual}`, not from `{module}`.",
    "members_script": "`{name}` is a script of {files}. Run it there, as with `{command}`.",
    "members": "The packages under this workspace are named: {names}.",
    "other_manager": "This project uses {manager}, not {typed}: its lock is {lock}.",
    "other_copy": "The project's own {package} is not installed here, so `{launcher}` looks for "
    "another copy, whose version may differ. Run `{command}`.",
    "script_for": "The project's script for that is `{command}`, which runs `{line}`.",
    "scripts": "The scripts in {file} are: {names}.",
    "bare_runner": "The tests stopped before their summary, and ran without {settings}, which the "
    "project's own script sets. Try `{command}`.",
    "run_script": "run `{command}`, the project's own fix for this check, on all the files that it "
    "covers",
}
