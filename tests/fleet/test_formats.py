"""What a release printed or stored stays readable: these may gain fields, and never lose one."""

import json
from pathlib import Path

from support.fleets import PASSES, STALE, UNLICENSED

# An unfinished run of the first release, with one field that only a later release would know.
LEDGER = """\
{"event": "start", "settings": "bd67d5b0c6ba3b351195b8b815d044103d0dd8eae17fd548eb548150d0486b9a", "time": 1798000000}
{"event": "workflow", "run": null}
{"event": "outcome", "repo": "../done", "outcome": {"status": "FAILED", "message": "as stored", "step": "check", "kind": "unknown", "signature": "5a73499e", "commit": null, "detours": [], "wanted": [], "pushed": null, "push_error": null, "files": {}, "places": {"log": "host:/a.log"}, "later": 1}}
{"event": "outcome", "repo": "../approved", "outcome": {"status": "NEEDS_CONFIRMATION", "wanted": ["0f"]}}
{"event": "approval", "id": "3c1d5e7f9a0b", "repos": ["../approved"]}
"""


def test_the_report_and_its_folder(fleet):
    fleet.add("stale", STALE)
    fleet.add("waits", UNLICENSED)
    report = fleet.json()
    assert " ".join(report) == "repositories groups counts stopped_early not_run folder"
    assert " ".join(report["repositories"][0]) == (
        "repo status message step kind signature commit detours pushed push_error patch proposal log"
    )
    assert (
        " ".join(report["groups"][0]) == "status signature step kind message repos approval review"
    )
    review = f"review-{report['groups'][1]['approval']}.diff"
    stored = {path.name for path in Path(report["folder"]).iterdir()}
    assert stored == {"ledger.jsonl", "report.json", "patches", "proposals", "logs", review}


def test_a_run_of_the_first_release_is_resumed(fleet):
    fleet.configure('[[steps]]\nid = "check"\nrun = "sh check.sh"\n')
    fleet.add("done", PASSES)
    fleet.add("approved", PASSES)
    ledger = Path(fleet.json()["folder"], "ledger.jsonl")
    assert json.loads(ledger.read_text().splitlines()[-1]) == {"event": "complete"}
    ledger.write_text(LEDGER)

    done, approved = fleet.json()["repositories"]

    assert (done["message"], done["log"]) == ("as stored", "host:/a.log")
    assert approved["status"] == "PASSED"
