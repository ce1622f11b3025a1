"""Recorded failures read the same however they were printed, and never when only quoted."""

import random
import re

import pytest

from detour.core.kinds import KINDS
from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.diagnose.digest import cause_lines, fingerprint
from detour.diagnose.narrowing import narrow_command
from detour.diagnose.screen import worth_reading
from support.samples import FAILED, SAMPLES


def evidence(diagnosis):
    return [
        {k: v for k, v in each._asdict().items() if v and k not in ("message", "column")}
        for each in diagnosis.findings
    ]


def each_line(template):
    return lambda text: "".join(template.format(line) for line in text.splitlines())


DISGUISES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: f"\ufeff{text}",
    "progress": lambda text: f"10%\r\x1b[K99%\r\x1b[K{text}",
    "colour": lambda text: re.sub(r"\w+", "\x1b[1;31m\\g<0>\x1b(B\x1b[m", text),
    "link": lambda text: re.sub(r"\w+\.py", "\x1b]8;;file:///x\x1b\\\\\\g<0>\x1b]8;;\x07", text),
    "mise": each_line("[lint:py] {}\n"),
    "turbo": each_line("@acme/web:test: {}\n"),
    "compose": each_line("web-1  | {}\n"),
    "docker-build": each_line("#12 0.345 {}\n"),
    "actions": each_line("2025-03-01T10:00:00.1234567Z {}\n"),
    "gh-run-view": each_line("test (3.12)\tRun checks\t2025-03-01T10:00:00.1234567Z {}\n"),
}
QUOTATIONS = {
    "diff": each_line("+{}\n"),
    "grep": each_line("notes/old.log:12:{}\n"),
    "source": each_line('3 | text = "{}"\n'),
    "assertion": lambda text: (
        "____ test_it ____\nE   AssertionError: saw\n" + each_line("E     {}\n")(text)
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_findings(name):
    sample = SAMPLES[name]
    diagnosis = diagnose(sample.failure)
    assert diagnosis.kind == sample.kind
    assert evidence(diagnosis) == sample.findings
    assert diagnosis.cut_short == sample.cut_short
    assert not diagnosis.broken
    assert all(each.message for each in diagnosis.findings)


@pytest.mark.parametrize("disguise", DISGUISES)
def test_reads_like_plain_output(disguise):
    for name, (failure, kind, findings, _) in SAMPLES.items():
        if name not in (
            "node/pnpm-recursive",
            "node/turbo",
            "node/tsc-pretty",
        ):  # disguised already
            diagnosis = diagnose(failure._replace(output=DISGUISES[disguise](failure.output)))
            assert (diagnosis.kind, evidence(diagnosis)) == (kind, findings), name


@pytest.mark.parametrize("quotation", QUOTATIONS)
def test_quoted_text_is_no_failure(quotation):
    for name, sample in SAMPLES.items():
        diagnosis = diagnose(Failure(QUOTATIONS[quotation](sample.failure.output), "./check", 1))
        assert {each.kind for each in diagnosis.findings} <= {"unknown"}, name


@pytest.mark.parametrize("tail", [" 2>&1 | tail -n 500", "; echo done", " || true"])
def test_a_pipe_or_a_chain_hides_nothing(tail):
    for name, (failure, kind, findings, _) in FAILED.items():
        hidden = failure._replace(command=failure.command + tail, exit_code=0)
        diagnosis = diagnose(hidden)
        assert (diagnosis.kind, diagnosis.hidden) == (kind, bool(findings)), name
        assert worth_reading(hidden.output, hidden.command) or not findings, name


@pytest.mark.parametrize(
    "command",
    ["cat build.log | tail", "cd logs && grep -h . *.log", "gh run view 7 --log | head", "make"],
)
def test_an_old_log_or_a_real_pass_is_no_failure(command):
    for name, sample in FAILED.items():
        if name not in ("shell/cd", "shell/gh"):  # the line's own `cd` or `gh` would say the same
            assert diagnose(Failure(sample.failure.output, command, 0)).findings == (), name


def test_damaged_output_never_crashes_or_slips_past_the_screen():
    rng = random.Random(7)
    samples = list(SAMPLES.values())
    lines = [line for sample in samples for line in sample.failure.output.splitlines()]
    for _ in range(1_500):
        failure = rng.choice(samples).failure
        kept = [line for line in failure.output.splitlines() if rng.random() < 0.6]
        for line in rng.choices(lines, k=rng.randrange(3)):
            cut = rng.randint(0, len(line))
            damage = rng.choice(["", "\0", "\udc80", "9" * 5_000, "\r"])
            kept.insert(rng.randint(0, len(kept)), line[:cut] + damage + line[cut:])
        failure = failure._replace(output="\n".join(kept), exit_code=None)
        diagnosis = diagnose(failure)
        assert {diagnosis.kind, *(each.kind for each in diagnosis.findings)} <= set(KINDS)
        assert worth_reading(failure.output, failure.command) or not diagnosis.findings, failure
        budget = rng.choice([0, 5, 40, 300, 2_000])
        assert (
            sum(len(line.encode()) + 1 for line in cause_lines(failure, diagnosis, budget))
            <= budget
        )
        assert len(fingerprint(failure, diagnosis)) == 8
        assert "\n" not in (narrow_command(failure.command, diagnosis.findings) or "")
