"""A command that rewrites files is never taken for a check."""

import json
import random
import tomllib

import pytest

from detour.engine.init.first_config import write_first_config
from detour.fix.rewriting import writes
from detour.fix.tasks import calls_of
from support import needs
from support.node import package
from support.runs import flow

pytestmark = pytest.mark.quick

DJANGO = ("check", "makemigrations --check --dry-run")


def rewrites(project, line):
    return any(map(writes, calls_of(line, project.root)))


@pytest.mark.parametrize(
    "line",
    [
        *("prettier --write .", "npx prettier -w .", "tsc && eslint --fix src", "ruff format ."),
        *("uv run ruff check --fix", "python -m black .", "isort .", "cargo +nightly fmt"),
        *("gofmt -s -w .", "gofmt -lw .", "go fmt ./...", "biome check --write", "jest -u"),
        *("sed -i.bak s/a/b/ x", "cross-env CI=1 black .", "yarn prettier -w .", "dprint fmt"),
        *("concurrently 'tsc' 'eslint --fix .'", "git ls-files | xargs clang-format -i"),
    ],
)
def test_commands_that_write(project, line):
    assert rewrites(project, line)


@pytest.mark.parametrize(
    "line",
    [
        *("prettier --check .", "eslint --fix-dry-run .", "ruff format --check", "ruff check ."),
        *("black --diff .", "isort -c .", "cargo fmt -- --check", "gofmt -l .", "biome format"),
        *("echo try --fix", "eslint --format json", "jest -i", "tsc -w", "sed -n 1p x"),
        *("golangci-lint run --fix=false", "eslint -f unix .", "pytest tests/format"),
    ],
)
def test_commands_that_only_check(project, line):
    assert not rewrites(project, line)


@pytest.mark.parametrize("tool", ["black .", "black --check ."])
@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("npm run lint", {"package.json": package(lint="yarn tidy", tidy="TOOL")}),
        ("npm run lint", {"package.json": package(lint="tsc", prelint="TOOL")}),
        ("npm test", {"package.json": package(test="run-s 'lint:*'", lint_py="TOOL")}),
        ("npm test", {"package.json": package(test="concurrently npm:a:*", a_b="TOOL")}),
        ("pnpm -r lint", {"parts/a/package.json": package(lint="TOOL")}),
        ("cd a && npm run lint", {"a/package.json": package(lint="TOOL")}),
        ("npm run a", {"package.json": package(a="make b"), "Makefile": "b:\n\t@TOOL\n"}),
        ("make lint", {"Makefile": "lint: one two # all\r\none:\r\n\ttrue\r\ntwo: ; TOOL\r\n"}),
        ("make lint", {"Makefile": "A := TOOL\nB = $(A)\nlint:\n\tcd x\n\t-${B}\n"}),
        ("make lint", {"Makefile": "lint:\n\t$(MAKE) -C a\n", "a/Makefile": "all:\n\tTOOL\n"}),
        ("make lint", {"Makefile": "include a.mk\nlint: a lint\n", "a.mk": "a:\n\tTOOL\n"}),
        ("make a", {"Makefile": "a:\n\t$(PY) -m TOOL\n"}),
        ("make a", {"Makefile": "PY := $(shell which python3)\na:\n\t$(PY) -m TOOL\n"}),
        ("./tidy", {"tidy": "#!/usr/bin/env bash\nset -e\nTOOL\n./tidy\n"}),
        ("bash -e a.sh", {"a.sh": "TOOL\n"}),
        ("just a", {"justfile": "x := 'y'\na n='1': b\n  true\n\n@b:\n  -TOOL\n"}),
        ("cd a && npm test", {"package.json": package(test="TOOL"), "a/b": ""}),
        ("git commit", {"lefthook.yml": "pre-commit:\n  jobs:\n    - run: 'TOOL {files}'\n"}),
        ("pre-commit run", {".pre-commit-config.yaml": "- id: a\n  entry: TOOL\n"}),
    ],
)
def test_scripts_and_targets_are_followed(project, line, files, tool):
    project.write({name: text.replace("TOOL", tool).encode() for name, text in files.items()})
    assert rewrites(project, line) == (tool == "black .")


def test_a_commit_is_followed_through_husky_into_lint_staged(project):
    settings = '{"lint-staged": {"*.{a,b}": ["oxlint -D style"]}}'
    project.write({".husky/pre-commit": "npx lint-staged\n", "package.json": settings})
    assert calls_of("git commit -m a", project.root)[-1].argv == ("oxlint", "-D", "style")


def test_any_text_is_read_to_an_end(project):
    pieces = ["a", "b", ":", "\n", "\t", " ", "=", "$(a)", "make ", "npm run ", "cd ", "'", "-C"]
    pieces += ["include ", "\0", "*", "[", "/", "..", ";", "é", "\\\n", "sh ", "yarn "]
    dice = random.Random(14)
    for _ in range(300):
        text, line = ("".join(dice.choices(pieces, k=count)) for count in (40, 8))
        project.write({"Makefile": f"{text}\nz:\n\tblack .\n".encode()})
        project.write({"package.json": package(a=line, b="black .")})
        assert rewrites(project, "make a; npm run a; npm run b")


@pytest.mark.parametrize(
    ("files", "steps"),
    [
        ({"package.json": package(lint="eslint .", lint_fix="eslint --fix .")}, ["npm run lint"]),
        ({"package.json": package(lint="eslint --fix", lint_ci="eslint")}, ["npm run lint:ci"]),
        (
            {"package.json": package(lint='tsc && prettier -w "a/**"', lint_ci="npm run lint")},
            ["npx --no-install tsc && npx --no-install prettier 'a/**' --check"],
        ),
        (
            {"package.json": package(lint="npm run a -- --fix", a="eslint ."), "yarn.lock": ""},
            ["yarn run eslint ."],
        ),
        ({"package.json": package(lint="mytool --fix", test="jest")}, ["npm run test"]),
        ({"Makefile": "lint:\n\tblack .\nlint-check:\n\tblack --check .\n"}, ["make lint-check"]),
        ({"Makefile": "lint: fmt\nfmt:\n\truff format *.py\n"}, ["ruff format *.py --check"]),
        ({"ruff.toml": "fix = true\n"}, ["ruff check . --no-fix --no-fix-only"]),
        (
            {"package.json": package(test="vitest", format_check="oxfmt --check"), "bun.lock": ""},
            ["bun run format:check", "CI=true bun run test"],
        ),
        (
            {
                "package.json": '{"packageManager": "pnpm@10.0.0", "scripts": {"lint": "biome ci"},'
                ' "devDependencies": {"@biomejs/biome": "2", "typescript": "7", "prettier": "3"}}',
                **dict.fromkeys(("biome.json", "tsconfig.json"), "{}"),
            },
            ["pnpm run lint", "pnpm exec tsc --noEmit"],
        ),
        (
            {
                "package.json": '{"workspaces": ["*"]}',
                "a/package.json": package(test="jest", lint="eslint --fix"),
            },
            ["npm run test --workspaces --if-present"],
        ),
        (
            {"go.work": "use (\n\t./a // one\n\t./b\n)\n", "vendor/a": "", ".golangci.yml": ""},
            [f"{tool} ./a/... ./b/..." for tool in ("go vet", "golangci-lint run", "go test")],
        ),
        (
            {"Cargo.toml": "[workspace]\n", "justfile": "a:\n  cargo clippy -- -Dwarnings\n"},
            [
                "cargo fmt --all --check",
                "cargo clippy --workspace --all-targets -- -D warnings",
                "cargo test --workspace",
            ],
        ),
        (
            {"manage.py": "import django\n", "tests/test_a.py": ""},
            [f"python manage.py {verb}" for verb in (*DJANGO, "test --noinput")],
        ),
        (
            {"manage.py": "import django\n", "uv.lock": "", "pyproject.toml": "'pytest-django'"},
            [*(f"uv run python manage.py {verb}" for verb in DJANGO), "uv run pytest"],
        ),
    ],
)
def test_init_picks_what_only_checks(project, files, steps):
    write_first_config(str(project.write(files).root))
    assert [step["run"] for step in tomllib.loads(project.read("detour.toml"))["steps"]] == steps


def test_the_format_step_for_go_fails_and_is_repaired(project):
    needs("gofmt")
    project.commit({"go.mod": "module a\n", "a.go": "package  a\n"})
    write_first_config(str(project.root))
    assert project.json("run", "--step", "gofmt")["steps"][0]["status"] == "REPAIRED"
    assert project.read("a.go") == "package a\n"


def test_after_init_broken_code_fails_in_ci(project):
    project.commit({"Makefile": "lint:\n\truff format a.py\n", "a.py": "a=1\n"})
    assert "`make lint` rewrites files" in project.detour("init").stdout
    assert project.detour("run", "--dry-run").returncode == 1
    assert project.read("a.py") == "a=1\n"


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("echo new > clean", "clean"),
        ("echo new > clean; git add clean", "clean"),
        ("echo new > edited", "edited"),
        ("echo old > edited", "edited"),
        ("rm clean", "clean"),
        ("echo old > clean; touch edited; echo x > report", None),
        ("git add -A; git rm -q --cached clean", None),
    ],
)
def test_fail_on_fix_names_the_step_that_rewrote_tracked_files(project, line, named):
    steps = flow({"id": "tidy", "run": line}, {"id": "test", "run": "true"})
    project.commit({"clean": "old\n", "edited": "old\n", "detour.toml": steps})
    project.write({"edited": "mine\n", "untracked": ""})
    done = project.detour("run", "--json", "--fail-on-fix", env={"GITHUB_ACTIONS": "true"})
    result = json.loads(done.stdout)
    assert done.returncode == result["exit_code"] == bool(named)
    if named:
        assert f"Step `tidy` rewrote {named}," in result["handoff"]
        assert "::error title=Detour%3A tidy::" in done.stderr
        assert result["steps"][1]["handoff"] is None


def test_without_the_flag_or_without_git_a_step_may_write(project, tmp_path):
    project.commit({"a": "old\n"})
    write = ("--", "sh", "-c", "echo new > a")
    for done in (
        project.detour("run", *write),
        project.detour("run", "--fail-on-fix", *write, cwd=tmp_path),
    ):
        assert (done.returncode, done.stderr) == (0, "")
