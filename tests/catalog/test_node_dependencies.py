import json

import pytest

from detour.core.errors import DetourError
from detour.core.model import Failure, Step
from detour.diagnose import diagnose
from detour.ecosystems.node import dep_fix
from detour.ecosystems.node.declaring import declare
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree
from support import needs
from support.registry import Registry
from support.wheels import killing, listing

MANAGERS = ["npm", "pnpm", "yarn"]


@pytest.fixture
def registry(tmp_path, monkeypatch):
    needs("npm")
    registry = Registry(tmp_path / "registry", monkeypatch)
    registry.add("ms")
    registry.add("kleur")
    mark = "node -e \"require('fs').writeFileSync('script-ran', '')\""
    registry.add("debug", dependencies={"ms": "^1.0.0"}, scripts={"postinstall": mark})
    return registry


def package(**fields):
    return json.dumps({"name": "shop", "version": "1.0.0", **fields}, indent=4) + "\n"


def run(project, *flags, command=("node", "app.js")):
    return project.json("run", "--yes", *flags, "--", *command)


def install(project, manager):
    done = project.call(needs(manager), "install", "--ignore-scripts")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_well_known_package_is_added_without_scripts_and_undone(project, registry, manager):
    project.commit(
        {"app.js": "require('debug')", "package.json": package(dependencies={"kleur": "1"})}
    )
    install(project, manager)
    before, entries = project.snapshot(), listing(project / "node_modules")

    result = run(project)

    assert result["status"] == "REPAIRED", result["handoff"]
    assert '        "debug": "^1.0.0",\n' in project.read("package.json")
    [lock] = project.root.glob("*lock*")
    assert set(result["detours"][0]["changed"]) == {"package.json", lock.name}
    assert not (project / "node_modules/debug/script-ran").exists()
    assert project.detour("undo").returncode == 0
    assert (project.snapshot(), listing(project / "node_modules")) == (before, entries)


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_fresh_checkout_gets_the_locked_versions(project, registry, manager):
    registry.add("@acme/tool", code="#!/usr/bin/env node\n", bin={"tool": "index.js"})
    declared = {"@acme/tool": "^1.0.0"}
    project.commit(
        {"app.js": "require('@acme/tool')", "package.json": package(dependencies=declared)}
    )
    install(project, manager)
    (project / "node_modules").rename(project.root.parent / "elsewhere")
    registry.add("@acme/tool", "1.1.0")
    before = project.snapshot()

    result = run(project)

    assert result["status"] == "REPAIRED", result["handoff"]
    assert json.loads(project.read("node_modules/@acme/tool/package.json"))["version"] == "1.0.0"
    assert project.detour("undo").returncode == 0
    assert project.snapshot() == before
    assert not (project / "node_modules").exists()


def test_a_test_import_is_for_development_and_scripts_can_be_allowed(project, registry):
    project.commit({"test/a.js": "require('debug')", "package.json": package()})
    result = run(project, "--allow", "install-scripts", command=("node", "test/a.js"))
    assert result["status"] == "REPAIRED", result["handoff"]
    assert json.loads(project.read("package.json"))["devDependencies"] == {"debug": "^1.0.0"}
    assert (project / "node_modules/debug/script-ran").exists()
    assert not (project / "package-lock.json").exists()


def test_a_workspace_member_declares_for_itself(project, registry):
    member = {"apps/a/package.json": package(name="a"), "apps/a/app.js": "require('ms')"}
    project.commit({"package.json": package(workspaces=["apps/*"]), **member})
    install(project, "npm")
    result = run(project, command=("node", "apps/a/app.js"))
    assert result["status"] == "REPAIRED", result["handoff"]
    assert "ms" in json.loads(project.read("apps/a/package.json"))["dependencies"]


def _members_missing(project, names, **fields):
    """Packages whose `app.ts` imports one name each, and what tsc says of it from inside them."""
    files = {"package.json": package(), "pnpm-workspace.yaml": "packages: [apps/*]"}
    for member, name in names.items():
        files[f"apps/{member}/package.json"] = package(name=member, **fields)
        files[f"apps/{member}/app.ts"] = f"import '{name}';\n"
    project.commit(files)
    return "app.ts(1,8): error TS2307: Cannot find module '{}' or its type declarations.\n"


def _proposal(project, output):
    failure, step = Failure(output, "make check", 1), Step("step", ("make", "check"))
    findings = diagnose(failure).findings
    return dep_fix.propose(Situation(Worktree(project.root), project.root, step, failure, findings))


@pytest.mark.parametrize("root_has_the_file", [False, True])
def test_a_members_package_is_never_declared_at_the_root(project, root_has_the_file):
    needs("pnpm")
    error = _members_missing(project, {"a": "ms", "b": "debug"}).format("ms")
    project.write({"app.ts": ""} if root_has_the_file else {})
    assert "in that package's folder" in str(_proposal(project, error).reason)
    failed = " ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command failed with exit code 2: tsc\n"
    fix = _proposal(project, f"{error}undefined\n{project.root}/apps/a:\n{failed}")
    assert str(fix.summary) == "install and declare ms in apps/a/package.json"


def test_the_member_that_declares_a_package_is_the_one_that_lacks_it(project):
    needs("pnpm")
    error = _members_missing(project, {"a": "ms", "b": "ms"}, dependencies={"ms": "1"})
    assert "what apps/a/package.json declares" in str(
        _proposal(project, error.format("ms")).summary
    )


def test_one_member_does_not_declare_for_another(project):
    needs("pnpm")
    error = _members_missing(project, {"a": "ms", "b": "debug"})
    fix = _proposal(project, f"apps/a/{error.format('ms')}apps/b/{error.format('debug')}")
    assert str(fix.summary) == "install and declare ms in apps/a/package.json"


def test_a_declared_program_is_installed_for_a_script(project, registry):
    registry.add("checker", code="#!/usr/bin/env node\n", bin={"checker": "index.js"})
    fields = {"scripts": {"test": "checker"}, "devDependencies": {"checker": "1"}}
    project.commit({"package.json": package(**fields)})
    result = run(project, command=("npm", "test"))
    assert result["status"] == "REPAIRED", result["handoff"]


def test_a_name_is_never_guessed(project, registry):
    registry.add("ledger-rules")
    project.commit({"app.js": "require('ledger-rules')", "package.json": package()})
    assert "does not guess" in run(project)["handoff"]
    assert not (project / "node_modules").exists()


@pytest.mark.parametrize("options", [{"baseUrl": "./lib"}, {"paths": {"debug": ["lib/debug"]}}])
def test_a_module_that_the_settings_map_is_not_fetched(project, registry, options):
    files = {"app.js": "require('debug')", "lib/debug.js": "", "package.json": package()}
    project.commit({**files, "jsconfig.json": json.dumps({"compilerOptions": options})})
    assert "this project's own" in run(project)["handoff"]


@pytest.mark.parametrize("manager", ["npm", "yarn"])
def test_a_package_that_the_manager_would_prune_stops_the_install(project, registry, manager):
    project.commit(
        {"app.js": "require('ms')", "package.json": package(dependencies={"kleur": "1"})}
    )
    install(project, manager)
    project.write({"node_modules/by-hand/package.json": package(name="by-hand")})
    before = project.snapshot()
    assert "would change" in run(project)["handoff"]
    assert project.snapshot() == before


def test_every_package_that_the_step_loads_comes_in_one_attempt(project, registry):
    library = "import fs from 'fs'\nimport {\n} from 'kleur'\n/*\nimport 'axios'\n*/\nimport 'ms'\n"
    files = {"app.js": "import './lib.js'\nimport 'debug'\n", "lib.js": library}
    project.commit({**files, "package.json": package(type="module")})
    result = run(project)
    assert (result["status"], result["detour_attempts"]) == ("REPAIRED", {"dep-fix": 1})
    assert json.loads(project.read("package.json"))["dependencies"].keys() == {
        "debug",
        "kleur",
        "ms",
    }


def test_undo_works_after_a_kill_during_the_install(project, registry, tmp_path):
    project.commit(
        {"app.js": "require('debug')", "package.json": package(dependencies={"kleur": "1"})}
    )
    install(project, "npm")
    before = project.snapshot()
    env = killing("npm", tmp_path)

    assert project.detour("run", "--yes", "--", "node", "app.js", env=env).returncode == -9

    assert (project / "node_modules/debug").exists()
    assert project.detour("undo").returncode == 0
    assert project.snapshot() == before


def test_an_untyped_package_gets_its_types_for_development(project, registry):
    types = {"index.d.ts": "export declare const second: number\n"}
    registry.add("@types/ms", files=types, types="index.d.ts")
    source = "import { second } from 'ms'\nexport const minute = 60 * second\n"
    project.commit({"app.ts": source, "package.json": package(dependencies={"ms": "1"})})
    install(project, "npm")
    result = run(project, command=(needs("tsc"), "--noEmit", "--strict", "app.ts"))
    assert result["status"] == "REPAIRED", result["handoff"]
    assert json.loads(project.read("package.json"))["devDependencies"] == {"@types/ms": "^1.0.0"}


def test_a_failed_install_is_quoted_without_its_progress(project, registry):
    project.commit(
        {"app.js": "require('dayjs')", "package.json": package(dependencies={"ms": "1"})}
    )
    install(project, "pnpm")
    handoff = run(project)["handoff"]
    assert "404" in handoff
    assert "Progress" not in handoff


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_save_to_the_manifest_during_the_install_is_kept(project, registry, manager):
    project.commit(
        {"app.js": "require('ms')", "package.json": package(dependencies={"kleur": "1"})}
    )
    install(project, manager)

    def save(path):
        if path.startswith("/ms-"):  # by then the manager has read the manifest
            saved = json.loads(project.read("package.json")) | {"description": "mine"}
            project.write({"package.json": json.dumps(saved)})

    registry.hear = save
    result = project.json("run", "--yes", "--", "node", "app.js", env={"CI": "true"})

    assert result["status"] == "REPAIRED", result["handoff"]
    manifest = json.loads(project.read("package.json"))
    assert (manifest["description"], manifest["dependencies"]["ms"]) == ("mine", "^1.0.0")
    assert "ms" in next(project.root.glob("*lock*")).read_text()


@pytest.mark.parametrize(
    ("manager", "settings", "wanted"),
    [
        ("npm", {".npmrc": "save-exact=true\n"}, "1.0.0"),
        ("pnpm", {".npmrc": "save-prefix=~\n"}, "~1.0.0"),
        ("yarn", {".yarnrc": 'save-prefix ""\n'}, "1.0.0"),
    ],
)
def test_the_manifest_is_what_the_manager_would_write(project, registry, manager, settings, wanted):
    files = {"app.js": "require('debug')", "package.json": package(dependencies={"kleur": "1"})}
    project.commit(files | settings)
    install(project, manager)
    assert run(project)["status"] == "REPAIRED"
    ours = project.read("package.json")
    assert project.detour("undo").returncode == 0
    assert project.call(manager, "add", "--ignore-scripts", "debug").returncode == 0
    assert ours == project.read("package.json")
    assert json.loads(ours)["dependencies"]["debug"] == wanted


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}", '{\n  "dependencies": {\n    "ms": "1"\n  }\n}'),
        (
            '\ufeff{\r\n\t"name": "café"\r\n}\r\n',
            '\ufeff{\r\n\t"name": "café",\r\n\t"dependencies": {\r\n\t\t"ms": "1"\r\n\t}\r\n}\r\n',
        ),
        ("{ broken", None),
        ("[]", None),
        ('{"dependencies": 3}', None),
    ],
)
def test_a_manifest_keeps_its_form_or_is_left(tmp_path, before, after):
    (path := tmp_path / "package.json").write_bytes(before.encode())
    if after:
        assert declare(path, {"ms": "dependencies"}, {"ms": "1"}).after == after.encode()
    else:
        with pytest.raises(DetourError, match="cannot edit"):
            declare(path, {"ms": "dependencies"}, {"ms": "1"})


@pytest.mark.parametrize("words", [["test"], ["exec", "tool"]])
def test_a_members_tool_is_installed_and_the_skipped_set_up_is_named(project, registry, words):
    registry.add("tool", code="#!/usr/bin/env node\n", bin={"tool": "index.js"})
    member = package(name="a", scripts={"test": "tool"}, devDependencies={"tool": "1"})
    files = {"package.json": package(scripts={"prepare": "husky"}), "apps/a/package.json": member}
    project.commit(files | {"pnpm-workspace.yaml": "packages: [apps/*]"})
    done = project.detour("run", "--yes", "--", needs("pnpm"), "--filter", "a", *words)
    assert (project / "apps/a/node_modules/.bin/tool").exists(), done.stderr
    assert (done.returncode == 0) == (words == ["test"]), "an unknown program is not run again"
    assert "`pnpm run prepare`" in done.stderr


def test_a_later_fix_adds_the_types_of_a_package_that_is_installed(project, registry):
    registry.add("@types/ms")
    project.commit({"a.ts": "", "package.json": package(dependencies={"ms": "1"})})
    install(project, "npm")
    said = "a.ts(1,16): error TS7016: Could not find a declaration file for module 'ms'."
    waiting = project.json("run", "--", "node", "-e", f"console.log(`{said}`); process.exit(2)")
    project.detour(*waiting["next_command"].split()[1:])
    assert "@types/ms" in project.read("package.json")
