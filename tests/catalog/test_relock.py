"""A stale lock is made again by its own tool, aside, and no other version moves."""

import os
import re

import pytest

from support import needs
from support.drift import do, left, package, pyproject, repaired
from support.registry import Registry
from support.wheels import Index


@pytest.fixture
def index(tmp_path, monkeypatch):
    needs("uv")
    index = Index(tmp_path / "index", monkeypatch)
    index.add("six")
    index.add("toolz")
    return index


def changed(result):
    return [name for each in result["detours"] for name in each["changed"]]


def test_uv_locks_a_workspace_in_a_subfolder_for_make(project, index):
    members = '[tool.uv.workspace]\nmembers = ["libs/*"]\n'
    core = "my api/libs/core/pyproject.toml"
    project.write({"my api/pyproject.toml": pyproject(more=members)})
    project.write({core: pyproject("six", name="core"), "other/uv.lock": ""})
    project.write({"Makefile": "check:\n\t$(MAKE) -C 'my api'\n"})
    project.write({"my api/Makefile": "all:\n\tuv lock --check\n"})
    do(project, "uv", "lock", cwd="my api")
    project.write({"my api/uv.lock": project.read("my api/uv.lock").replace("\n", "\r\n").encode()})
    project.commit({core: pyproject("six", "toolz", name="core")})
    index.add("six", "2.0")
    before = project.snapshot()

    waiting = project.json("run", "--", "sh", "-c", "cd 'my api' && uv lock --check")
    assert (waiting["status"], project.snapshot()) == ("NEEDS_CONFIRMATION", before)

    assert changed(repaired(project, needs("make"), "check")) == ["my api/uv.lock"]
    assert 'name = "six"\r\nversion = "1.0"' in project.read("my api/uv.lock")
    assert 'name = "toolz"' in project.read("my api/uv.lock")
    assert project.detour("undo").returncode == 0
    assert project.snapshot() == before


def test_a_version_moves_only_where_the_manifest_asks(project, index):
    project.write({"pyproject.toml": pyproject("six", "toolz")})
    do(project, "uv", "lock")
    index.add("six", "2.0")
    index.add("toolz", "2.0", requires=["six>=2"])
    index.add("eager", requires=["six>=2"])

    project.commit({"pyproject.toml": pyproject("six", "toolz", "eager")})
    assert "would also move six 1.0 -> 2.0" in left(project, "uv", "lock", "--check")
    lock = project.read("uv.lock")
    project.write({"uv.lock": lock.replace("\n", " \n").encode()})
    assert "cannot read the versions in uv.lock" in left(project, "uv", "lock", "--check")
    project.commit({"pyproject.toml": pyproject("six", "toolz==9"), "uv.lock": lock})
    assert "No solution" in left(project, "uv", "lock", "--check")
    project.commit({"pyproject.toml": pyproject("six", "toolz>=2")})
    repaired(project, "uv", "lock", "--check")
    assert project.read("uv.lock").count('version = "2.0"') == 2


def test_a_test_that_prints_the_hint_is_not_obeyed(project, index):
    project.write({"pyproject.toml": pyproject("six")})
    do(project, "uv", "lock")
    test = """
        import subprocess, unittest
        class T(unittest.TestCase):
            def test_it(self):
                self.assertEqual(subprocess.call(["uv", "lock", "--check"]), 0)
    """
    project.commit({"pyproject.toml": pyproject("toolz"), "test_it.py": test})
    assert "relock" not in left(project, "sh", "-c", "true; python -m unittest; exit 1")


def test_poetry_keeps_its_pins(project, index):
    source = '[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "own"\n'
    source += f'url = "{index.url}"\n'
    project.write({"pyproject.toml": pyproject("six==1.0", more=source)})
    do(project, needs("poetry"), "lock", env={"POETRY_VIRTUALENVS_CREATE": "false"})
    index.add("six", "2.0")
    project.commit({"pyproject.toml": pyproject("six", "toolz", more=source)})

    result = repaired(project, "poetry", "check", "--lock")

    assert changed(result) == ["poetry.lock"]
    assert 'name = "six"\nversion = "1.0"' in project.read("poetry.lock")


@pytest.mark.parametrize(
    "command",
    [
        "npm ci",
        "pnpm install --frozen-lockfile",
        "yarn --frozen-lockfile",
        "yarn --immutable",
        "bun install --frozen-lockfile",
    ],
)
def test_node_keeps_the_pin_of_a_loosened_range(project, tmp_path, monkeypatch, command):
    registry = Registry(tmp_path / "registry", monkeypatch)
    if "--immutable" in command:
        registry.use_berry()
        project.write({"web/.yarnrc.yml": "nodeLinker: node-modules\n", "web/yarn.lock": ""})
    manager = needs(command.split()[0])
    registry.add("ms")
    registry.add("kleur")
    project.write({"web/package.json": package(dependencies={"ms": "1.0.0"})})
    do(project, manager, "install", cwd="web", env={"YARN_ENABLE_IMMUTABLE_INSTALLS": "false"})
    registry.add("ms", "1.1.0")
    wanted = {"kleur": "1", "local": "file:../local", "ms": "^1.0.0"}
    project.write({"local/package.json": package("local"), ".gitignore": "node_modules\n"})
    project.commit({"web/package.json": package(dependencies=wanted)})

    [lock] = changed(repaired(project, *command.split(), cwd="web"))

    assert "kleur" in project.read(lock)
    assert "1.1.0" not in project.read(lock)
    assert '"1.0.0"' in project.read("web/node_modules/ms/package.json")


def test_cargo_keeps_its_pins_and_sees_a_neighbour(project, monkeypatch):
    cargo = needs("cargo")
    monkeypatch.setenv("RUSTUP_HOME", f"{cargo.rpartition('/.cargo/')[0]}/.rustup")

    def crate(folder, name, version, needed=""):
        manifest = f'[package]\nname = "{name}"\nversion = "{version}"\n[dependencies]\n{needed}'
        files = {"Cargo.toml": manifest, "src/lib.rs": "", ".cargo-checksum.json": '{"files": {}}'}
        project.write({f"{folder}/{file}": text for file, text in files.items()})

    sources = '[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "../crates"\n'
    project.write({".cargo/config.toml": sources})
    crate("../crates/old", "colour", "1.0.0")
    crate(".", "app", "0.1.0", 'colour = "1"\n')
    do(project, "cargo", "generate-lockfile")
    crate("../crates/new", "colour", "1.1.0")
    crate("../util", "util", "0.1.0")
    crate(".", "app", "0.2.0", 'colour = "1"\nutil = { path = "../util" }\n')

    assert changed(repaired(project, "cargo", "tree", "--locked")) == ["Cargo.lock"]
    assert 'name = "colour"\nversion = "1.0.0"' in project.read("Cargo.lock")


def test_go_tidies_and_vendors_and_spares_uncommitted_work(project, monkeypatch):
    needs("go")
    monkeypatch.setenv("GOPROXY", "off")
    for name in ("lib", "extra"):
        project.write({f"../{name}/go.mod": f"module example.com/{name}\n\ngo 1.23\n"})
        project.write({f"../{name}/{name}.go": f"package {name}\n"})
    manifest = "module example.com/app\n\ngo 1.23\n"
    manifest += "".join(f"\nreplace example.com/{n} => ../{n}\n" for n in ("lib", "extra"))
    project.write({"go.mod": manifest, "a.go": 'package app\n\nimport _ "example.com/lib"\n'})
    assert changed(repaired(project, "go", "mod", "tidy", "-diff")) == ["go.mod"]
    do(project, "go", "mod", "vendor")
    project.commit({"b.go": 'package app\n\nimport _ "example.com/extra"\n'})
    do(project, "go", "mod", "tidy")

    project.write({"vendor/example.com/lib/lib.go": "package lib // mine\n"})
    assert "example.com/lib/lib.go" in left(project, "go", "list", "./...")
    project.git("checkout", "vendor")
    before = project.snapshot()
    made = changed(repaired(project, "go", "list", "./..."))

    assert made == ["vendor/example.com/extra/extra.go", "vendor/modules.txt"]
    assert (project.detour("undo").returncode, project.snapshot()) == (0, before)


def test_go_vendors_a_workspace_from_one_of_its_modules(project, monkeypatch):
    needs("go")
    monkeypatch.setenv("GOPROXY", "off")
    project.write(
        {"lib/go.mod": "module example.com/lib\n\ngo 1.23\n", "lib/a.go": "package lib\n"}
    )
    manifest = "module example.com/app\n\ngo 1.23\n"
    project.write({"go.work": "go 1.23\n\nuse ./app\n", "app/go.mod": manifest})
    project.commit({"vendor/modules.txt": "## workspace\n"})
    manifest += "\nrequire example.com/lib v1.0.0\n\nreplace example.com/lib => ../lib\n"
    project.write(
        {"app/go.mod": manifest, "app/a.go": 'package app\n\nimport _ "example.com/lib"\n'}
    )
    before = project.snapshot()

    made = changed(repaired(project, "go", "list", "./...", cwd="app"))

    assert made == ["vendor/example.com/lib/a.go", "vendor/modules.txt"]
    assert (project.detour("undo").returncode, project.snapshot()) == (0, before)


def test_a_merge_keeps_both_sides_pins_for_bun_or_is_put_back(project, tmp_path, monkeypatch):
    registry = Registry(tmp_path / "registry", monkeypatch)

    def adding(*names):
        registry.add(names[-1])
        project.write({"package.json": package(dependencies=dict.fromkeys(names, "^1.0.0"))})
        do(project, needs("bun"), "install", "--lockfile-only")
        project.commit()
        registry.add(names[-1], "1.1.0")

    adding("aa")
    project.git("switch", "-qc", "side")
    adding("aa", "bb")
    project.git("switch", "-q", "main")
    adding("aa", "cc")
    project.write(
        {"../bin/bun": f'#!/bin/sh\nrm bun.lock; exec "{needs("bun")}" "$@" --no-cache\n'}
    )
    (tmp_path / "bin/bun").chmod(0o755)
    forgetful = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}

    refused = project.json("run", "--yes", "--", "git", "merge", "side", env=forgetful)
    assert "would also move aa 1.0.0 -> 1.1.0" in refused["handoff"]
    project.git("merge", "--abort")
    repaired(project, "git", "merge", "--no-edit", "side")
    assert re.findall(r'"(\w+)@1.0.0"', project.read("bun.lock")) == ["aa", "bb", "cc"]
