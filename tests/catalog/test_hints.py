"""Advice that names the exact command or version, and changes nothing."""

import os
import sys

import pytest

from detour.catalog.checkout import remarks
from detour.core.model import Failure, Step
from detour.diagnose import diagnose
from detour.ecosystems.python.dependencies.retired import retired
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree
from support import needs
from support.drift import do, left, package
from support.wheels import make_venv

SYRUPY = """\
FAILED test_a.py::test_a - AssertionError: assert [+ received] == [- snapshot]
--------------------------- snapshot report summary ----------------------------
1 snapshot failed.
"""


def advice(project, command, output):
    failure, step = Failure(output, command, 1), Step("step", tuple(command.split()))
    diagnosis = diagnose(failure)
    situation = Situation(Worktree(project.root), project.root, step, failure, diagnosis.findings)
    return " ".join(map(str, remarks(situation, diagnosis.kind, (), 0)))


@pytest.mark.parametrize(
    ("program", "file", "text", "wanted"),
    [
        ("node", ".nvmrc", "\ufeffv99.1.0\r\n", "Node 99.1.0"),
        ("node", ".nvmrc", "lts/*\n", ""),
        ("node", ".node-version", "8\n", ""),
        ("node", "package.json", package(engines={"npm": "1", "node": ">=99"}), "Node 99"),
        ("node", "package.json", package(engines={"node": "<99"}), ""),
        ("node", "package.json", package(engines={"node": "^99 || >=8.1"}), ""),
        ("node", "package.json", package(engines={"node": "^99.1 || ^98 <99"}), "Node 98"),
        ("python", ".tool-versions", "nodejs 1\npython 3.99.0\n", "Python 3.99.0"),
        ("python", "pyproject.toml", '[project]\nrequires-python = ">=3.99"\n', "Python 3.99"),
        ("python", ".python-version", "{}.{}.99\n".format(*sys.version_info), ""),
        ("go", ".go-version", "1.99\n", "Go 1.99"),
        ("go", "go.mod", "module a\n\ngo 1.99.0\n", "Go 1.99.0"),
        ("cargo", "Cargo.toml", '[package]\nrust-version = "1.999"\n', "Rust 1.999"),
    ],
)
def test_a_toolchain_older_than_its_pin(project, monkeypatch, program, file, text, wanted):
    monkeypatch.setenv("RUSTUP_HOME", f"{needs(program).rpartition('/.cargo/')[0]}/.rustup")
    monkeypatch.setenv("GOTOOLCHAIN", "local")
    monkeypatch.chdir(project.write({file: text.encode()}).root)
    said = advice(project, f"{program} test", "it broke\n")
    assert said.partition(", and this is ")[0] == (f"{file} asks for {wanted}" if wanted else "")
    assert advice(project, f"{program} test", "AssertionError: 1 != 2\n") == ""


@pytest.mark.parametrize(("lock", "is_said"), [("uv.lock", False), ("requirements.txt", True)])
def test_no_other_python_is_advised_where_uv_will_pick_one(project, lock, is_said):
    project.write({"pyproject.toml": '[project]\nrequires-python = ">=3.99"\n', lock: ""})
    said = advice(project, "python app.py", "ModuleNotFoundError: No module named 'django'\n")
    assert ("asks for Python 3.99" in said) == is_said


def test_the_command_for_a_snapshot_updates_only_that_file(project):
    modules = os.path.dirname(os.path.dirname(needs("jest")))
    (project.write({"web/package.json": package()}) / "web/node_modules").symlink_to(modules)
    test = "test('greets', () => expect('Hello').toMatchSnapshot());"
    stored = '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`greets 1`] = `"Hi"`;\n'
    project.write({"web/a.test.js": test, "web/__snapshots__/a.test.js.snap": stored})

    handoff = left(project, "sh", "-c", "cd web && jest")

    assert "`cd web && npx jest a.test.js -u`" in handoff
    do(project, "sh", "-c", handoff.partition("update it: `")[2].partition("`")[0])
    assert "Hello" in project.read("web/__snapshots__/a.test.js.snap")


def test_syrupy(project):
    assert "test_a.py::test_a --snapshot-update`" in advice(project, "pytest -q", SYRUPY)


def test_a_generated_file_is_named_and_other_edits_are_not(project):
    needs("make")
    rules = (
        "check:\n\techo new > api.txt\n\tgit diff --quiet\nfresh:\n\techo new | diff -u api.txt -\n"
    )
    project.commit({"Makefile": rules, "api.txt": "old\n", "notes": ""})
    os.utime(project.write({"notes": "mine"}) / "notes", (1, 1))
    assert "api.txt differs from what this check" in left(project, "make", "fresh")
    assert "`git add api.txt`" in project.json("run", "--", "make", "check")["handoff"]


def test_a_retired_module_is_no_typo(project):
    python = make_venv(project / ".venv") / "bin/python"
    assert "importlib.metadata" in left(project, python, "-c", "import pkg_resources")
    assert (retired("imp", (3, 11)), "importlib" in retired("imp", (3, 12))) == (None, True)
    assert "`standard-aifc` still" in retired("aifc", (3, 13))
    assert str(retired("lib2to3.pytree", (3, 13))).endswith("3.13. Use libcst, parso.")


NO_FILE = "error: Cannot find module '{}' from 'test/a.test.ts'\n"
CUT_OFF = "(pass) adds [1ms]\nError: bad name\n"


@pytest.mark.parametrize(
    ("command", "output", "wanted"),
    [
        ("bun test", NO_FILE.format("./sum"), "reaches as `../src/sum`"),
        ("bun test", NO_FILE.format("../sum.js"), "reaches as `../src/sum.js`"),
        ("bun test", NO_FILE.format("./parts"), "reaches as `../src/parts`"),
        ("bun test", NO_FILE.format("./twin") + "Ran 1 test across 1 file.\n", ""),
        ("bun test", NO_FILE.format("../src/sum") + "Ran 1 test across 1 file.\n", ""),
        ("bun run typecheck", 'error: Script not found "typecheck"\n', "`bun run tsc`"),
        ("npm run fmt", 'npm error Missing script: "fmt"\n', "are: tsc, test, all."),
        ("pnpm exec xo", 'Command "xo" not found\n', ""),
        ("npm -w a run fmt", 'npm error Missing script: "fmt"\n', ""),
        ("npm run tes", 'npm error Missing script: "tes"\nnpm error Did you mean this?\n', ""),
        ("bun test", CUT_OFF, "without NO_EXIT=true, which"),
        ("bun test", f"{CUT_OFF}Ran 2 tests across 1 file.\n", ""),
        ("NO_EXIT=1 bun test", CUT_OFF, ""),
        ("bun run test", CUT_OFF, ""),
    ],
)
def test_a_path_or_a_script_beside_the_one_that_was_meant(project, command, output, wanted):
    scripts = {"tsc": "tsc --noEmit", "test": "NO_EXIT=true bun test", "all": "tsc && biome ci"}
    files = ("src/sum.ts", "src/parts/index.ts", "src/twin.ts", "lib/twin.ts", "test/a.test.ts")
    project.write(dict.fromkeys(files, "") | {"package.json": package(scripts=scripts)})
    said = advice(project, command, output)
    assert wanted in said if wanted else not said


def tsc(error, code=2305):
    return f"src/use.ts(1,1): error TS{code}: {error}\n"


def vitest(error):
    return f" FAIL  src/use.ts > adds\nTypeError: {error}\n \u276f src/use.ts:2:1\n"


SOURCES = {
    "package.json": "{}",
    "src/index.ts": "export * from './sum';\n",
    "src/open.ts": "export * from 'elsewhere';\n",
    "src/sum.ts": "function own() {}\nfunction listed() {}\nexport { listed };\nexport const sum = 1;\n",
    "src/mean/index.ts": "export const mean = 1;\nexport const twin = 1;\n",
    "src/twin.ts": "export const twin = 2;\n",
    "src/a.test.ts": "import { it } from 'vitest';\n",
}
MEAN = "src/mean/index.ts exports `mean`, and src/use.ts reaches it as"


@pytest.mark.parametrize(
    ("imported", "output", "wanted"),
    [
        ("mean ./sum", tsc("Module has no exported member 'mean'."), f"{MEAN} `./mean`."),
        (
            "mean ./sum.js",
            tsc("Module has no exported member 'mean'."),
            f"{MEAN} `./mean/index.js`.",
        ),
        ("twin ./sum", tsc("Module has no exported member 'twin'."), ""),
        ("own ./sum", tsc("Module declares 'own' locally, but it is not exported."), ""),
        ("own ./sum", vitest("(0 , own) is not a function"), "src/sum.ts defines `own`, but"),
        ("listed ./sum", vitest("(0 , listed) is not a function"), ""),
        ("mean ./index", vitest("(0 , _index.mean) is not a function"), MEAN),
        ("mean ./index", vitest("cart.mean is not a function"), ""),
        ("mean ./open", vitest("mean is not a function"), ""),
        ("sum ./index", vitest("sum is not a function"), ""),
        ("mean ./mean/mean.ts", tsc("Cannot find module './mean/mean.ts'", 2307), ""),
        ("sum ../sum", tsc("Cannot find module '../sum'", 2307), "reaches as `./sum`"),
        ("unwritten ../sum", tsc("Cannot find module '../sum'", 2307), ""),
        ("it bun:test", tsc("Cannot find module 'bun:test'", 2307), "import from `vitest`, not"),
    ],
)
def test_an_import_from_beside_the_module_that_has_it(project, imported, output, wanted):
    project.write(
        SOURCES | {"src/use.ts": "import {{ {} }} from '{}';\n".format(*imported.split())}
    )
    said = advice(project, "npm test", output)
    assert wanted in said if wanted else not said


def test_a_second_test_runner_is_not_installed(project):
    project.write(SOURCES | {"src/use.ts": "import { it } from '@jest/globals';\n"})
    project.write({"out": tsc("Cannot find module '@jest/globals'", 2307)})
    assert "import from `vitest`, not" in left(project, "sh", "-c", "awk 1 out; ./none 2>&-")


def test_where_a_file_went(project):
    project.commit(SOURCES | {"src/use.ts": "import { sum } from './sum.js';\n"})
    output = tsc("Cannot find module './sum.js'", 2307)
    moved = "src/sum.ts has become src/add.ts, which src/use.ts reaches as `./add.js`."
    (project / "src/sum.ts").rename(project / "src/add.ts")
    assert advice(project, "tsc", output) == moved
    project.write({"src/copy.ts": SOURCES["src/sum.ts"]})
    assert advice(project, "tsc", output) == ""
    (project / "src/copy.ts").unlink()
    project.git("add", "-A")
    assert advice(project, "tsc", output) == moved
    project.commit(message="Rename")
    project.commit({"other": ""})
    assert advice(project, "tsc", output) == moved
    (project / "src/add.ts").unlink()
    assert advice(project, "tsc", output) == ""


NO_MATCH = 'No projects matched the filters in "/shop"\n'
NONE_HAS = ' ERR_PNPM_RECURSIVE_RUN_NO_SCRIPT  None of the selected packages has a "{}" script\n'
OLD_OPTION = "tsconfig.json(3,5): error TS5108: Option 'target=ES3' has been removed.\n"
NO_TESTS = "No test files found, exiting with code 1\n\nfilter: {}\n"


@pytest.mark.parametrize(
    ("command", "output", "wanted"),
    [
        ("pnpm lint", ' ERR_PNPM_X  Command "lint" not found\n', "`(cd apps/a && pnpm run lint)`"),
        ("pnpm test", "", "`(cd apps/a && pnpm run test)`"),
        ("pnpm test && false", "", ""),
        ("pnpm --filter web types", NONE_HAS.format("types"), "a/package.json are: lint, test."),
        ("pnpm -F other lint", NONE_HAS.format("lint"), "`(cd apps/a && pnpm run lint)`"),
        ("pnpm -r web", NONE_HAS.format("web"), ""),
        ("pnpm --filter wbe lint", NO_MATCH, "are named: @shop/web."),
        ("pnpm --filter=@shop/web lint", NO_MATCH, ""),
        ("npm ci", "npm error code EUSAGE\n", "uses pnpm, not npm: its lock is pnpm-lock.yaml"),
        ("npm i -g a", "npm error code E404\n", ""),
        ("pnpm i", "It broke\n", ""),
        ("vitest test/a.test.ts", NO_TESTS.format("test/a.test.ts"), ": apps/a/src/a.test.ts."),
        ("vitest src/a.test.ts", NO_TESTS.format("src/a.test.ts"), ""),
    ],
)
def test_a_command_beside_what_a_workspace_has(project, command, output, wanted):
    files = dict.fromkeys(("pnpm-workspace.yaml", "pnpm-lock.yaml", "apps/a/src/a.test.ts"), "")
    member = package("@shop/web", scripts={"lint": "biome ci", "test": "vitest"})
    project.write(files | {"package.json": package(), "apps/a/package.json": member})
    said = advice(project, command, output)
    assert wanted in said if wanted else not said


NO_MODULE = "error[E0432]: unresolved import `env`\n --> {}:1:9\n"
ONE_ARGUMENT = "error[E0107]: enum takes 2 generic arguments but 1 generic argument was supplied"


@pytest.mark.parametrize(
    ("output", "wanted"),
    [
        (NO_MODULE.format("a/src/lib.rs"), "Add `mod env;` to a/src/lib.rs."),
        (NO_MODULE.format("b/src/lib.rs"), ""),
        (f"{ONE_ARGUMENT}\n --> a/src/bare.rs:1:11\n", "`Result` of its own in a/src/lib.rs"),
        (f"{ONE_ARGUMENT}\n --> a/src/map.rs:1:11\n", ""),
        (f"{ONE_ARGUMENT}\n --> b/src/lib.rs:1:11\n", ""),
    ],
)
def test_what_the_crate_has_and_rustc_does_not_see(project, output, wanted):
    files = dict.fromkeys(("a/src/bare.rs", "b/src/lib.rs"), "fn f() -> Result<u8> {}\n")
    files |= {"a/src/env.rs": "", "a/src/map.rs": "fn f() -> Either<u8> {}\n"}
    project.write(files | {"a/src/lib.rs": "pub type Result<T, E = Error> = Std<T, E>;\n"})
    said = advice(project, "cargo check", output)
    assert wanted in said if wanted else not said


@pytest.mark.parametrize(
    ("file", "line", "output"),
    [
        ("a.rs", "    pub fn {}(&self) {{}}", "error[E0599]: no method named `old_one` found"),
        ("é b.ts", "export const {} = 1;", "TypeError: (0 , old_one) is not a function"),
        (
            "a.go",
            "func (s *S) {}() {{}}",
            "s.old_one undefined (type S has no field or method old_one)",
        ),
        ("a.py", "    def {}(self): ...", "AttributeError: 'A' object has no attribute 'old_one'"),
    ],
)
def test_where_a_name_went(project, file, line, output):
    project.commit({file: line.format("old_one") + "\n", f"user{file}": "old_one()\n"})
    assert advice(project, "make", output) == ""
    project.write({file: line.format("new_one") + "\n"})
    renamed = f"`old_one` in {file} was renamed to `new_one` by "
    assert advice(project, "make", output) == f"{renamed}a change that is not yet committed."
    assert advice(project, "make", f"{output}. Did you mean 'new_one'?") == ""
    project.commit(message="Say it better")
    project.commit({"other": ""})
    commit = project.git("log", "-1", "--format=%h %s (%an)", "HEAD^").strip()
    assert advice(project, "make", output) == f"{renamed}the commit {commit}."
    project.write({f"moved{file}": line.format("old_one") + "\n"})
    assert advice(project, "make", output) == ""


def test_a_removed_definition_is_told_and_a_local_variable_is_not(project):
    project.commit({"a.ts": "function gone() {\n  const own = 1;\n}\n", "b.ts": "gone(own);\n"})
    project.write({"a.ts": ""})
    assert "`gone` was removed from a.ts" in advice(project, "make", "gone is not defined")
    assert advice(project, "make", "own is not defined") == ""


def test_lint_in_files_that_this_work_left_alone(project):
    project.commit({"old.sh": "", "new.sh": ""})
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    old, new = (f"{name}.sh:1:1: warning: Quote this. [SC2046]\n" for name in ("old", "new"))
    assert advice(project, "shellcheck", old) == ""
    project.commit({"new.sh": "ls\n"})
    assert "is in old.sh, unchanged since" in advice(project, "shellcheck", old)
    assert advice(project, "shellcheck", old + new) == ""
    project.write({".gitignore": "made.sh\n", "made.sh": ""})
    assert advice(project, "shellcheck", old.replace("old", "made")) == ""


def test_commitlint_gets_one_of_the_projects_own_messages_as_an_example(project):
    project.commit({"a": ""}, "feat(cli): add a flag")
    project.commit({"b": ""}, "Merge it")
    output = "✖   type may not be empty [type-empty]\nhusky - commit-msg script failed (code 1)\n"
    assert "such as `feat(cli): add a flag`" in advice(project, "git commit -m A", output)


def test_commitlint_is_not_spoken_for_where_the_messages_have_another_form(project):
    project.commit({"a": ""}, "[SHOP-1] feat: add a flag")
    assert advice(project, "git commit -m A", "✖   type may not be empty [type-empty]\n") == ""


def test_another_function_in_the_same_place_is_no_rename(project):
    project.commit({"a.ts": "function start() {\n  open();\n}\n", "b.ts": "start();\n"})
    project.write({"a.ts": "function stop() {\n  close();\n}\n"})
    assert "`start` was removed from a.ts" in advice(project, "make", "start is not defined")


def test_a_launcher_that_passed_over_the_declared_version_is_named(project):
    project.write({"package.json": package(devDependencies={"typescript": "5"}), "bun.lock": ""})
    said = advice(project, "bunx tsc", OLD_OPTION)
    assert "own typescript is not installed" in said and "`bun install`" in said
    for line in ("tsc", "bunx tsc@7", "npx -p typescript@7 tsc", "bunx tsgo"):
        assert advice(project, line, OLD_OPTION) == ""
    project.write({"node_modules/.bin/tsc": ""})
    (project / "node_modules/.bin/tsc").chmod(0o755)
    assert advice(project, "bunx tsc", OLD_OPTION) == ""
