import pytest

from detour.merge.hunks import Hunk, split_lines
from detour.merge.resolve import MAX_HUNK_LINES, Merged, Texts, resolve


def merge(path, base, ours, theirs, *, bold, before="", after=""):
    """The merged text of a file with one hunk, or None."""
    hunk = Hunk(*map(split_lines, (base, ours, theirs)))
    texts = Texts(*(before + text + after for text in (base, ours, theirs)))
    result = resolve(path, texts, [*split_lines(before), hunk, *split_lines(after)], bold)
    return (
        result.text.removeprefix(before).removesuffix(after) if isinstance(result, Merged) else None
    )


def pinned(commit, version):
    return f"- uses: a/b@{commit * 40} # v{version}\n"


def release(*numbers):
    return f"version = '{'.'.join(map(str, numbers))}'\nversion_info = {numbers}\n"


SAFE = [
    ("a.py", "", "a()\n", "a()\nb()\n", "a()\nb()\n"),
    ("a.py", "a()\nb()\n", "b()\n", "", ""),
    ("a.py", "f(old, 1)\n", "f(new, 1)\n", "f(new, 2)\n", "f(new, 2)\n"),
    ("a.txt", "a \n", "a\n", "a \nb\n", "a\nb\n"),
    ("a.py", "V = '1.8.0'\n", "V = '1.9.0'\n", "V = '1.10.0'\n", "V = '1.10.0'\n"),
    (
        "a.py",
        "version = '2.0rc1'\n",
        "version = '2.0'\n",
        "version = '2.0rc2'\n",
        "version = '2.0'\n",
    ),
    ("r.txt", "a==1.0\nb==1.0\n", "a==1.2\nb==1.1\n", "a==1.1\nb==1.2\n", "a==1.2\nb==1.2\n"),
    ("ci.yml", pinned("a", "1.0"), pinned("b", "1.1"), pinned("c", "2.0"), pinned("c", "2.0")),
    ("a.py", release(1, 0), release(1, 1), release(2, 0), release(2, 0)),
    ("a.py", *(f"VERSION = {n}\n" for n in ((1, 9), (1, 10), (1, 9, 1), (1, 10)))),
    ("a.py", *(f"version_info = (2, 0, {n!r}, 1)\n" for n in ("alpha", "final", "rc", "final"))),
    ("a.py", "f(a, b, c)\n", "f(a, c)\n", "f(c)\n", "f(c)\n"),
    ("a.py", "x = f(old)\n", "x = f(new)\n", "g()\ny = f(new)\n", "g()\ny = f(new)\n"),
    ("AUTHORS", "", "Ann\nCy\n", "Bob\nCy\n", "Ann\nBob\nCy\n"),
]
BOLD = [
    ("a.py", "a = 1\nb = 1\n", "a = 2\nb = 1\n", "a = 1\nb = 2\n", "a = 2\nb = 2\n"),
    ("a.py", "a = 1\n", "a = 2\n", "a = 1\nb = 1\n", "a = 2\nb = 1\n"),
    ("a.py", "a()\nb()\nc()\nd()\n", "c()\nd()\n", "a()\nd()\n", "d()\n"),
    ("a.py", "a = 1\nb = 1\n", "b = 1\n", "a = 1\nb = 2\n", "b = 2\n"),
    ("a.py", "f(1, 2)\n", "f(3, 2)\n", "f(1, 4)\n", "f(3, 4)\n"),
    ("a.py", "", "import os\n", "import json\n", "import json\nimport os\n"),
    (
        "a.py",
        "from m import b\n",
        "from m import b, c\n",
        "from m import a, b\n",
        "from m import a, b, c\n",
    ),
    ("a.ts", *(f"import {{ {names} }} from 'm';\n" for names in ("a", "a, c", "a, b", "a, b, c"))),
    ("CHANGES.md", "", "## 1.1\n- a\n", "## 2.0\n- b\n", "## 2.0\n- b\n## 1.1\n- a\n"),
    ("a.toml", "", "b = 1\n", "a = 1\n", "a = 1\nb = 1\n"),
    ("a.json", '"a": 1\n', '"a": 1,\n"c": 3\n', '"a": 1,\n"b": 2\n', '"a": 1,\n"b": 2,\n"c": 3\n'),
    ("constraints.txt", "", "b==1\n    # via x\n", "a==1\n", "a==1\nb==1\n    # via x\n"),
]
NEVER = [
    ("a.py", "timeout = 1.5\n", "timeout = 2.5\n", "timeout = 3.5\n"),
    ("a.py", "SCHEMA_VERSION = 3\n", "SCHEMA_VERSION = 4\n", "SCHEMA_VERSION = 5\n"),
    ("a.py", "host = '10.0.0.1'\n", "host = '10.0.0.2'\n", "host = '10.0.0.3'\n"),
    ("r.txt", "a==1.5.0\n", "a==1.4.0\n", "a==1.6.0\n"),
    ("r.txt", "a<1.5.0\n", "a<1.6.0\n", "a<1.7.0\n"),
    ("index.rst", "", "releases/v4.5.0\n", "releases/v4.4.3\n"),
    ("a.py", "check()\n", "", "check(strict)\n"),
    ("a.py", "a()\nb()\n", "a()\n", "b()\na()\nc()\n"),
    ("a.py", "", "a()\n", "b()\n"),
    ("a.js", "use(old)\n", "use(new)\n", "use(old)\nlog(old)\n"),
    ("a.py", "f(a, b)\n", "f(x=1, a=a, b=b)\n", "f(a, b, x=2)\n"),
    ("a.py", "", "from a import x\n", "from b import x\n"),
    ("a.toml", "", "a = 1\n", "a = 2\n"),
    ("requirements.txt", "", "A_b==1\n", "a-b==2\n"),
    ("AUTHORS", "Jon\n", "John\n", "Jonathan\n"),
    ("CHANGES.md", "", "- a\n", "## 2.0\n- b\n"),
    ("a.py", *(f"size = {n}\n" for n in ((1, 2), (3, 4), (5, 6)))),
    ("a.py", *(f"old = sys.version_info <= (3, {n})\n" for n in (7, 8, 9))),
    ("a.py", "f(a, b)\n", "f(a)\n", "f(a, c)\n"),
    ("a.py", "if a:\n    go()\n", "if b:\n    go()\n", "if not b:\n    go()\n"),
    ("a.js", "a: 1,\n", "a: 1\n", "a: 1,\nb: 2\n"),
    ("a.ini", "a = 1\n", "", "a = 1\nb = 2\n"),
    ("a.rst", "`x`_\n", ":doc:`x`\n", ":doc:`/x`\n"),
    ("README", "It is\nred\n", "It is not\nred\n", "It is\nblue\n"),
    ("a.md", "It is not red\n", "It is red\n", "It is not blue\n"),
]


@pytest.mark.parametrize(("path", "base", "ours", "theirs", "merged"), SAFE)
def test_safe_rules_do_not_care_which_side_is_ours(path, base, ours, theirs, merged):
    assert merge(path, base, ours, theirs, bold=False) == merged
    assert merge(path, base, theirs, ours, bold=False) == merged


@pytest.mark.parametrize(("path", "base", "ours", "theirs", "merged"), BOLD)
def test_bolder_rules_run_only_when_asked(path, base, ours, theirs, merged):
    assert merge(path, base, ours, theirs, bold=False) is None
    assert merge(path, base, ours, theirs, bold=True) == merged
    assert merge(path, base, theirs, ours, bold=True) == merged


@pytest.mark.parametrize(("path", "base", "ours", "theirs"), NEVER)
def test_a_real_disagreement_is_left(path, base, ours, theirs):
    assert merge(path, base, ours, theirs, bold=True) is None
    assert merge(path, base, theirs, ours, bold=True) is None


def test_changelog_entries_are_both_kept():
    assert merge("NEWS", "", "- b\n  more\n", "- a\n", bold=True) == "- b\n  more\n- a\n"


def test_a_result_that_does_not_parse_is_refused():
    texts = ("  a,\n", "  a=1,\n", "  a,\n  b,\n")
    assert merge("a.c", *texts, bold=True, before="f(\n", after=")\n") == "  a=1,\n  b,\n"
    assert merge("a.py", *texts, bold=True, before="f(\n", after=")\n") is None


def test_an_import_that_the_file_still_uses_is_not_removed():
    texts = ("import a\nimport b\n", "import a\n", "import a\nimport b\nimport c\n")
    hunk = Hunk(*map(split_lines, texts))
    whole = Texts(texts[0] + "a, b\n", texts[1] + "a\n", texts[2] + "a, b, c\n")
    assert isinstance(resolve("a.py", whole, [hunk, "a, c\n"], True), Merged)
    assert not isinstance(resolve("a.py", whole, [hunk, "a, b, c\n"], True), Merged)


def test_a_huge_hunk_or_line_is_left():
    many = "".join(f"{number}\n" for number in range(MAX_HUNK_LINES + 1))
    assert merge("a.txt", "", many, many + "x\n", bold=True) is None
    assert merge("a.json", *(f"{'1.1 ' * 100_000}{end}\n" for end in "abc"), bold=True) is None
