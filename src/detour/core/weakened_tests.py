"""Whether a change wins a pass by skipping or deleting tests."""

import re
from collections.abc import Iterable

_TEST = re.compile(
    rb"(?m)^[ \t]*+(?:(?:async )?def test|func Test|#\[(?:tokio::)?test\]|(?:it|test)[ \t]*+\()"
)
_ASSERTION = re.compile(rb"(?m)^[ \t]*+(?:assert|self\.assert|expect\(|with pytest\.raises)")
_SKIP = re.compile(
    rb"mark\.(?:skip|xfail)|pytest\.(?:skip|xfail|importorskip)|@(?:unittest\.)?(?:skip|expectedF)"
    rb"|[sS]kipTest|\b(?:it|test|describe)\.(?:skip|todo|only)|\bx(?:it|describe)\(|\bt\.Skip"
    rb"|#\[ignore|collect_ignore|--deselect|--ignore[= -]|__test__ ?= ?False|norecursedirs"
    rb"|\bassert (?:True|1)[ \t\r]*+\n|exitstatus ?=|pytest_(?:runtest_make|collection_mod)"
)
_TEST_FILE = re.compile(
    r"(?:^|/)(?:(?:conf|py|)test[^/]*|[^/]*[._](?:test|spec)\.\w+|__tests__)(?:/|$)|\.rs$"
)


def weakened(changes: Iterable[tuple[str, bytes | None, bytes | None]]) -> list[str]:
    """The files to blame. Tests are counted over all files, so that moving one is no loss."""
    rows = [(name, old or b"", new or b"") for name, old, new in changes]
    blamed = [name for name, old, new in rows if _count(_SKIP, new) > _count(_SKIP, old)]
    for pattern in (_TEST, _ASSERTION):
        losses = {
            name: _count(pattern, old) - _count(pattern, new)
            for name, old, new in rows
            if _TEST_FILE.search(name)
        }
        if sum(losses.values()) > 0:
            blamed += [name for name, loss in losses.items() if loss > 0]
    return sorted(set(blamed))


def is_test_file(name: str) -> bool:
    return bool(_TEST_FILE.search(name)) and not name.endswith(".rs")


def _count(pattern: re.Pattern[bytes], data: bytes) -> int:
    return len(pattern.findall(data))
