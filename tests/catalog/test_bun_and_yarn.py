"""dep-fix with Bun, and with Yarn 2 and later."""

import json
import shutil

import pytest

from support import needs
from support.registry import Registry
from support.wheels import listing

MARK = "node -e \"require('fs').writeFileSync(process.env.HOME + '/script-ran', '')\""


@pytest.fixture
def registry(tmp_path, monkeypatch):
    registry = Registry(tmp_path / "registry", monkeypatch)
    registry.add("ms")
    registry.add("kleur")
    registry.add("debug", dependencies={"ms": "^1.0.0"}, scripts={"postinstall": MARK})
    return registry


def package(**fields):
    """On one line, which no manager would leave as it is."""
    return json.dumps({"name": "shop", "dependencies": {"kleur": "1"}, **fields})


def files(project):
    """Without the cache that any `yarn` command rewrites."""
    return {name: file for name, file in project.snapshot().items() if "install-state" not in name}


def install(project, manager):
    done = project.call(needs(manager), "install", env={"YARN_ENABLE_IMMUTABLE_INSTALLS": "0"})
    assert done.returncode == 0, done.stdout + done.stderr


def repair(project, *command):
    result = project.json("run", "--yes", "--", *command, env={"CI": "true"})
    assert result["status"] == "REPAIRED", result["handoff"]
    return result


@pytest.mark.parametrize("folder", [".", "apps/a"])
def test_bun_adds_a_known_package_and_guesses_none(project, registry, folder):
    top = {"package.json": package(name="top", workspaces=["apps/*"])}  # isolated, as pnpm's
    sources = {f"{folder}/app.ts": "import 'debug'", f"{folder}/odd.ts": "import 'ledger-rules'"}
    settings = {"bunfig.toml": "[install]\nexact = true\n"}
    project.commit(top | {f"{folder}/package.json": package()} | sources | settings)
    install(project, "bun")
    before, entries = project.snapshot(), listing(project / "node_modules")

    near_miss = project.json("run", "--yes", "--", "bun", f"{folder}/odd.ts")
    assert "does not guess" in near_miss["handoff"]
    repair(project, "bun", f"{folder}/app.ts")

    assert json.loads(project.read(f"{folder}/package.json"))["dependencies"]["debug"] == "1.0.0"
    assert "debug@1.0.0" in project.read("bun.lock")
    assert project.detour("undo").returncode == 0
    assert (project.snapshot(), listing(project / "node_modules")) == (before, entries)


def test_bun_gives_a_fresh_checkout_the_locked_versions(project, registry):
    project.commit({"package.json": package(), "app.ts": "import 'kleur'"})
    install(project, "bun")
    shutil.rmtree(project / "node_modules")
    registry.add("kleur", "1.1.0")
    repair(project, "bun", "build", "app.ts")
    assert json.loads(project.read("node_modules/kleur/package.json"))["version"] == "1.0.0"


@pytest.mark.parametrize("linker", ["node-modules", "pnp"])
@pytest.mark.long
def test_yarn_adds_a_package_and_keeps_a_save(project, registry, isolated, linker):
    registry.use_berry()
    settings = f"nodeLinker: {linker}\nenableGlobalCache: false\nenableScripts: true\n"
    sources = {"app.js": "require('debug')", ".yarnrc.yml": settings}
    project.commit({"package.json": package(), **sources})
    install(project, "yarn")
    project.write({".yarn/cache/kept.zip": "unused"})
    before = files(project)

    repair(project, "yarn", "node", "app.js")
    assert json.loads(project.read("package.json"))["dependencies"]["debug"] == "^1.0.0"
    assert not (isolated / "script-ran").exists()
    assert project.detour("undo").returncode == 0
    assert files(project) == before

    def save(path):
        if path.startswith("/debug-"):  # by then Yarn has read the manifest
            saved = json.loads(project.read("package.json")) | {"description": "mine"}
            project.write({"package.json": json.dumps(saved)})

    shutil.rmtree(isolated / ".yarn")
    registry.hear = save
    repair(project, "yarn", "node", "app.js")
    assert json.loads(project.read("package.json"))["description"] == "mine"


@pytest.mark.long
def test_plug_n_play_gets_its_archives_back_and_needs_yarn(project, registry, isolated):
    registry.use_berry()
    project.commit({"package.json": package(), "app.js": "require('kleur')"})
    install(project, "yarn")
    bare = project.json("run", "--yes", "--", "node", "app.js")
    assert "`yarn node`" in bare["handoff"]
    shutil.rmtree(isolated / ".yarn/berry/cache")
    assert repair(project, "yarn", "node", "app.js")["detours"][0]["changed"] == []


def test_yarn_1_is_not_let_at_a_newer_lock(project, registry):
    needs("yarn")
    lock = "# generated\n\n__metadata:\n  version: 8\n"
    project.commit({"package.json": package(), "yarn.lock": lock, "app.js": "require('kleur')"})
    assert "needs Yarn 2" in project.json("run", "--yes", "--", "node", "app.js")["handoff"]
    assert project.read("yarn.lock") == lock
