import pytest

from support.proposing import propose, reason

MONEY = "from .rates import RATE\n\n\ndef total(n):\n    return n * RATE\n"
SHOP = {
    ".gitignore": "__pycache__\n",
    "shop/__init__.py": "",
    "shop/api/__init__.py": "",
    "shop/lib/__init__.py": "",
    "shop/lib/rates.py": "RATE = 2\n",
    "shop/lib/money.py": MONEY,
    "shop/cart.py": "from shop.lib.money import total\n\nassert total(1) == 2\n",
}


def move(project, old, new):
    (project / old).rename(project / new)


def repair(project):
    return project.json("run", "--yes", "--", "python", "-m", "shop.cart")["status"]


@pytest.mark.parametrize("committed", [False, True])
def test_importers_and_the_files_own_imports_follow_a_move(project, committed):
    project.commit(SHOP)
    move(project, "shop/lib/money.py", "shop/api/money.py")
    if committed:
        project.commit()
    broken = project.snapshot()
    assert repair(project) == "REPAIRED"
    assert project.read("shop/cart.py").startswith("from shop.api.money import total\n")
    assert "lib.rates import RATE\n" in project.read("shop/api/money.py")
    project.detour("undo")
    assert project.snapshot() == broken


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("from shop.lib import money", "from shop.lib import prices as money"),
        ("import shop.lib.money as money", "from shop.lib import prices as money"),
    ],
)
def test_a_renamed_module_keeps_the_name_that_the_file_uses(project, old, new):
    project.commit(SHOP | {"shop/cart.py": f"{old}\n\nmoney.total(1)\n"})
    move(project, "shop/lib/money.py", "shop/lib/prices.py")
    assert repair(project) == "REPAIRED"
    assert project.read("shop/cart.py") == f"{new}\n\nmoney.total(1)\n"


def test_a_renamed_package_is_followed(project):
    project.commit(SHOP)
    move(project, "shop/lib", "shop/core")
    assert repair(project) == "REPAIRED"
    assert project.read("shop/cart.py").startswith("from shop.core.money import total\n")
    assert project.read("shop/core/money.py") == MONEY


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param({"shop/api/money.py": MONEY}, {}, id="a twin that was always there"),
        pytest.param({}, {"shop/a.py": MONEY, "shop/b.py": MONEY}, id="two copies"),
        pytest.param({}, {"shop/api/money.py": "def total(rows): ...\n"}, id="a namesake"),
    ],
)
def test_a_deleted_module_is_not_taken_for_moved(project, before, after):
    project.commit(SHOP | before)
    (project / "shop/lib/money.py").unlink()
    assert "shop.lib.money" in reason(
        propose("dep-fix", project.write(after), "python -m shop.cart")
    )
