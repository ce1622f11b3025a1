"""How often import-fix and type-fix put back what a real author wrote, and how often they err.

The code is the standard library's and that of pinned development dependencies. Its text varies
with Python's version, and the sample with it, so the bounds leave room. For a larger sample:

    INFERENCE_SAMPLES=10 pytest -s tests/ecosystems/python/test_inference_accuracy.py
"""

import os
import random
from collections import Counter

import pytest

from support import Project, removals

SAMPLES = int(os.environ.get("INFERENCE_SAMPLES", "1"))
IMPORTS = ("asyncio", "email", "multiprocessing", "unittest", "httpx", "importlinter", "starlette")
IMPORTS_EACH = 15
ANNOTATIONS = ("tomllib", "pluggy", "h11")
ANNOTATIONS_EACH = 20


def copied(package, tmp_path, removable):
    """A project made of a package, and all that can be removed from it, in a seeded order."""
    project = Project.create(tmp_path / package)
    files = removals.copy_package(package, project)
    found = [each for file in files for each in removable(project, file)]
    # A key for each, so that a change to one file leaves the rest of the sample as it was.
    return project, sorted(found, key=lambda each: random.Random(each.file + each.name).random())


def hold(answers, *, least_right, most_wrong):
    count = Counter(each.verdict for each in answers)
    wrong = [str(each) for each in answers if each.verdict == "wrong"]
    print(f"\n{len(answers)} removed: {dict(count)}", *wrong, sep="\n")
    assert count["wrong"] <= most_wrong * len(answers)
    assert count["right"] >= least_right * len(answers)


@pytest.mark.long
def test_a_removed_import_is_put_back_and_hardly_ever_a_wrong_one(tmp_path):
    answers = []
    for package in IMPORTS:
        project, found = copied(package, tmp_path, removals.removable_imports)
        sample = found[: IMPORTS_EACH * SAMPLES]
        answers += (removals.ask_for_import(project, each) for each in sample)
    assert len(answers) >= 100
    hold(answers, least_right=0.85, most_wrong=0.02)


@pytest.mark.long
def test_a_removed_annotation_is_mostly_put_back_as_its_author_wrote_it(tmp_path):
    answers = []
    for package in ANNOTATIONS:
        project, found = copied(package, tmp_path, removals.removable_annotations)
        for _ in range(SAMPLES):
            # A signature loses one annotation at a time, and its namesakes keep theirs.
            firsts = {}
            for each in found:
                firsts.setdefault(each.name.partition("(")[0], each)
            if sample := list(firsts.values())[:ANNOTATIONS_EACH]:
                answers += removals.ask_for_annotations(project, package, sample)
            found = [each for each in found if each not in sample]
    assert len(answers) >= 50
    hold(answers, least_right=0.7, most_wrong=0.15)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("typing.Iterable", "collections.abc.Iterable", True),
        ("json.JSONDecoder", "json.decoder.JSONDecoder", True),
        ("queue.Queue", "asyncio.Queue", False),
        ("datetime", "datetime.datetime", False),
        ("os.path", "os.nonsense", False),
    ],
)
def test_an_import_is_right_if_it_gives_the_same_object(first, second, is_same):
    assert removals.same_object(first, second) is is_same


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("t.Optional[List['Node']]", "None | list[Node]", True),
        ("int | None", "int", False),
        ("Sequence[str]", "list[str]", False),
        ("dict[str, int]", "dict[int, str]", False),
        ("Literal['a']", "Literal['A']", False),
    ],
)
def test_an_annotation_is_right_if_only_its_spelling_differs(first, second, is_same):
    assert removals.same_type(first, second, {}) is is_same
