"""Text that is not the file's is never written in place of text that is."""

import random

import pytest

from detour import PatchSession
from detour.patch.apply import rewrite
from detour.patch.model import InvalidDiffError
from support.edits import SHOP, block, diff, envelope, patched

CONFLICT = "<<<<<<< HEAD\nport = 1\n=======\nport = 2\n>>>>>>> theirs\n"


def undivided(text):
    return f"<<<<<<< SEARCH\n{text}>>>>>>> REPLACE\n"


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        (CONFLICT, CONFLICT),
        (CONFLICT, CONFLICT + "port = 3\n"),
        (CONFLICT, CONFLICT.replace("port = 2", "port=2")),
        (CONFLICT, "port = 1\n=======\n"),
        (CONFLICT.replace("\n", "\r\n"), CONFLICT),
        ("Usage\n=====\n\nRun it.\n", "Usage\n=====\n\nRun it.\n"),
        ("Usage\n=======\nRun it.\n", "Usage\n=======\nRun it now.\n"),
        ("One\n\n=======\n\nTwo\n", "One\n=======\nTwo\n"),
    ],
)
def test_a_block_is_not_split_at_the_files_own_divider(text, quoted):
    with pytest.raises(InvalidDiffError, match="the file's own"):
        patched(f"top\n{text}end\n", undivided(quoted))


def test_text_above_the_files_divider_can_be_edited():
    assert patched(CONFLICT, block("port = 1\n", "port = 3\n")) == CONFLICT.replace("1", "3")
    assert patched("Install\n=======\nx\n", block("Install\n", "Set up\n")).startswith("Set up\n=")


STEPS = [f"function step{n}(job) {{\n  return run({n}, job);\n}}\n" for n in range(9)]
NOTES = [
    "[the first part belongs here]", "<snip>", "(voir plus haut)", "【前面嘅內容】", "{same old}",
    "// die übrigen Funktionen", "# остальное как было", "#以下同じ", "-- lo demás igual",
    "/* helpers */", "; as it was", "% idem", "' see the old file", "REM as it was", "(* idem *)",
    "{- idem -}", "{# idem #}", "<!-- idem -->", "! idem", '"""As it was."""', "… и так далее",
    "... 8 more", "/*\n * Not shown,\n * to save room.\n */", "# idem\npass", "pass  # idem",
    "*(not repeated)*", "=== not repeated ===", "Everything else goes in this spot",
    "其他函數照舊", '"...": "..."', "function others() { ... }",
]  # fmt: skip


@pytest.mark.parametrize("note", NOTES)
def test_a_note_of_any_wording_never_replaces_many_lines(note):
    rng, before = random.Random(note), "".join(STEPS)
    for _ in range(20):
        start = rng.randint(0, 3)
        end = start + rng.randint(5, 6)
        kept = [rng.choice([step, step.replace("run", "start")]) for step in STEPS]
        after = "".join([*kept[:start], f"{note}\n", *kept[end:]])
        with pytest.raises(InvalidDiffError, match="left out"):
            rewrite(after, before.encode(), "steps.js")
        with pytest.raises(InvalidDiffError, match="left out"):
            patched(before, block(before, after))
    assert rewrite(f"{before}{note}\n", before.encode()) == f"{before}{note}\n".encode()


@pytest.mark.parametrize("note", ["// önceki kod", "All of that is still wanted.", "上面照舊"])
def test_a_note_is_seen_above_a_new_function(note):
    added = "function stop(job) {\n  log(job);\n  save(job);\n  close(job);\n  return job;\n}\n"
    with pytest.raises(InvalidDiffError, match="left out"):
        rewrite(f"{note}\n\n{added}", "".join(STEPS).encode(), "steps.js")
    shorter = f"// One function does it all.\n{added}"
    assert rewrite(shorter, "".join(STEPS).encode(), "steps.js") == shorter.encode()


def test_a_note_is_seen_beside_a_changed_line_and_in_prose():
    after = SHOP[: SHOP.index("def load")] + "def load(path, mode):\n    # wie zuvor\n"
    with pytest.raises(InvalidDiffError, match="wie zuvor"):
        rewrite(after, SHOP.encode())
    for note in ("[chapitres 1 à 3]", "_wie gehabt_", "*同上*"):
        with pytest.raises(InvalidDiffError, match="left out"):
            rewrite(f"# Guide\n{note}\nEnd.\n", b"# Guide\nA.\nB.\nC.\nEnd.\n", "a.md")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.py", "a()\nb()\nc()\nd()\n", ""),
        ("a.py", "a()\nb()\nc()\nd()\n", "# One call does it all.\nrun()\n"),
        ("a.py", "a()\nb()\nc()\nd()\n", "# a()\n# b()\n# c()\n# d()\n"),
        ("a.py", "# One,\n# two,\n# three,\n# four.\n", "# Shorter.\n"),
        ("a.py", '"""One.\n\nf(2)\nf(3)\nf(4)\n"""\n', '"""Shorter."""\n'),
        ("a.py", "from x import (\n" + "".join(f" a{n},\n" for n in range(20)) + ")\n", "from x import a1\n"),
        ("a.js", "a: 1,\nb: 2,\nc: 3,\n", "...defaults,\n"),
        ("a.c", "int a();\nint b();\nint c();\n", "#include <abc.h>\n"),
        ("a.ini", "[old]\na = 1\nb = 2\nc = 3\n", "[new]\n"),
        ("a.lisp", "(do a)\n(do b)\n(do c)\n", "(do all)\n"),
        ("a.md", "One.\nTwo.\nThree.\nFour.\n", "# A heading\n"),
    ],
)  # fmt: skip
def test_lines_can_really_be_removed_or_shortened(name, old, new):
    after = f"top = 1\n{new}end = 1\n"
    assert rewrite(after, f"top = 1\n{old}end = 1\n".encode(), name) == after.encode()


def test_a_counted_diff_can_leave_a_comment_for_what_it_removes():
    assert patched("a\nb\nc\n", diff("@@ -1,3 +1 @@\n-a\n-b\n-c\n+# Moved.\n")) == "# Moved.\n"


EDIT = block("one = 1\n", "one = 3\n")
HUNK = "@@ -1,2 +1,2 @@\n-one = 1\n+one = 3\n two = 2\n"


@pytest.mark.parametrize("name", ["a.py", "Makefile", "a.txt", "a.md"])
@pytest.mark.parametrize(
    "content",
    [
        "```\none = 1\ntwo = 3\n```\n",
        "\n````markdown\nthree = 3\n````",
        "  ```ini\none = 1\n  ```\n",
        "~~~ini\none = 1\n~~~\n",
        "```python\none = 3\n",
        "one = 3\ntwo = 2\n```\n",
        "Here is `the file`:\n\n```text\none = 1\ntwo = 3\n```\n\nThat should do it.\n",
        EDIT,
        f"a.py\n```\n{EDIT}```\n",
        f"I changed it:\n{EDIT}",
        f"two = 2\n{EDIT}",
        block("", "three = 3\n"),
        diff(HUNK),
        HUNK,
        envelope(HUNK),
    ],
)
def test_whole_content_is_neither_fenced_nor_an_edit(name, content):
    for text in (content, "\ufeff" + content.replace("\n", "\r\n")):
        with pytest.raises(InvalidDiffError, match="would be written into the file"):
            rewrite(text, b"one = 1\ntwo = 2\n", name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "# Use\n\n```sh\nmake\n```\n"),
        ("a.md", "```sh\nmake\n```\n\nThen:\n\n```sh\nmake test\n```\n"),
        ("a.md", "# Syntax\n\n```markdown\n*a*\n```\n"),
        ("a.md", f"An edit looks like this:\n\n```\n{EDIT}```\n"),
        ("a.md", f"# Changes\n\n```diff\n{HUNK}```\n"),
        ("a.txt", f"Answer in this form.\n\n{EDIT}"),
        ("a.rst", "Use\n~~~\n\nRun it.\n"),
        ("a.py", f'PROMPT = """\n```\n{EDIT}```\n"""\n'),
        ("a.js", f"const edit = `\n{EDIT}`;\n"),
        ("a.sh", f"detour patch <<'END'\n{EDIT}END\n"),
        ("a.rb", "class A\n@@count = 0\nend\n"),
        ("a.patch", diff(HUNK)),
    ],
)
def test_a_file_can_really_hold_fences_and_edits(name, content):
    for before in (None, b"Old.\n", content.replace("1", "7").encode(), content.encode()):
        assert rewrite(content, before, name) == content.encode()


def test_a_session_goes_by_the_files_name(tmp_path):
    session, content = PatchSession(tmp_path), "```css\nb { top: 0 }\n```\n"
    session.write_file("example.md", content)
    with pytest.raises(InvalidDiffError, match="code fence"):
        session.write_file("look.css", content)
    assert (tmp_path / "example.md").read_text() == content
    assert not (tmp_path / "look.css").exists()
