import pytest

from detour.git.merge_drivers import holds_both


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged", "holds"),
    [
        ("a", "a b", "a c", "a b c", True),
        ("a", "a b", "a b", "a b", True),
        ("[1]", "[1, 2]", "[1, 3]", "[\n 1,\n 3,\n 2\n]", True),
        ("a b c", "a b", "b c", "b", True),
        ("port 80", "port 8080", "port 81", "port 81", False),
        ("port 80", "port 8080", "port 81", "port 8080", False),
        ("a b", "a", "a b c", "a b c", False),
        ("x < y", "x > y", "x < y z", "x < y z", False),
        ("a=no b=no", "a=yes b=no", "a=no b=yes", "a=no b=yes", False),
        ("a=no b=no", "a=yes b=no", "a=no b=yes", "a = no\nb = yes", False),
        ("a=no b=no", "a=yes b=no", "a=no b=yes", "a=yes b=yes", True),
        ("a b", "b a", "a b c", "a b c", False),
    ],
)
def test_a_result_must_hold_what_each_side_added_and_lack_what_it_removed(
    base, ours, theirs, merged, holds
):
    assert holds_both(*(text.encode() for text in (base, ours, theirs, merged))) is holds
