import itertools

import pytest

from detour.core.consent import LastRun, Need, for_fix, is_given, to_repeat

NOTHING, YES, OWN_YES, NEVER = Need


@pytest.mark.parametrize(
    ("usual", "is_destructive", "own", "has_warning", "need"),
    [
        ("auto", False, None, False, NOTHING),
        ("auto", False, "confirm", False, YES),
        ("auto", False, None, True, OWN_YES),
        ("auto", True, None, False, OWN_YES),
        ("auto", False, "manual", False, NEVER),
        ("confirm", False, None, False, YES),
        ("confirm", False, "auto", False, NOTHING),
        ("confirm", False, "auto", True, OWN_YES),
        ("confirm", True, None, False, OWN_YES),
        ("confirm", True, "auto", False, NOTHING),
        ("manual", False, None, False, NEVER),
        ("manual", True, None, True, NEVER),
        ("manual", False, "confirm", False, YES),
    ],
)
def test_what_a_fix_takes(usual, is_destructive, own, has_warning, need):
    assert for_fix(usual, is_destructive, own, has_warning) is need


@pytest.mark.parametrize(
    ("last", "need"),
    [
        (LastRun(), YES),
        (LastRun(is_safe=True), NOTHING),
        (LastRun(marked=True), NOTHING),
        (LastRun(marked=False), OWN_YES),
        (LastRun(marked=False, is_safe=True), OWN_YES),
        (LastRun(began=False, marked=False, used_input=True), NOTHING),
        (LastRun(used_input=True), NEVER),
        (LastRun(used_input=True, is_safe=True), NOTHING),
        (LastRun(used_input=True, is_safe=True, needs_input=True), NEVER),
        (LastRun(used_input=True, marked=True, needs_input=True), NEVER),
        (LastRun(needs_input=True, is_safe=True), NOTHING),
        (LastRun(wrote_output=True), NEVER),
        (LastRun(wrote_output=True, is_safe=True), NOTHING),
        (LastRun(wrote_output=True, marked=False), OWN_YES),
    ],
)
def test_what_running_a_step_again_takes(last, need):
    assert to_repeat(last) is need


def test_only_a_check_or_a_step_marked_so_is_ever_repeated_unasked():
    both = (False, True)
    for values in itertools.product(both, (None, *both), both, both, both):
        last = LastRun(True, *values)
        if to_repeat(last) is NOTHING:
            assert last.marked or (last.is_safe and last.marked is None)


@pytest.mark.parametrize(
    ("yes", "allow", "most"),
    [
        (False, (), NOTHING),
        (False, ("another",), NOTHING),
        (True, (), YES),
        (True, ("another",), YES),
        (False, ("the-detour",), OWN_YES),
        (False, ("its-kind",), OWN_YES),
        (True, ("the-detour", "its-kind"), OWN_YES),
    ],
)
def test_how_far_the_flags_go(yes, allow, most):
    given = [need for need in Need if is_given(need, ("the-detour", "its-kind"), yes, allow)]
    assert given == [need for need in Need if need <= most]
