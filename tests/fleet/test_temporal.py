import asyncio
import base64
import json
import os
import signal
import socket
import subprocess
import uuid
from pathlib import Path

import pytest
from temporalio.client import Client
from temporalio.converter import DataConverter

from detour.cli.fleet import MAX_JOBS
from detour.core.config import DEFAULT_FLOW
from detour.fleet.model import Outcome, Recipe
from detour.fleet.outcomes import MAX_MESSAGE
from detour.fleet.temporal import driver, workflow
from detour.fleet.temporal.worker import MAX_FILE, capped
from support import DETOUR, needs, wait_until
from support.fleets import (
    FAILS,
    KILLS_ITS_PROCESS,
    PASSES,
    STALE,
    UNLICENSED,
    approvals,
    is_alive,
    statuses,
)
from support.ports import reserved_port
from support.tls import mutual_tls, self_signed

IMPATIENT = ("--worker-silence", "8")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    port = reserved_port()
    address = f"127.0.0.1:{port}"
    argv = [needs("temporal"), "server", "start-dev", "--headless", "--ip", "127.0.0.1"]
    # So short a history is "long" that every test continues as new.
    argv += ["--dynamic-config-value", "limit.historyCount.suggestContinueAsNew=20"]
    env = {"HOME": str(tmp_path_factory.mktemp("temporal"))}
    with subprocess.Popen([*argv, "--port", str(port)], env=env, stdout=subprocess.PIPE) as server:
        try:
            assert any(b"Server:" in line for line in server.stdout)
            # It says so before its services have all found each other.
            ask = [argv[0], "task-queue", "describe", "-t", "any", "--address", address]
            wait_until(
                lambda: subprocess.run(ask, env=env, capture_output=True).returncode == 0, 90
            )
            yield address
        finally:
            server.kill()


@pytest.fixture(scope="module")
def served(address, tmp_path_factory):
    """The options for a queue with a worker, shared by the tests that do it no harm."""
    home = str(tmp_path_factory.mktemp("worker"))
    env = {"HOME": home, "TMPDIR": home, "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    env["TEMPORAL_ADDRESS"] = address
    with subprocess.Popen([DETOUR, "fleet", "worker", "-j", "4"], cwd=home, env=env) as worker:
        yield ["--temporal", address]
        worker.kill()


@pytest.fixture
def remote(address):
    """The options for a queue with no worker yet."""
    return ["--temporal", address, "--task-queue", uuid.uuid4().hex]


def rows(report):
    return [(g["status"], g["repos"], g["signature"], g["approval"]) for g in report["groups"]]


def test_workers_give_the_table_of_a_local_run_and_take_its_approvals(fleet, served):
    kinds = (PASSES, STALE, UNLICENSED, UNLICENSED, FAILS, KILLS_ITS_PROCESS)
    for number, files in enumerate(kinds):
        fleet.add(f"r{number}", files, url=True)
    fleet.list("../missing")
    local, report = fleet.json(), fleet.json(*served, "-j", "2")
    assert rows(report) == rows(local)
    assert len(report["groups"]) == 6
    assert "+new" in Path(report["repositories"][1]["patch"]).read_text()
    approved = fleet.json(*served, "--approve", *approvals(report))
    assert statuses(approved)[:4] == ["PASSED", "REPAIRED", "REPAIRED", "REPAIRED"]


@pytest.mark.long
def test_a_killed_workers_job_moves_and_its_children_end(fleet, remote, scratch):
    fleet.add("before", fleet.counted("before"))
    fleet.add("hangs", fleet.hangs_once())
    fleet.add("after", fleet.counted("after"))
    doomed = fleet.start("worker", *remote)
    running = fleet.start("run", "repos.txt", "--json", "-j", "1", *remote, *IMPATIENT)
    processes = fleet.hanging()
    doomed.kill()
    fleet.start("worker", *remote)
    assert statuses(json.loads(running.communicate(timeout=180)[0])) == ["PASSED"] * 3
    assert fleet.visits == ["before", "after"]
    wait_until(lambda: not any(map(is_alive, processes)))
    assert list(scratch.iterdir()) == []


def test_the_work_outlives_a_killed_client_which_then_collects_it(fleet, served, isolated):
    gate = fleet.root / "gate"
    waits = f"touch {gate}.reached; until test -e {gate}; do sleep 0.1; done\n"
    fleet.add("first", {"check.sh": fleet.counted("first")["check.sh"] + waits})
    fleet.add("second", fleet.counted("second"))
    running = fleet.start("run", "repos.txt", "-j", "1", *served)
    wait_until((fleet.root / "gate.reached").exists, 90)
    [ledger] = isolated.rglob("ledger.jsonl")
    wait_until(lambda: "workflow" in ledger.read_text())
    running.kill()
    running.wait()
    gate.touch()
    wait_until(lambda: "second" in fleet.visits, 90)
    assert statuses(fleet.json(*served)) == ["PASSED"] * 2
    assert fleet.visits == ["first", "second"]


def test_ctrl_c_stops_the_workers_job_and_the_same_command_goes_on(fleet, remote):
    fleet.add("hangs", fleet.hangs_once())
    worker = fleet.start("worker", *remote)
    running = fleet.start("run", "repos.txt", *remote, *IMPATIENT)
    processes = fleet.hanging()
    running.send_signal(signal.SIGINT)
    assert running.wait(60) == -signal.SIGINT
    wait_until(lambda: not any(map(is_alive, processes)), 60)
    assert statuses(fleet.json(*remote)) == ["PASSED"]
    worker.terminate()
    assert worker.wait(60) == -signal.SIGTERM


@pytest.mark.long
def test_a_repository_that_kills_workers_is_given_up(fleet, remote):
    fleet.add(
        "fatal", {"check.sh": fleet.counted("fatal")["check.sh"] + "kill -9 $WORKER; sleep 600"}
    )
    for _ in range(3):
        fleet.start("worker", *remote, program=("sh", "-c", 'WORKER=$$ exec "$0" "$@"', DETOUR))
    assert statuses(fleet.json(*remote, *IMPATIENT)) == ["CRASHED"]
    assert fleet.visits == ["fatal", "fatal"]


def test_secrets_and_large_patches_do_not_travel(fleet, served):
    fleet.add("large", STALE | {"schema.in": "a line of the schema\n" * 120_000})
    fleet.add("curious", {"check.sh": "! env | grep TEMPORAL_"})
    fleet.list(f"http://me:hunter2@{served[1]}/app")  # refused unsent
    large, curious, secret = fleet.json(*served)["repositories"]
    host, _, path = large["patch"].partition(":")
    assert (large["status"], host) == ("REPAIRED", socket.gethostname())
    assert Path(path).stat().st_size > 2 * 2**20
    assert curious["status"] == "PASSED"
    assert "credential helper" in secret["message"]


@pytest.mark.parametrize("jobs", [1, 32, 100, MAX_JOBS])
def test_the_fullest_history_is_within_temporals_limit(jobs):
    room, sizes = workflow.ALL_RESULTS // jobs, []
    for size in (room // 4, room // 3, room // 2, room - 20_000, room, MAX_FILE - 2):
        files = dict.fromkeys(("log", "proposal", "patch"), "x" * min(size, MAX_FILE))
        outcome = Outcome("FAILED", "\N{BUG}" * MAX_MESSAGE, files=files)
        sent = capped(outcome, "app", "run", room)
        assert {*sent.files, *sent.places} == set(files)
        assert "patch" in sent.files or not sent.files
        [payload] = DataConverter.default.payload_converter.to_payloads([sent._asdict()])
        sizes.append(payload.ByteSize())
    assert max(sizes) <= min(room, 2**21)
    # Before the last start; every lane's start, events and result; the next history's input.
    under_way = driver.MAX_SCHEDULED + driver.MAX_INPUT + jobs * (4096 + max(sizes))
    assert workflow.LONG_HISTORY + under_way + driver.MAX_INPUT < 50_000_000


def test_a_result_gets_its_share_and_a_quick_repository_no_heartbeat(fleet, served, isolated):
    gate = fleet.root / "gate"
    waits = f"touch {gate}.reached; until test -e {gate}; do sleep 0.1; done\n"
    fleet.add("app", {"check.sh": f"sleep 1.5; {waits}"})
    running = fleet.start("run", "repos.txt", *served)
    wait_until((fleet.root / "gate.reached").exists, 90)

    async def under_way():
        client = await Client.connect(served[1])
        [ledger] = isolated.rglob("ledger.jsonl")
        query = f"WorkflowId STARTS_WITH 'detour-{ledger.parents[1].name}'"
        while not (found := [each async for each in client.list_workflows(query)]):
            await asyncio.sleep(0.1)
        handle = client.get_workflow_handle(found[0].id)
        events = (await handle.fetch_history()).events
        starts = [event.activity_task_scheduled_event_attributes for event in events]
        [start] = [each for each in starts if each.activity_id]
        return start, (await handle.describe()).raw_description.pending_activities[0]

    start, pending = asyncio.run(asyncio.wait_for(under_way(), 60))
    gate.touch()
    assert running.wait(60) == 0
    assert (start.heartbeat_timeout.seconds, int(start.input.payloads[2].data)) == (60, 32 * 2**20)
    first_beat = pending.last_heartbeat_time.seconds - pending.last_started_time.seconds
    assert not pending.HasField("last_heartbeat_time") or first_beat >= 19


def test_a_workflow_of_the_first_release_goes_on(fleet, served):
    fleet.add("app", STALE, url=True)
    recipe = Recipe(fleet.home.read("detour.toml"), True, DEFAULT_FLOW)._asdict()
    targets = [[fleet.entries[0], fleet.entries[0], []]]
    batch = {"recipe": recipe, "targets": targets, "jobs": 2, "tally": {"max_failure_rate": None}}

    async def run():
        client = await Client.connect(served[1])
        handle = await client.start_workflow("detour-fleet", batch, id="old", task_queue="detour")
        await handle.result()
        return (await handle.fetch_history()).to_json_dict()["events"]

    events = {key: value for event in asyncio.run(run()) for key, value in event.items()}
    start = events["activityTaskScheduledEventAttributes"]
    assert (start["heartbeatTimeout"], len(start["input"]["payloads"])) == ("10s", 2)
    [result] = events["activityTaskCompletedEventAttributes"]["result"]["payloads"]
    assert "+new" in json.loads(base64.b64decode(result["data"]))["files"]["patch"]


def test_the_workflow_stops_past_a_failure_rate(fleet, served):
    for number in range(12):
        fleet.list(f"../missing-{number}")
    report = fleet.json(*served, "-j", "1", "--max-failure-rate", "0.5")
    assert report["not_run"] == fleet.entries[10:]


def test_a_server_that_is_not_there_is_named(fleet):
    fleet.add("app", PASSES)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        refusal = fleet.json("--temporal", address)
    assert refusal["error_type"] == "TEMPORAL_FAILED"
    assert "used: Connection refused. Check" in refusal["message"]


def test_tls_and_an_api_key_come_from_temporals_own_settings(fleet, address, tmp_path, monkeypatch):
    fleet.add("curious", {"check.sh": "env; exit 1"})
    server, client = self_signed(tmp_path, "server"), self_signed(tmp_path, "client")
    monkeypatch.setenv("TEMPORAL_API_KEY", "opensesame")
    monkeypatch.setenv("TEMPORAL_TLS_CLIENT_CERT_PATH", client[0])
    monkeypatch.setenv("TEMPORAL_TLS_CLIENT_KEY_PATH", client[1])
    with mutual_tls(address, server, client[0]) as proxy:
        remote = ["--temporal", proxy, "--task-queue", "behind-tls"]
        monkeypatch.setenv("TEMPORAL_TLS_SERVER_CA_CERT_PATH", client[0])
        assert "used: InvalidCertificate(UnknownIssuer). " in fleet.json(*remote)["message"]

        monkeypatch.setenv("TEMPORAL_TLS_SERVER_CA_CERT_PATH", server[0])
        fleet.start("worker", *remote)
        done = fleet.run("--json", *remote)
    [repo] = json.loads(done.stdout)["repositories"]
    assert "FLEET_PROCESS" in Path(repo["log"]).read_text()
    assert "TEMPORAL_" not in Path(repo["log"]).read_text()
    assert "Resuming" not in done.stderr


def test_a_namespace_that_is_not_there_is_named(fleet, remote):
    fleet.add("app", PASSES)
    env = {"TEMPORAL_NAMESPACE": "nonesuch"}
    worker = fleet.home.json("fleet", "worker", *remote, env=env)
    for refusal in (worker, fleet.json(*remote, env=env)):
        assert "used: Namespace nonesuch is not found. Check" in refusal["message"]
