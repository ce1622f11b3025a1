"""`pytest --tb=no` does not say why a file failed to load, so Detour asks again."""

from support.drift import left, repaired

PYTEST = ("python", "-B", "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider")
TEST = "from shop import total\n\n\ndef test_it():\n    open('../ran', 'a').write('x')\n"


def test_the_cause_is_told_and_no_test_is_run(project):
    project.commit({"shop.py": "def total(:\n", "test_shop.py": TEST})
    project.commit({"test_other.py": TEST.partition("\n")[2]})
    assert "`--tb=no` hides this: shop.py:1: SyntaxError" in left(project, *PYTEST)
    assert not (project.root / "../ran").exists()


def test_the_cause_is_repaired(project):
    project.commit({"shop.py": "", "prices.py": "def total(): ...\n", "test_shop.py": TEST})
    repaired(project, *PYTEST)
    assert project.read("test_shop.py").startswith("from prices import total\n")


def test_a_rename_is_told_once(project):
    project.commit({"shop.py": "def total():\n    return 1\n", "test_shop.py": TEST})
    project.write({"shop.py": "def amount():\n    return 1\n"})
    assert left(project, *PYTEST).count("`amount`") == 1
