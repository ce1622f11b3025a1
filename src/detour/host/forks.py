"""Descriptors that stand for this process being alive, which a forked child must not keep open."""

import os

private: set[int] = set()


def _let_go() -> None:
    for descriptor in private:
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, descriptor, inheritable=False)  # not closed: its owner may yet close it
        os.close(nothing)
    private.clear()


os.register_at_fork(after_in_child=_let_go)
