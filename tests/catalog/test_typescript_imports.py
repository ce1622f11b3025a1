"""import-fix and unused imports, with the real compilers."""

import json

import pytest

from detour.core.model import Failure
from detour.diagnose import diagnose
from support import needs
from support.node import package, tsconfig, with_native_tsc
from support.proposing import apply, propose, reason

MODULES = {
    "package.json": "{}",
    "tsconfig.json": tsconfig(),
    "node.d.ts": """
        declare module "fs" { export function readFile(path: string, then: () => void): void; }
        declare module "node:fs" { export * from "fs"; }
        declare module "fs/promises" { export function readFile(path: string): Promise<string>; }
        declare module "node:fs/promises" { export * from "fs/promises"; }
        declare module "picocolors" { const all: { red(a: string): string }; export default all; }
        declare module "node:process" { export const version: string; }
        declare module "node:util" { export function join(a: string): string; }
        declare module "node:path" { export function join(a: string): string; }
        declare module "node:path" { export function round(a: string): string; }
    """,
    "lib/money.ts": """
        export function total(n: number) { return n; }
        export function round(n: number) { return n; }
        export class Purse { size = 1; }
        export interface Coin { size: number }
    """,
    "lib/index.ts": "export * from './money';\n",
    "lib/up.ts": "export const limit = 1, span = 1;\n",
    "lib/down.ts": "export const limit = 2, span = 2;\n",
    "test/helper.ts": "export const sample = 1;\n",
    "lib/user.ts": """
        import { join } from 'node:path';
        import type { Coin } from './money';
        import { limit } from './up';
        export const all: [string, number, Coin?] = [join('a'), limit];
    """,
    "css.d.ts": 'declare module "*.css" { const all: { [a: string]: string }; export default all; }',
    "lib/card.ts": "import styles from './card.css';\nexport const a = styles.a;\n",
    "lib/paint.ts": "import pc from 'picocolors';\nexport const a = pc.red('a');\n",
    "app/all.ts": "import * as Money from '../lib/money';\nexport const a = Money;\n",
    "lib/committed.ts": "import { span } from './down';\nexport const a = span;\n",
}
# A file's text, and the import that it must gain.
REPAIRED = {
    "barrel": ("export const a = total(1);\n", "import { total } from './money';"),
    "merged": (
        "import { round } from './money';\nexport const a = round(total(1));\n",
        "import { round, total } from './money';",
    ),
    "fit": (
        "export const a = readFile('a').then();\n",
        "import { readFile } from 'node:fs/promises';",
    ),
    "habit": ("export const a = join('a');\n", "import { join } from 'node:path';"),
    "habit-of-both": (
        "import {} from 'node:util';\nimport {} from 'node:path';\nexport const a = join('a');\n",
        "join } from 'node:path';",
    ),
    "namespace": ("export const a = Money.total(1);\n", "import * as Money from './money';"),
    "nickname": (
        "import { round } from './money'; // why\nexport const a = [pc.red('a'), round];\n",
        "// why\nimport pc from 'picocolors';\n",
    ),
    "nickname-first": (
        "/* MIT */\n\n'use client';\n/** Red. */\nexport const a = pc.red('a');\n",
        "'use client';\nimport pc from 'picocolors';\n\n/** Red. */",
    ),
    "committed": ("export const a = span;\n", "import { span } from './down';"),
    "type": ("export let a: Coin;\n", "import type { Coin } from './money';"),
    "type-merged": (
        "import type { Purse } from './money';\nexport let a: Coin | Purse;\n",
        "import type { Coin, Purse } from './money';",
    ),
    "type-then-value": (
        "export let a: Purse;\na = new Purse();\n",
        "import { Purse } from './money';",
    ),
    "after-set-up": (
        "import './up';\nexport const a = total(1);\n",
        "import './up';\nimport { total } from './money';\n",
    ),
    "directive": ("'use client';\n\nexport const a = total(1);\n", "'use client';\n\nimport {"),
    "é windows": (
        "\ufeff// 😀\r\n\r\nexport const a = ['😀', total(1)];\r\n",
        "import { total } from './money';\r\n",
    ),
}
# A file's text, and the words of the refusal.
LEFT = {
    "tie": ("export const a = limit;\n", ['"./up"', '"./down"']),
    "other-habit": ("import {} from 'node:util';\nexport const a = join('a');\n", ["any of"]),
    "typo": ("export const a = ttoal(1);\n", ["no module that exports `ttoal`"]),
    "slip": ("const totals = (n: number) => n;\nexport const a = total(1);\n", ["`totals`"]),
    "misfit": ("export const a = total('1');\n", ["does not fit", "'string'"]),
    "anothers-styles": ("export const a = styles.b;\n", ["no module that exports `styles`"]),
    "scope-and-own": ("{\n  let total = 5;\n}\nexport const a = total;\n", ["on line 2"]),
    "other-nickname": ("export const a = pc.count;\n", ['"picocolors" does not fit']),
    "scope": ("{\n  const version = 1;\n}\nexport const a = [version];\n", ["on line 2"]),
    "stranger": ("export const a = round('1');\n", ['"./money" does not fit']),
    "variable": ("export const a = [version];\n", ["variable that was never declared"]),
    "generated": ("// @generated\nexport const a = total(1);\n", ["is generated"]),
    "from-tests": ("export const a = sample;\n", ["no module that exports"]),
}


@pytest.fixture(params=["old", "native"])
def tsc(request, project):
    return with_native_tsc(project) if request.param == "native" else needs("tsc")


def test_the_one_import_is_added_and_every_doubt_is_left(project, tsc, monkeypatch):
    monkeypatch.setattr("detour.fix.drafts._MAX_SHOWN", 99)
    project.commit(MODULES)
    project.write(
        {f"lib/{name}.ts": text.encode() for name, (text, _) in (REPAIRED | LEFT).items()}
    )
    fix = propose("import-fix", project, tsc)
    written = {action.path.stem: action.after.decode() for action in fix.actions}
    assert written.keys() == REPAIRED.keys()
    for name, (text, statement) in REPAIRED.items():
        assert statement in written[name], name
        assert written[name].endswith(text.splitlines(keepends=True)[-1])
    assert written["é windows"].startswith("\ufeff")
    assert "\n" not in written["é windows"].replace("\r\n", "")
    for name, (_, words) in LEFT.items():
        [said] = [str(each) for each in fix.leaves if f"lib/{name}.ts" in str(each)]
        assert all(each in said for each in words), said


def test_a_run_is_repaired_in_the_projects_format_and_undone(project, tsc):
    needs("oxfmt")
    broken = "export const a = total(1)\nexport const b: string = 1\n"
    files = {"money.ts": "export const total = (n: number) => n\n", "a.ts": broken}
    project.commit(files | {"tsconfig.json": tsconfig(), ".oxfmtrc.json": '{"semi": false}'})
    project.commit({"package.json": package(build=tsc)})
    result = project.json("run", "--", needs("npm"), "run", "build")
    assert (result["status"], result["detours"][0]["outcome"]) == ("FAILED", "verified")
    assert project.read("a.ts") == f'import {{ total }} from "./money"\n\n{broken}'
    project.detour("undo")
    assert project.read("a.ts") == broken


@pytest.mark.parametrize("command", ["npm run check --workspaces", "turbo run check --continue"])
def test_members_of_a_workspace_with_files_of_one_name(project, command):
    needs(command.split()[0])
    with_native_tsc(project)
    root = {"name": "all", "packageManager": "npm@10.0.0", "workspaces": ["parts/*"]}
    project.write({"package.json": json.dumps(root), "turbo.json": '{"tasks": {"check": {}}}'})
    for name in "ab":
        files = {
            "package.json": json.dumps(
                {"name": f"@x/{name}", "version": "1.0.0", "scripts": {"check": "tsc"}}
            ),
            "tsconfig.json": tsconfig(),
            "src/index.ts": "export const all = size;\n",
            f"src/{name}.ts": "export const size = 1;\n",
        }
        project.write({f"parts/{name}/{file}": text for file, text in files.items()})
    project.commit()
    quiet = ("env", "TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1")
    fix = propose("import-fix", project, " ".join((*quiet, command)))
    written = {each.path.parts[-3]: each.after.decode().partition("\n")[0] for each in fix.actions}
    assert written == {name: f'import {{ size }} from "./{name}";' for name in "ab"}


def test_with_no_formatter_the_line_follows_the_other_files_and_is_quoted_as_written(project):
    files = {
        "money.ts": "export type Coin = 1\n",
        "other.ts": "import type { Coin } from '@/money'\nexport let a: Coin\n",
        "a.ts": "export let a: Coin\n",
    }
    project.write(files | {"tsconfig.json": tsconfig(paths={"@/*": ["./*"]})})
    fix = apply(propose("import-fix", project, with_native_tsc(project)))
    line = project.read("a.ts").partition("\n")[0]
    assert line == "import type { Coin } from '@/money'"
    assert str(fix.summary) == f"add `{line}` to a.ts"


def test_an_unused_import_goes_unless_a_slip_may_mean_it_or_loading_it_may_matter(project):
    tsc, line = with_native_tsc(project), 'import { total } from "./money";\n'
    files = {
        "money.ts": "export const total = 1;\n",
        "unused.ts": f"{line}\nexport function f() {{ const spare = 1; }}\n",
        "slip.ts": f"{line}export const a = ttoal;\n",
    }
    project.write(files | {"tsconfig.json": tsconfig(noUnusedLocals=True)})
    fix = propose("lint-fix", project, tsc)
    [change] = fix.actions
    assert (change.after, fix.safety) == (b"export function f() { const spare = 1; }\n", None)
    assert [finding.line for finding in fix.findings] == [1]
    project.write({"tsconfig.json": tsconfig(noUnusedLocals=True, verbatimModuleSyntax=True)})
    assert propose("lint-fix", project, tsc).safety == "confirm"


def test_a_compiler_that_does_not_answer_is_named(project):
    said = "echo \"a.ts(1,1): error TS2304: Cannot find name 'b'.\"; exit 2"
    project.write({"a.ts": "b;\n", "package.json": package()})
    project.write({"node_modules/.bin/tsc": f"#!/bin/sh\n{said}\n"})
    (project / "node_modules/.bin/tsc").chmod(0o755)
    assert "did not answer" in reason(propose("import-fix", project, "node_modules/.bin/tsc"))


def test_a_test_runners_missing_name_brings_its_neighbours_and_no_stranger(project):
    needs("bun")
    with_native_tsc(project)
    test = """
        import { test } from "bun:test";
        test("a", () => { round(total(1)); });
        export const later = () => other;
    """
    files = {name: MODULES[name] for name in ("package.json", "tsconfig.json", "lib/money.ts")}
    project.commit(files | {"a.test.ts": test, "lib/other.ts": "export const other = 1;\n"})
    result = project.json("run", "--", "bun", "test")
    assert result["status"] == "REPAIRED", result["handoff"]
    assert 'import { round, total } from "./lib/money";' in project.read("a.test.ts")
    assert "lib/other" not in project.read("a.test.ts")


@pytest.mark.parametrize(
    ("file", "name", "kind"),
    [
        ("a.test.ts", "describe", "missing-import"),
        ("a.test.ts", "document", "unknown"),
        ("a.test.js", "describe", "unknown"),
    ],
)
def test_which_names_at_run_time_may_be_imports(file, name, kind):
    output = (
        f" FAIL  {file} [ {file} ]\nReferenceError: {name} is not defined\n \u276f {file}:4:1\n"
    )
    assert diagnose(Failure(output, "vitest run", 1)).kind == kind


def test_type_and_ending_are_added_where_the_compiler_asks(project):
    files = {
        "package.json": '{"type": "module"}',
        "money.ts": "export type Coin = 1;\nexport const one = 1;\n",
        "whole.ts": "export default interface Whole {}\n",
        "é.ts": "\ufeff/* 😀 */ import { one, Coin as C } from './money.js';\r\n"
        "export { Coin } from './money.js';\r\nexport * from './money';\r\n"
        "export const a: C = one;\r\n",
        "left.ts": "import Whole from './whole.js';\nimport './gone';\nexport let a: Whole;\n",
    }
    options = tsconfig(module="node16", moduleResolution="node16", verbatimModuleSyntax=True)
    project.write({name: text.encode() for name, text in files.items()})
    fix = propose("lint-fix", project.write({"tsconfig.json": options}), with_native_tsc(project))
    [change] = fix.actions
    wanted = files["é.ts"].replace("Coin", "type Coin").replace("money'", "money.js'")
    assert (change.after.decode(), fix.safety, len(fix.findings)) == (wanted, None, 3)


def test_one_filtered_member_is_not_taken_for_the_root(project):
    needs("pnpm")
    with_native_tsc(project)
    part = {"package.json": json.dumps({"name": "a", "scripts": {"check": "tsc"}})}
    part |= {"tsconfig.json": tsconfig(), "size.ts": "export const size = 1;\n"}
    part["index.ts"] = "export const all = size;\n"
    project.write({f"parts/a/{name}": text for name, text in part.items()})
    root = {"package.json": "{}", "pnpm-workspace.yaml": "packages: [parts/*]", "index.ts": ""}
    [change] = propose("import-fix", project.write(root), "pnpm --filter a check").actions
    assert change.path == project / "parts/a/index.ts"


def test_the_ending_is_the_one_that_the_other_imports_have(project):
    options = tsconfig(module="node16", moduleResolution="node16", allowImportingTsExtensions=True)
    files = {"package.json": '{"type": "module"}', "tsconfig.json": options}
    files |= {"one.ts": "export const one = 1;\n", "all.ts": "export * from './one';\n"}
    project.write(files | {"two.ts": "import { one } from './one.ts';\nexport const two = one;\n"})
    [change] = propose("lint-fix", project, with_native_tsc(project)).actions
    assert change.after == b"export * from './one.ts';\n"


def test_an_imported_assert_stays_when_the_assertion_then_fails(project):
    needs("bun")
    with_native_tsc(project)
    test = """
        import { test } from "bun:test";
        test("a", () => { if (!assert(1, 2)) throw new Error("unequal"); });
    """
    check = "export const assert = (a: number, b: number) => a === b;\n"
    files = {name: MODULES[name] for name in ("package.json", "tsconfig.json")}
    project.commit(files | {"a.test.ts": test, "check.ts": check})
    result = project.json("run", "--", "bun", "test")
    assert (result["status"], result["detours"][0]["outcome"]) == ("FAILED", "verified")


def test_an_ending_stays_beside_the_error_of_declarations_that_it_uncovers(project):
    options = tsconfig(
        module="nodenext", moduleResolution="nodenext", declaration=True, isolatedDeclarations=True
    )
    files = {
        "a.ts": "export * from './b';\n",
        "b.ts": "export function f(n: number) { return [n].pop(); }\n",
    }
    project.commit(files | {"tsconfig.json": options, "package.json": '{"type": "module"}'})
    result = project.json("run", "--", needs("tsc"), "--pretty")
    assert "TS9007" in result["handoff"]
    assert project.read("a.ts") == "export * from './b.js';\n"


def test_an_ignored_build_is_no_origin_unless_the_project_uses_it(project):
    files = {
        "tsconfig.json": tsconfig(),
        ".gitignore": "dist\n",
        "src/b.ts": "export const rate = 1;\n",
    }
    project.commit(
        files | {"src/c.ts": "import { Client } from '../dist/client';\nexport const c = Client;\n"}
    )
    project.write(
        {
            "dist/b.d.ts": "export declare const rate: 1, old: 2;\n",
            "dist/client.d.ts": "export class Client {}\nexport class Query {}\n",
        }
    )
    project.write(
        {"src/a.ts": "export const a = [rate, Query];\n", "src/d.ts": "export const d = old;\n"}
    )
    fix = propose("import-fix", project, needs("tsc"))
    [written] = [action.after.decode() for action in fix.actions]
    assert "{ rate } from './b'" in written and "{ Query } from '../dist/client'" in written
    assert '`old` is only in "../dist/b", which git ignores' in str(fix.leaves[0])
