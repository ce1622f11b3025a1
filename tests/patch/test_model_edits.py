"""Edits as models write them. Each must give exactly the meant file, and only once."""

import textwrap
from unittest import mock

import pytest

from detour.patch import scopes
from detour.patch.model import AlreadyAppliedError, InvalidDiffError
from support.edits import SHOP, block, diff, envelope, patched, swapped

OLD, NEW = "    return data\n", "    return dict(data)\n"
BODY = f'     print("loaded", path)\n-{OLD}+{NEW}'
AS_DICT = {
    "aider": f"I'll copy it.\n\nshop.py\n```python\n{block(OLD, NEW)}```\n\nThat is all.\n",
    "name in the fence": f"```python\n{block(OLD, NEW, 'shop.py')}```\n",
    "cline": f"------- SEARCH\n{OLD}=======\n{NEW}+++++++ REPLACE",
    "original and updated": f"<<<<<<< ORIGINAL\n{OLD}=======\n{NEW}>>>>>>> UPDATED\n",
    "copied from the first word": block(
        f'print("loaded", path)\n{OLD}', f'print("loaded", path)\n{NEW}'
    ),
    "cline, with brackets": f"------- SEARCH>\n{OLD}=======\n{NEW}+++++++ REPLACE>",
    "roo": f"<<<<<<< SEARCH\n:start_line:33\n-------\n{OLD}=======\n{NEW}>>>>>>> REPLACE\n",
    "block in a list item": "1. Change it:\n\n"
    + textwrap.indent(f"```\n{block(OLD, NEW)}```\n", "   "),
    "block without indentation": block("return data\n", "return dict(data)\n"),
    "block with blank edges": block(f"\n{OLD}\n", f"\n{NEW}\n"),
    "heredoc": f"apply_patch <<'EOF'\n{envelope(f'@@ def load(path):{chr(10)}{BODY}')}EOF\n",
    "quoted argument": f'apply_patch "{envelope(BODY).rstrip()}"',
    "envelope without @@": envelope(BODY),
    "envelope in a fence": f"Sure:\n```\n{envelope(BODY)}```\n- copies the data\n",
    "envelope without its frame": f"*** Update File: shop.py\n@@\n{BODY}",
    "envelope around a diff": envelope(diff(f"@@ -1,2 +1,2 @@\n{BODY}")),
    "end of file": envelope(f"@@\n{BODY}*** End of File\n"),
    "scope as a remark": envelope(f"@@ return a copy @@\n{BODY}"),
    "scope with other arguments": envelope(f"@@ def load(filename, mode):\n{BODY}"),
    "scope repeated as context": envelope(
        "@@ def load(path):\n def load(path):\n     with open(path) as file:\n"
        f"         data = json.load(file)\n{BODY}"
    ),
    "git apply heredoc": f"git apply <<'PATCH'\n{diff(f'@@ -3,9 +3,9 @@{chr(10)}{BODY}')}PATCH\n",
    "letters for numbers": diff(f"@@ -XX,7 +XX,7 @@\n{BODY}"),
    "no @@": diff(BODY),
    "in tags": f"<patch>\n{diff(f'@@{chr(10)}{BODY}')}</patch>\n",
    "a diff that ends like an envelope": diff(f"@@\n{BODY}*** End Patch\n"),
    "only the first line indented": "  " + envelope(BODY),
    "only a fence": f"```diff\n{BODY}```\n",
    "space after the sign": f'```diff\n      print("loaded", path)\n- {OLD}+ {NEW}```\n',
    "unfenced remarks": diff(
        f"@@ -32,2 +32,2 @@\n{BODY}\nThis makes a copy:\n- callers are safe\n"
    ),
    "unfenced remarks, no counts": diff(f"@@\n{BODY}\nThis makes a copy:\n- callers are safe\n"),
    "stray closing fence": diff(f"@@\n{BODY}```\n"),
    "edit in CRLF": diff(f"@@ -32,2 +32,2 @@\n{BODY}").replace("\n", "\r\n"),
    "edit with a BOM": "\ufeff" + diff(f"@@\n{BODY}"),
    "dots in a diff": diff(f"@@\n def load(path):\n     ...\n-{OLD}+{NEW}"),
    "dots in a block": block(
        f"def load(path):\n    ...\n{OLD}", f"def load(path):\n    ...\n{NEW}"
    ),
    "existing-code remarks": block(
        f"# ... existing code ...\n{OLD}# ... existing code ...\n",
        f"# ... existing code ...\n{NEW}# ... existing code ...\n",
    ),
    "cat -n": block(f"    33\t{OLD}", f"    33\t{NEW}"),
    "arrow gutter, plain replacement": block(
        f'    32→    print("loaded", path)\n    33→{OLD}', f'    print("loaded", path)\n{NEW}'
    ),
    "bar gutter": diff(f'@@\n 32 |     print("loaded", path)\n-33 | {OLD}+33 | {NEW}'),
    "colon gutter, plain addition": diff(f"@@\n-33: {OLD}+{NEW}"),
    "invented lines past the end": diff(
        f"@@\n         data = json.load(file)\n{BODY} \n if __name__ == '__main__':\n     main()\n"
    ),
    "invented comment": diff(
        "@@\n # Loading\n def load(path):\n     with open(path) as file:\n"
        f"         data = json.load(file)\n{BODY}"
    ),
}


@pytest.mark.parametrize("name", AS_DICT)
def test_one_change_in_many_spellings(name):
    after = patched(SHOP, AS_DICT[name])
    assert after == swapped(SHOP, (OLD, NEW))
    with pytest.raises((AlreadyAppliedError, InvalidDiffError)):
        patched(after, AS_DICT[name])


ZERO = "-        result = 0\n+        result = 0.0\n"
IN_ORDER = {
    "class": envelope(f"@@ class Order:\n{ZERO}"),
    "class without its colon": envelope(f"@@ class Order\n{ZERO}"),
    "class, then method": envelope(f"@@ class Order\n@@     def total(self):\n{ZERO}"),
    "signpost hunk": envelope(f"@@\n class Order:\n@@\n{ZERO}"),
    "line number": diff(f"@@ -23 +23 @@\n{ZERO}"),
    "git's heading, stale number": diff(f"@@ -40 +40 @@ class Order:\n{ZERO}"),
    "dots": diff(f"@@\n class Order:\n ...\n{ZERO}"),
    "gutter": block("23:         result = 0\n", "23:         result = 0.0\n"),
}


@pytest.mark.parametrize("name", IN_ORDER)
def test_a_twin_is_told_by_its_scope_or_number(name):
    old = "result = 0\n        for line"
    after = patched(SHOP, IN_ORDER[name])
    assert after == swapped(SHOP, (old, old.replace("0", "0.0")))
    with pytest.raises((AlreadyAppliedError, InvalidDiffError)):
        patched(after, IN_ORDER[name])


@pytest.mark.parametrize(
    "edit", [envelope(f"@@ class Cart:\n{ZERO}"), diff(f"@@\n class Cart:\n ...\n{ZERO}")]
)
def test_sent_again_it_does_not_move_on_to_the_twin_below(edit):
    old = "result = 0\n        for item"
    after = patched(SHOP, edit)
    assert after == swapped(SHOP, (old, old.replace("0", "0.0")))
    with pytest.raises((AlreadyAppliedError, InvalidDiffError)):
        patched(after, edit)


LOAD = SHOP[SHOP.index("def load") :]
OTHERS = {
    "later block builds on an earlier": (
        block(OLD, "    return 1\n") + block("    return 1\n", NEW),
        [(OLD, NEW)],
    ),
    "shared context": (
        diff("@@\n-import json\n+import csv\n import os\n@@\n import os\n+import sys\n"),
        [("import json\nimport os\n", "import csv\nimport os\nimport sys\n")],
    ),
    "one blank line for two": (
        diff("@@\n import os\n+import sys\n \n class Cart:\n"),
        [("import os\n", "import os\nimport sys\n")],
    ),
    "append at the end": (
        envelope("@@\n+\n+load('x')\n*** End of File\n"),
        [(OLD, f"{OLD}\nload('x')\n")],
    ),
    "insertion under unprefixed context": (
        diff(
            "@@\n    with open(path) as file:\n+        file.seek(0)\n        data = json.load(file)\n"
        ),
        [("as file:\n", "as file:\n        file.seek(0)\n")],
    ),
    "header repeated for each hunk": (
        diff("@@ -3 +3,2 @@\n+import csv\n import json\n") + diff(f"@@ -32,2 +33,2 @@\n{BODY}"),
        [("import json\n", "import csv\nimport json\n"), (OLD, NEW)],
    ),
    "added blank line without its sign": (
        envelope(f"@@\n+    a = 1\n\n+    b = 2\n {OLD}"),
        [(OLD, f"    a = 1\n\n    b = 2\n{OLD}")],
    ),
    "an overload in place of more code": (
        block(LOAD, "@overload\ndef load(path):\n    ...\n"),
        [(LOAD, "@overload\ndef load(path):\n    ...\n")],
    ),
    "empty replacement": (block("import os\n", ""), [("import os\n", "")]),
    "a real stub": (
        block(OLD, f"{OLD}\n\ndef save(path):\n    ...\n"),
        [(OLD, f"{OLD}\n\ndef save(path):\n    ...\n")],
    ),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_changes(name):
    edit, pairs = OTHERS[name]
    assert patched(SHOP, edit) == swapped(SHOP, *pairs)


REFUSED = {
    "twins": (envelope(ZERO), "more than one place (lines 12, 23)"),
    "scope that both twins have": (envelope(f"@@ def total(self):\n{ZERO}"), "more than one place"),
    "placeholder number": (diff(f"@@ -1 +1 @@\n{ZERO}"), "more than one place"),
    "number that the drift contradicts": (
        diff(f"@@ -12 +12 @@\n{ZERO}@@ -21,2 +21,2 @@\n{BODY}"),
        "more than one place",
    ),
    "scope that is gone": (envelope(f"@@ def save(path):\n{BODY}"), "not under `def save(path):`"),
    "twin past the scope": (
        envelope("@@ class Cart:\n-            result += line.price\n         return result\n"),
        "not under `class Cart:`",
    ),
    "context of another function": (
        diff(f"@@\n def save(path):\n{BODY}"),
        "no line `def save(path):`",
    ),
    "part of a line": (
        block("json.load(file)\n", "json.loads(file.read())\n"),
        "31 |         data = json",
    ),
    "spaces in a string": (block('    print("loaded ", path)\n', ""), "no line"),
    "curly quotes in new code": (
        block("    print(“loaded”, path)\n", "    print(“read”, path)\n"),
        "Hunk 1",
    ),
    "only the search is unindented": (block("return data\n", NEW), "not indented like this"),
    "removal across dots": (diff(f"@@\n-def load(path):\n-    ...\n-{OLD}"), "no line `...`"),
    "addition between dots": (diff("@@\n class Order:\n ...\n+    x = 1\n ...\n"), "Hunk 1"),
    "worded placeholder": (
        block(LOAD, "def load(path, mode):\n    # ... rest of the function unchanged\n"),
        "left out",
    ),
    "dots for a body": (
        block(LOAD, "def load(path, mode):\n    ...\n    return data\n"),
        "left out",
    ),
    "dots that trail off": (block("import os\n", "import os\nimport re\n...\n"), "left out"),
    "last added line lost its sign": (
        envelope(
            "@@\n def load(path):\n     with open(path) as file:\n+        if file:\n             log()\n"
        ),
        "no line `log()`",
    ),
    "numbers in the replacement only": (block(OLD, f"33\t{NEW}"), "line number"),
    "a diff in the replacement": (block(OLD, f"-{OLD}+{NEW}"), "a diff's sign"),
    "a plus in the replacement": (block(OLD, f"+    check(data)\n{OLD}"), "a diff's sign"),
    "a minus in the replacement": (block(OLD, f"-{OLD}"), "a diff's sign"),
    "a doubled plus": (diff("@@\n import json\n++import re\n"), "a diff's sign"),
    "a fenced replacement": (block(OLD, f"```python\n{NEW}```\n"), "code fence"),
    "a fence closed too early": (block(OLD, f"{NEW}```\n"), "code fence"),
    "a fence that caught the plus": (envelope(f"@@\n{BODY}+```\n"), "code fence"),
    "cut off in a call": (diff(f"@@\n{BODY[:-3]}"), "looks unfinished"),
    "cut off in a counted call": (diff(f"@@ -32,2 +32,2 @@\n{BODY[:-3]}"), "looks unfinished"),
    "cut off in a word": (diff(f"@@\n-{OLD}+    return da"), "looks unfinished"),
    "cut off in a string": (diff(f"@@\n-{OLD}+    return 'no"), "looks unfinished"),
    "cut off after the sign": (diff(f"@@\n{BODY}+"), "looks unfinished"),
    "space after the sign only": (diff("@@\n import json\n+ import re\n"), "one space"),
    "a hunk with indented signs": (
        diff(f"@@\n{BODY}@@\n import os\n  +import re\n"),
        "first column",
    ),
    "second block indented": (
        block(OLD, NEW) + textwrap.indent(block("import os\n", ""), "   "),
        "no hunk",
    ),
    "whole new version as an addition": (
        diff("@@ -0,0 +1,33 @@\n" + textwrap.indent(SHOP.replace(OLD, NEW), "+", bool)),
        "it exists",
    ),
    "addition with no place": (envelope("@@\n+import sys\n"), "nothing says where"),
    "empty search in a full file": (block("", "import sys\n"), "nothing says where"),
    "either side of a blank": (diff("@@\n import os\n+X = 1\n class Cart:\n"), "not together"),
    "two versions": (block(OLD, NEW) + block(OLD, "    return [data]\n"), "the same place"),
    "half applied": (
        block("import sys\nimport os\n", "import json\nimport os\n") + block(OLD, NEW),
        "already at line 3",
    ),
    "block cut off": (block(OLD, NEW)[:-20], "cut off"),
    "second block lost its opening": (
        block(OLD, NEW) + "import os\n=======\n>>>>>>> REPLACE\n",
        "no hunk",
    ),
    "two dividers": (block(OLD, f"{NEW}=======\n"), "exactly one"),
    "envelope cut off": (envelope(BODY).removesuffix("*** End Patch\n"), "cut off"),
    "fence cut off": (f"```diff\n@@\n{BODY}", "cut off"),
    "diff cut off at a header": (diff(f"@@\n{BODY}@@ -40,3 +40,3 @@\n"), "cut off"),
    "diff cut off at a file": (diff(f"@@\n{BODY}") + diff("", "b.py"), "cut off"),
    "diff far short of its counts": (
        diff("@@ -3,9 +3,19 @@\n+import csv\n import json\n"),
        "cut off",
    ),
    "change after the fence": (f"```diff\n@@\n{BODY}```\n+import sys\n", "no hunk"),
    "second fence without @@": (
        f"```diff\n@@\n{BODY}```\nAlso:\n```diff\n- import os\n```\n",
        "no hunk",
    ),
    "two formats": (block(OLD, NEW) + diff("@@\n-import os\n"), "one format"),
    "new file cut off": ("--- /dev/null\n+++ b/new.py\n", "cut off"),
    "deletion of an empty file": (
        "diff --git a/f b/f\ndeleted file mode 100644\n",
        "does not show",
    ),
    "prose alone": ("Change the return statement.\n", "Found no edit"),
    "nothing": ("", "Found no edit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_doubt_is_refused_with_its_reason(name):
    edit, reason = REFUSED[name]
    with pytest.raises(InvalidDiffError) as refusal:
        patched(SHOP, edit)
    assert reason in str(refusal.value)
    assert len(str(refusal.value)) < 600


def test_context_that_is_gone_does_not_send_a_hunk_to_the_same_method_elsewhere():
    edit = diff(f"@@\n     def total(self):\n{ZERO}         for row in self.rows:\n")
    without_cart = SHOP[SHOP.index("class Order") :]
    with pytest.raises(InvalidDiffError, match="for row in"):
        patched(without_cart, edit)


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("func f() {\n\ta()\n}\n", "@@\n func f() {\n-    a()\n+    if x {\n+        a()\n+    }\n", "func f() {\n\tif x {\n\t\ta()\n\t}\n}\n"),
        ("f {\n\ta()\n}\n", "@@\n f {\n   a()\n+  if x {\n+    b()\n+  }\n", "f {\n\ta()\n\tif x {\n\t\tb()\n\t}\n}\n"),
        ("\t\ta\n\t\tb\n", "@@\n a\n+\tc\n b\n", "\t\ta\n\t\t\tc\n\t\tb\n"),
        ("-- old\nselect 1;\n", "@@ -1,2 +1,2 @@\n--- old\n+-- new\n select 1;\n", "-- new\nselect 1;\n"),
        ("```\na\n```\n- b\n", "```diff\n@@\n a\n ```\n-- b\n+- c\n```\n", "```\na\n```\n- c\n"),
        ("Title\n=====\n", block("Title\n=====\n", "Topic\n=====\n"), "Topic\n=====\n"),
        ('1: "a",\n2: "b",\n', block('2: "b",\n', '2: "c",\n'), '1: "a",\n2: "c",\n'),
        ("def f():\n    ...\n", block("def f():\n    ...\n", "def g():\n    ...\n"), "def g():\n    ...\n"),
        ("def f():\n  a = 2\n  a = 1\n", envelope("@@ def f():\n-  a = 1\n+  a = 2\n"), "def f():\n  a = 2\n  a = 2\n"),
        ("x\ny\nx\n", envelope("-x\n+z\n*** End of File\n"), "x\ny\nz\n"),
    ],
)  # fmt: skip
def test_text_that_could_be_mistaken_for_damage(before, edit, after):
    assert patched(before, edit) == after


@pytest.mark.parametrize(
    ("name", "before", "old", "new"),
    [
        ("a.md", "Run:\nmake\n", "make\n", "```sh\nmake\n```\n"),
        ("a.md", "```\nmake\n", "make\n", "make\n```\n"),
        ("a.md", "Steps:\n", "Steps:\n", "Steps:\n+ build\n"),
        ("a.md", "See:\n", "See:\n", "See:\n```diff\n+x\n```\n"),
        ("a.py", '"""\nUse:\n"""\n', "Use:\n", "Use:\n```\nf()\n```\n"),
        ("a.rst", "Old\n", "Old\n", "Old\n\nNew\n~~~\n"),
        ("a.m", "@interface A\n", "@interface A\n", "@interface A\n+ (id)make;\n"),
        ("a.patch", "@@ -1 +1 @@\n+a\n", "+a\n", "+a\n+b\n"),
    ],
)
def test_a_file_can_really_gain_a_fence_or_a_plus(name, before, old, new):
    assert patched(before, block(old, new, name)) == before.replace(old, new)


@pytest.mark.parametrize("new", ["Hello\n```\n", "```markdown\nHello\n```\n"])
def test_the_edits_own_fence_is_kept_out_of_markdown_too(new):
    with pytest.raises(InvalidDiffError, match="code fence"):
        patched("# A\nHi\n", block("Hi\n", new, "a.md"))


@pytest.mark.parametrize("new", ["x = 2", "x = f(1)", "x = 1  # it's one", "x"])
def test_a_finished_last_line_needs_no_line_break(new):
    assert patched("x = 1\n", f"@@\n-x = 1\n+{new}") == f"{new}\n"


def test_prose_may_be_indented_by_three():
    assert patched("Run::\n", diff("@@\n Run::\n+   make\n", "a.rst")) == "Run::\n   make\n"


def test_a_block_from_its_first_word_is_refused_if_the_new_text_is_dedented_too():
    edit = block("def clear(self):\n        self.items = []\n", "def clear(self):\n    pass\n")
    with pytest.raises(InvalidDiffError):
        patched(SHOP, edit)


@pytest.mark.parametrize(
    ("before", "edit"),
    [
        ("a\nb\n", block("a\n", "a\nx\n") + block("a\n", "a\ny\n")),
        ("f {\n  if x {\n    a\n  }\n}\n", diff("@@\n     a\n }\n+g {}\n")),
    ],
    ids=["blocks upon each other", "context left out"],
)
def test_a_forgiven_insertion_lands_once(before, edit):
    after = patched(before, edit)
    with pytest.raises((AlreadyAppliedError, InvalidDiffError)):
        patched(after, edit)


def test_a_scope_is_measured_once_however_many_hunks_name_it(monkeypatch):
    measure = mock.Mock(wraps=scopes._end_of_block)
    monkeypatch.setattr(scopes, "_end_of_block", measure)
    before = "class A:\n" + "".join(f"    x = {n}\n" for n in range(50))
    edit = envelope("".join(f"@@ class A\n-    x = {n}\n+    y = {n}\n" for n in range(50)))
    assert patched(before, edit) == before.replace("x", "y")
    assert measure.call_count == 1


def test_endless_headers_for_one_file_are_refused():
    with pytest.raises(InvalidDiffError, match="headers"):
        patched(SHOP, envelope(f"@@\n{BODY}") * 101)
