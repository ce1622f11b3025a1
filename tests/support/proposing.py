"""Ask a detour what it would do about a real command's failure, without the rest of the engine."""

import shlex

from detour.catalog import code
from detour.core.model import Failure, Step
from detour.diagnose import diagnose
from detour.fix.proposal import Decline, Fix, Situation
from detour.git.worktree import Worktree


def propose(detour_id, project, command):
    done = project.call(*shlex.split(command))
    assert done.returncode != 0, "the command was meant to fail"
    failure = Failure(done.stdout + done.stderr, command, done.returncode)
    step = Step("step", tuple(shlex.split(command)))
    findings = diagnose(failure).findings
    return code.propose(
        detour_id, Situation(Worktree(project.root), project.root, step, failure, findings)
    )


def apply(fix):
    """Write a fix's files, and hold it to its own check."""
    assert isinstance(fix, Fix), fix and str(fix.reason)
    for action in fix.actions:
        assert action.path.read_bytes() == action.before
        action.path.write_bytes(action.after)
    assert fix.check() is None
    return fix


def reason(proposal):
    assert isinstance(proposal, Decline), proposal and str(proposal.summary)
    return str(proposal.reason)
