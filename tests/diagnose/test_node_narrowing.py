"""The command in a hand-off runs the failed tests of jest and vitest, and no others."""

import pytest

from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.diagnose.narrowing import narrow_command
from support import needs
from support.node import package

TESTS = """
    describe('sum', () => {
      test('adds (1 + 1) $', () => { expect(2).toBe(3); });
      test('passes', () => {});
    });
"""
FAILED = " FAIL  a.test.js > sum > adds\nError: no\n"
CHOSEN = "a.test.js -t '(adds)$'"


@pytest.mark.parametrize(
    ("script", "command"),
    [
        ("jest -i --config=../jest.json", "npm test"),
        ("", "vitest run --globals --reporter dot"),
    ],
)
def test_the_command_works(project, script, command):
    needs((script or command).split()[0])
    files = {"web/[id].check.test.js": TESTS, "web/b.test.js": "test('b', () => {});\n"}
    project.write(files | {"web/package.json": package(test=script)})
    project.write({"jest.json": '{"rootDir": "web", "transform": {}}'})
    line = f"cd web && {command}"
    done = project.call("sh", "-c", f"{line} 2>&1")
    narrow = narrow_command(line, diagnose(Failure(done.stdout, line, 1)).findings)
    # Where CI is set, vitest colours its summary.
    again = project.call("sh", "-c", f"{narrow} 2>&1", env={"NO_COLOR": "1"}).stdout
    assert "1 failed | 1 skipped (2)" in again or "1 failed, 1 skipped, 2 total" in again


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("pnpm test", f"> a@1.0.0 test /a\n> vitest\n{FAILED}", f"pnpm test --run {CHOSEN}"),
        ("pnpm test", f"> tsc && vitest\n{FAILED}", f"pnpm exec vitest run {CHOSEN}"),
        ("yarn test b.js", f"$ vitest b.js\n{FAILED}", f"yarn vitest run {CHOSEN}"),
        ("CI=1 npx vitest -c v.ts src", FAILED, f"CI=1 npx vitest run -c v.ts {CHOSEN}"),
        (
            "pnpm -r test",
            "".join(f"parts/a test: {line}\n" for line in FAILED.splitlines()),
            f"cd parts/a && pnpm exec vitest run {CHOSEN}",
        ),
    ],
)
def test_the_runner_is_started_as_the_command_started_it(command, output, expected):
    assert narrow_command(command, diagnose(Failure(output, command, 1)).findings) == expected
