"""lint-fix with each of Node's real linters and formatters."""

import json
import shlex

import pytest

from detour.catalog.env import env_fix
from detour.core.model import Failure, Finding, Step
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree
from support import needs
from support.node import package
from support.proposing import apply, propose, reason

BIOME = {"biome.json": '{"formatter": {"indentStyle": "space"}}\n'}
STYLELINT = {
    ".stylelintrc.json": '{"rules": {"color-hex-length": "short", "block-no-empty": true}}'
}
LAYOUT = 'export const a="é✔"\n', 'export const a = "é✔";\n'
CONSTANT = 'let a = "é✔";\nalert(a);\n', 'const a = "é✔";\nalert(a);\n'
LOOSE = "export const f = (a, b) => a == b;\n"
LIST = "# A\n\n* a\n- b\n", "# A\n\n* a\n* b\n"
# The command, its settings, the file's suffix, its text before and after, and a near miss.
TOOLS = [
    ("biome lint --error-on-warnings", BIOME, "js", *CONSTANT, LOOSE),
    ("biome ci", BIOME, "js", *LAYOUT, "export const a=(\n"),
    ("oxlint -D prefer-const -D eqeqeq", {}, "js", *CONSTANT, LOOSE),
    ("oxfmt --check", {}, "js", *LAYOUT, None),
    ("stylelint", STYLELINT, "css", "a { color: #ffffff }\n", "a { color: #fff }\n", "a {}\n"),
    ("markdownlint", {}, "md", *LIST, "# A\n\n```make\na:\n\tb\n```\n"),
    ("markdownlint-cli2", {}, "md", *LIST, "# A\n\n### B\n"),
]


@pytest.mark.parametrize("row", TOOLS, ids=lambda row: row[0])
def test_a_fault_is_repaired_a_near_miss_is_left_and_undo_restores(project, row):
    command, settings, suffix, broken, good, near = row
    needs(command.split()[0])
    named = {f"src/my café.{suffix}": broken} | ({f"src/near.{suffix}": near} if near else {})
    project.commit(settings | named | {f"unnamed.{suffix}": broken})
    before = project.snapshot()
    result = project.json("run", "--", *command.split(), *named)
    assert result["detours"][0]["outcome"] == "verified", result["handoff"]
    assert (result["status"] == "REPAIRED") == (near is None)
    assert project.read(f"src/my café.{suffix}") == good
    assert len(project.snapshot().items() - before.items()) == 1
    project.detour("undo")
    assert project.snapshot() == before


def test_oxfmt_leaves_what_it_cannot_parse(project):
    needs("oxfmt")
    project.commit({"a.js": "export const a=(\n"})
    assert propose("lint-fix", project, "oxfmt --check a.js") is None


def test_biome_is_asked_for_the_files_that_it_did_not_print(project):
    needs("biome")
    files = {f"src/a{n}.js": f"export const a={n}\n" for n in range(23)}
    settings = {"package.json": package(check="biome check src"), "other.js": "a=1\n"}
    project.commit(BIOME | files | settings)
    fix = apply(propose("lint-fix", project, "npm run check"))
    assert {str(each.path.relative_to(project.root)) for each in fix.actions} == files.keys()


def test_biome_sorts_imports_only_if_the_step_checks_that_and_the_order_is_free(project):
    needs("biome")
    text = 'import b from "./b";\nimport a from "./a";\n\nlet c = a + b;\nalert(c);\n'
    project.commit(BIOME | {"main.js": text})
    [linted] = propose("lint-fix", project, "biome lint --error-on-warnings main.js").actions
    assert linted.after.decode() == text.replace("let", "const")
    [checked] = propose("lint-fix", project, "biome check main.js").actions
    assert checked.after.startswith(b"import a")
    project.write({"b.js": "process.env.A = 1;\n"})
    assert "Kept the order" in reason(propose("lint-fix", project, "biome check main.js"))


def test_a_fix_that_only_the_settings_call_safe_needs_consent(project):
    needs("biome")
    rules = {"suspicious": {"noDoubleEquals": {"level": "error", "fix": "safe"}}}
    project.commit({"biome.json": json.dumps({"linter": {"rules": rules}}), "a.js": LOOSE})
    fix = propose("lint-fix", project, "biome lint a.js")
    assert (fix.safety, "noDoubleEquals" in str(fix.summary)) == ("confirm", True)


@pytest.mark.parametrize(
    "command",
    ["biome lint --error-on-warnings", "oxlint --deny-warnings", "eslint --rule no-unused-vars:2"],
)
def test_unused_imports_go_and_one_that_may_act_needs_consent(project, command):
    needs(command.split()[0])
    kept = 'import { EOL } from "node:os";\n\nexport const a = EOL;\n'
    files = {
        "a.mjs": kept.replace("EOL }", "EOL, type }"),
        "b.mjs": f'import plugin from "./plugin.mjs";\n{kept}',
    }
    project.write(files | {"eslint.config.js": "module.exports = [{}];\n"})
    fix = apply(propose("lint-fix", project, f"{command} a.mjs b.mjs"))
    assert project.read("a.mjs") == project.read("b.mjs") == kept
    assert fix.safety == "confirm"
    assert str(fix.summary).endswith("side effects: `./plugin.mjs` in b.mjs")


def test_settings_that_name_more_files_do_not_reach_the_project(project):
    needs("markdownlint-cli2")
    project.write(
        {".markdownlint-cli2.jsonc": '{"globs": ["*.md"]}', "a.md": LIST[0], "b.md": LIST[0]}
    )
    before = project.snapshot()
    fix = propose("lint-fix", project, "markdownlint-cli2 --no-globs a.md")
    assert ([each.path.name for each in fix.actions], project.snapshot()) == (["a.md"], before)


CHECK = "oxlint -D no-var a.js"  # a rule that is off unless the option is passed on
LOCAL_HOOK = {"id": "a", "name": "a", "language": "system", "files": "js$"}


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("make lint", {"Makefile": f"lint:\n\t@{CHECK}\n"}),
        ("just lint", {"justfile": f"lint:\n    {CHECK}\n"}),
        ("pnpm lint", {"package.json": package(lint="pnpm run a", a=CHECK)}),
        (
            "lefthook run pre-commit --all-files",
            {"lefthook.yml": f"pre-commit:\n  jobs:\n    - run: {CHECK}\n"},
        ),
        (
            "pre-commit run --all-files",
            {
                ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n  - "
                + "\n    ".join(f"{k}: {v}" for k, v in (LOCAL_HOOK | {"entry": CHECK}).items())
            },
        ),
    ],
)
def test_the_options_are_found_behind_a_runner(project, command, files):
    needs("oxlint")
    needs(shlex.split(command)[0])
    project.commit(files | {"a.js": "var a = 1;\nexport default a;\n"})
    [change] = propose("lint-fix", project, command).actions
    assert change.after == b"const a = 1;\nexport default a;\n"


def test_a_commit_that_huskys_hook_refused_holds_the_fix(project):
    needs("oxfmt")
    project.commit({".husky/pre-commit": "#!/bin/sh\noxfmt --check a.js\n"})
    (project / ".husky/pre-commit").chmod(0o755)
    project.git("config", "core.hooksPath", ".husky")
    project.write({"a.js": LAYOUT[0]}).git("add", "a.js")
    assert project.json("run", "--", "git", "commit", "-m", "Add")["status"] == "REPAIRED"
    assert project.git("show", "HEAD:a.js") == LAYOUT[1].strip()


@pytest.mark.parametrize(
    ("program", "files", "named"),
    [
        ("npx", {"package.json": '{"engines": {"node": ">=20"}}'}, "Node.js >=20:"),
        ("node", {"package.json": "{}", ".nvmrc": "22.1.0\r\n"}, "Node.js 22.1.0:"),
        ("pnpm", {"package.json": '{"packageManager": "pnpm@10.1.0+sha1.a"}'}, "pnpm 10.1.0:"),
        ("bun", {"package.json": '{"packageManager": "pnpm@10.1.0"}'}, "Bun:"),
    ],
)
def test_a_missing_toolchain_is_named_with_its_version(project, program, files, named):
    finding = Finding("command-not-found", "shell", "", name=program)
    place = Worktree(project.write(files).root), project.root, Step("step", (program,))
    assert named in reason(env_fix.propose(Situation(*place, Failure(""), (finding,))))
