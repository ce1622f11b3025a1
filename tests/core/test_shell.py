import json
import random
import shlex

import pytest

from detour import contains_force_push
from detour.core.model import Finding
from detour.core.repeating import is_repeatable, only_compiles
from detour.core.shell import MAX_LINE, commands, directory_of
from detour.fix.tasks import text_of

FORCED = [
    "git push --force",
    "git push -f origin main",
    "git push -uf origin main",
    "git push --force-with-lease=main:abc",
    "git push --mirr",
    "git push origin +main",
    "/usr/bin/git -C sub push origin '+refs/heads/*'",
    "git -c remote.origin.push=+HEAD push",
    "make && sh -c 'git push -f'",
    "echo $(git push -f)",
    'echo "$(git push -f)"',
    "echo `git push -f`",
    "eval 'git push -f'",
]
GENTLE = [
    "git push -u origin feature-f",
    "git push --follow-tags",
    "git fetch --force",
    "git push && rm -f x",
    "git commit -m 'never git push -f'",
    "git push -oforce",
]


@pytest.mark.parametrize("line", FORCED + GENTLE)
def test_a_force_push_is_seen_in_a_line_and_in_an_argv(line):
    assert contains_force_push(line) == (line in FORCED)
    assert contains_force_push(["sh", "-c", line]) == (line in FORCED)


def test_nothing_hides_behind_a_very_long_list_of_files():
    check = "ruff check " + "some/file.py " * MAX_LINE
    assert is_repeatable(check, [])
    assert not is_repeatable(f"{check} && ./deploy", [])
    assert contains_force_push(f"{check} && git push -f")


def test_a_line_is_split_without_its_redirections_and_here_documents():
    line = "A=1 timeout 9 uv run --with x python -m pytest -q 2>&1 | tail >o; cat <<E\nrm x\nE\nls"
    assert [(each.program, each.then) for each in commands(line)] == [
        ("pytest", "|"),
        ("tail", ";"),
        ("cat", ";"),
        ("ls", ""),
    ]


@pytest.mark.parametrize(
    ("line", "place"),
    [("cd 'a b' && pytest", "a b"), ("cd a; git -C b status", "a/b"), ("ls; cd a; ls", "")],
)
def test_where_a_line_works(line, place):
    assert directory_of(line) == place


@pytest.mark.parametrize("seed", range(10))
def test_quoted_words_come_back_and_noise_does_not_raise(seed):
    rng = random.Random(seed)
    for _ in range(200):
        words = [
            "".join(rng.choices("ab '\"\\;&|<>#$()\né", k=rng.randint(1, 6))) for _ in range(3)
        ]
        assert [each.words for each in commands(shlex.join(["x", *words]))] == [("x", *words)]
        assert all(each.words for each in commands(" ".join(words)))


@pytest.mark.parametrize(
    ("line", "repeatable"),
    [
        ("cd a && ruff check . && python -m pytest | tail", True),
        ("make lint test", True),
        ("tox -q -e flake8,py311", True),
        ("npm run test:unit", True),
        ("./scripts/run-tests.sh", True),
        ("git add -A && git commit -m x", True),
        ("make deploy", False),
        ("make", False),
        (". .venv/bin/activate && pytest -n $(nproc)", True),
        (". ./deploy; pytest", False),
        ('echo "$(./deploy)"; pytest', False),
        ("echo x | tee -a ledger; pytest", False),
        ("./release.sh", False),
        ("./migrate.sh && pytest", False),
        ("git commit -m x && git push", False),
        ("python app.py", False),
        ("cargo run test", False),
        ("cargo run build", False),
        ("cargo +nightly build && go -C cli build ./...", True),
        ("go run build", False),
        ('files=$(gofmt -l .) && echo "$files" && test -z "$files"', True),
        ("coverage run deploy.py", False),
        ("tox -e release", False),
    ],
)
def test_only_checks_and_git_operations_are_repeated_unasked(line, repeatable):
    assert is_repeatable(line, [Finding("unknown", "pytest", "", test="t.py::a")]) == repeatable


@pytest.mark.parametrize(
    ("command", "forces"),
    [
        (["push", "--force"], True),
        (["push", "origin"], False),
        ([["git", "pull"], ["git", "push", "-f"]], True),
        ([["git", "push"], ["rm", "-f", "x"]], False),
        (["git pull --rebase", "git push -f"], True),
        (["/my tools/git", "push", "-f"], True),
        (["git", "commit", "-m", "git push -f"], False),
        ([], False),
    ],
)
def test_a_force_push_is_seen_in_gits_own_arguments_and_in_a_list_of_commands(command, forces):
    assert contains_force_push(command) is forces


@pytest.mark.parametrize("start", ["python src/manage.py", "./manage.py", "python -m django"])
def test_djangos_tests_are_a_check_and_its_migrations_are_not(start):
    assert is_repeatable(f"{start} test shop", [])
    assert not is_repeatable(f"{start} migrate", [])


def test_a_word_loses_its_quotes_escapes_and_continued_lines():
    [command] = commands("""x "a\\"\\\\\\d"'\\e'\\ f pu\\\nsh "g\\\nh" ''""")
    assert command.words == ("x", 'a"\\\\d\\e f', "push", "gh", "")


@pytest.mark.parametrize(
    ("line", "scripts", "repeatable"),
    [
        ("npm run build", {"build": "tsc -p ."}, True),
        ("pnpm build | tail", {"build": "pnpm build:js && tsc", "build:js": "tsup"}, True),
        ("npm run build", {"build": "tsc", "postbuild": "./upload.sh"}, False),
        ("npm run build", {"build": "tsc && git push"}, False),
        ("npm run build", {"build": "tsc && npm publish", "prepublish": "tsc"}, False),
        ("npm run build", {"build": "tsc >> log"}, False),
        ("npm run build", {"build": "next build"}, False),
        ("npm run build", {"build": "tsup --onSuccess ./upload.sh"}, False),
        ("npm --prefix ../other run build", {"build": "tsc"}, False),
        ("npm run build", {}, False),
        ("npm run release", {"release": "tsc"}, False),
    ],
)
def test_a_build_is_repeated_only_if_it_plainly_only_compiles(tmp_path, line, scripts, repeatable):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": scripts}))
    assert only_compiles(text_of(line, tmp_path)) == repeatable
