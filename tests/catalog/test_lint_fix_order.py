"""Sorting imports never changes, unasked, what a program does."""

import random
from types import SimpleNamespace

import pytest

from detour.core.model import Failure
from detour.ecosystems.node import ordering
from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.imports.reordering import Reordering
from detour.ecosystems.python.imports.sorting import keep_sorted
from detour.ecosystems.python.source import Source
from detour.git.worktree import Worktree
from support import needs
from support.proposing import apply, propose, reason

pytestmark = pytest.mark.quick

SORT = "ruff check --isolated --select I"
PATH = "import sys\nsys.path.insert(0, 'vendor')\n"
SET_UP = "import os\ndef go():\n    os.environ['A'] = '1'\n"
REGISTERS = "from hub import hub\n@hub.add\ndef f(): ...\n"
KEPT = "from hub import keep\n@keep\ndef f(): ...\n"
HUB = "hub = []\ndef keep(f):\n    hub.append(f)\ndef wrap(f):\n    f.seen = True\n    return f\n"
# The file, what `z` and `a` hold, and what swapping its two imports takes.
CASES = {
    "plain modules": ("import z\nimport a", "def f(): ...", "X = dict()", "free"),
    "its own objects": ("import z\nimport a", "L = []\nL.append(1)", "", "free"),
    "only as a script": ("import z\nimport a", "import sys\nif __name__ == '__main__':\n sys.path.pop()", "", "free"),
    "only when called": ("import z\nimport a", SET_UP, "", "free"),
    "both load the set-up": ("import z\nimport a", "import paths", "import paths", "free"),
    "set-up and standard": ("import z\nimport json", PATH, "", "free"),
    "known packages": ("import yaml\nimport requests", "", "", "free"),
    "a star of other names": ("from z import *\nfrom a import y", "x = 1", "y = 1", "free"),
    "the path": ("import z\nimport a", PATH, "", "kept"),
    "the path, rising": ("import z\nimport a", "", PATH, "kept"),
    "the path, at one remove": ("from z import x\nimport numpy", "import paths\nx = 1", "", "kept"),
    "an alias of the path": ("import z\nimport a", "from sys import path as p\np += ['x']\np.append('y')", "", "kept"),
    "the environment": ("import z\nimport a", "import os\n_ = os.environ.setdefault('A', '')", "", "kept"),
    "through a function": ("import z\nimport a", f"{SET_UP}go()", "", "kept"),
    "through another's function": ("import z\nimport a", "from tools import go\nx = go()", "", "kept"),
    "a patch": ("import z\nimport json", "import json\njson.loads = print", "", "kept"),
    "gevent": ("import gevent.monkey\nimport socket", "", "", "kept"),
    "one name": ("from z import x\nfrom a import x", "x = 1", "x = 2", "kept"),
    "two stars": ("from z import *\nfrom a import *", "x = 1", "x = 2", "kept"),
    "a cycle": ("from z import Z\nfrom a import A", "class Z: ...", "from main import Z\nA = Z", "kept"),
    "a cycle by attribute": ("from z import Z\nfrom a import A", "class Z: ...", "import main\nA = main.Z", "kept"),
    "a cycle by star": ("from z import Z\nfrom a import A", "class Z: ...", "from main import *\nA = Z", "kept"),
    "a cycle of the two": ("import z\nimport a", "Z = 1\nimport a", "from z import Z\nA = 1", "free"),
    "a one-way cycle of the two": ("import z\nimport a", "Z = 1\nfrom a import A", "from z import Z\nA = 1", "kept"),
    "a lazy cycle": ("from z import Z\nimport a", "Z = 1", "import main\ndef f(): main.Z", "free"),
    "a call": ("import z\nimport a", "print('hello')", "", "consent"),
    "a registry": ("import z\nimport a", REGISTERS, "from hub import hub\nF = hub.get('f')", "consent"),
    "a registry of any name": ("import z\nimport a", KEPT, KEPT, "consent"),
    "a registry by a call": ("import z\nimport a", "import hub\nZ = hub.keep(1)", KEPT, "consent"),
    "a wrapping decorator": ("import z\nimport a", *[KEPT.replace("keep", "wrap")] * 2, "free"),
    "an unused stranger": ("import zzz_shim\nimport json", "", "", "consent"),
    "a comment": ("import z  # must come first\nimport a", "", "", "consent"),
}  # fmt: skip


def cost(risks):
    certainties = [risk.is_sure for risk in risks]
    return "kept" if any(certainties) else "consent" if certainties else "free"


@pytest.mark.parametrize("case", CASES)
def test_what_a_swap_takes(project, case):
    main, z, a, expected = CASES[case]
    others = {"paths.py": PATH, "tools.py": SET_UP, "hub.py": HUB}
    project.write(others | {"main.py": main, "z.py": z, "a.py": a})
    swapped = "\n".join(reversed(main.split("\n"))).encode()
    reordering = Reordering(Modules(Worktree(project.root)))
    assert cost(reordering.risks("main.py", main.encode(), swapped)) == expected


def test_no_accepted_order_breaks_a_package_that_loaded(project):
    rng, accepted, refused = random.Random(5), 0, 0
    for _ in range(60):
        lines = [f"from p.m{n} import N{n}\n" for n in range(4)]
        files = {"p/__init__.py": "".join(lines)}
        for n in range(4):
            forms = ("", "from p import N{0}", "import p\np.N{0}", "from p.m{0} import N{0}")
            needs_earlier = rng.choice(forms).format(rng.randrange(n)) if n else ""
            files[f"p/m{n}.py"] = f"{needs_earlier}\nN{n} = 1\n"
        before, after = "".join(lines).encode(), "".join(rng.sample(lines, 4)).encode()
        modules = Modules(Worktree(project.write(files).root))
        if cost(Reordering(modules).risks("p/__init__.py", before, after)) == "free":
            accepted += 1
            project.write({"p/__init__.py": after})
            assert project.call("python", "-SBc", "import p").returncode == 0, (files, after)
        else:
            refused += 1
    assert min(accepted, refused) > 10


@pytest.mark.parametrize("command", [SORT, "isort --check-only ."])
def test_a_cycle_keeps_its_order_while_other_files_are_sorted(project, command):
    package = "from shop.item import Item\nfrom shop.cart import Cart\n"
    files = {"shop/__init__.py": package, "shop/item.py": "class Item: ...\n"}
    files |= {"shop/cart.py": "from shop import Item\n\nCart = list[Item]\n"}
    project.commit(files | {"plain.py": "import sys\nimport os\n"})
    result = project.json("run", "--", *command.split())
    assert "a circular import would fail" in result["handoff"]
    assert project.read("shop/__init__.py") == package
    assert project.read("plain.py") == "import os\nimport sys\n"


def test_ruffs_other_fixes_are_made_where_the_order_is_kept(project):
    code = "import z\nimport a\n\nx = f'a', a, z\n"
    apply(
        propose(
            "lint-fix",
            project.write({"main.py": code, "z.py": PATH, "a.py": ""}),
            f"{SORT},F main.py",
        )
    )
    assert project.read("main.py") == code.replace("f'", "'")


def test_an_order_that_may_matter_needs_consent(project):
    project.write({"main.py": "import z\nimport a\n", "z.py": "print(1)\n", "a.py": ""})
    fix = propose("lint-fix", project, SORT)
    assert (fix.safety, "may change how" in str(fix.summary)) == ("confirm", True)


def test_an_import_does_not_float_above_its_set_up(project):
    project.write(
        {".isort.cfg": "[settings]\nfloat_to_top = true\n", "a.py": f"{PATH}import lib\n"}
    )
    assert "before the code" in reason(propose("lint-fix", project, "isort --check-only a.py"))


def test_tidying_does_not_lift_an_import_above_the_set_up(project):
    project.write({"ruff.toml": "lint.select = ['I']\n", "z.py": PATH, "a.py": "", "main.py": ""})
    env = {"PATH": str(needs("ruff")).removesuffix("/ruff")}
    step = SimpleNamespace(
        root=project.root, cwd=project.root, env=env, failure=Failure(""), findings=()
    )
    before = Source(project / "main.py", b"import z\n")
    for added, expected in ((b"a", b"import z\nimport a\n"), (b"os", b"import os\n\nimport z\n")):
        after = Source(before.path, b"import z\nimport %b\n" % added)
        assert keep_sorted(step, before, after).data == expected


@pytest.mark.parametrize(
    ("first", "z", "expected"),
    [
        ("import { z } from './z.js';", "export const z = f();\n", "free"),
        ("import type { Z } from './z';", "start();\n", "free"),
        ("const z = require('./z');", "module.exports = {};\n", "free"),
        ("import './z.js';", "", "kept"),
        ("require('dotenv').config();", "", "kept"),
        ("import {\r  z,\r} from './z';", "process.env.MODE = 'test';\n", "kept"),
        ("import z from './z';", "start();\n", "consent"),
        ("import z from './z';", "import './z.css';\n", "free"),
        ("import z from './z';", "import 'dotenv/config';\n", "consent"),
        ("import z from './z';", "const z = f();\nfunction f() {\n  global.A = 1;\n}\n", "consent"),
        ("import z from '@/z';", "process.env.MODE = 'test';\n", "kept"),
        ("import z from '#z';", "start();\n", "consent"),
        ("export * from './z';", "import { a } from './main.js';\n", "consent"),
    ],
)
def test_what_a_swap_takes_in_javascript(project, first, z, expected):
    project.write({"z.js": z, "a.js": "export const a = 1;\n", "main.js": ""})
    project.write({"package.json": '{"imports": {"#z": {"default": "./z.js"}}}'})
    project.write({"jsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./*"],}}} // Mine'})
    lines = [first.replace("\r", "\r\n").encode(), b"import { a } from './a.js';"]
    risks = ordering.risks(project / "main.js", b"\n".join(lines), b"\n".join(lines[::-1]))
    assert cost(risks) == expected


SWAPPER = """
const order = {meta: {fixable: 'code'}, create: ({sourceCode: s, report}) => ({Program({body: [a, b]}) {
  if (a.source.value > b.source.value) report({node: b, message: 'Out of order', fix: (f) =>
    [f.replaceText(a, s.getText(b)), f.replaceText(b, s.getText(a))]});
}})};
module.exports = [{plugins: {own: {rules: {order}}}, rules: {'own/order': 2}}];
"""


def test_eslint_sorts_only_the_imports_that_are_free(project):
    needs("eslint")
    set_up, plain = "import 'z';\nimport a from 'a';\n", "import z from 'z';\nimport a from 'a';\n"
    project.write({"eslint.config.js": SWAPPER, "one.js": set_up, "two.js": plain})
    fix = apply(propose("lint-fix", project, "eslint one.js two.js"))
    assert (project.read("one.js"), fix.safety) == (set_up, None)
    assert project.read("two.js") == "import a from 'a';\nimport z from 'z';\n"
