"""What an open page costs `detour ui`, with 20 repositories and 10,000 runs, in its CPU time.

The requests are those that the page makes. Beside it stands the same server with no page open.
"""

import json
import subprocess
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import psutil
from measuring import DETOUR, aim, options, own_place

GIVEN = options(__doc__)
REPOSITORIES, RUNS_OF_EACH, NOTICES_OF_EACH = GIVEN.pick(1, 20, 20), GIVEN.pick(10, 500, 500), 3
IDLE_SECONDS, TARGET = GIVEN.pick(1, 6, 30), 2.0  # per cent of a core


def fill(root: Path) -> None:
    """A few real runs, and copies of their journals. One run in five has failed."""
    subprocess.run(["git", "init", "-q", root], check=True)
    lines = ["true", *(f"echo error: job {number}; exit 3" for number in range(NOTICES_OF_EACH))]
    argvs = ([DETOUR, "run", "--json", "--", "sh", "-c", line] for line in lines)
    done = [subprocess.run(argv, cwd=root, capture_output=True, input=b"") for argv in argvs]
    passed, failed, *_ = (Path(json.loads(each.stdout)["log"]).parent for each in done)
    journals = {run: (run / "journal.jsonl").read_text() for run in (passed, failed)}
    for number in range(RUNS_OF_EACH - len(lines)):
        model = passed if number % 5 else failed
        name = f"{datetime.now(UTC) - timedelta(minutes=number + 1):%Y%m%d-%H%M%S}-{number:08x}"
        (model.parent / name).mkdir()
        (model.parent / name / "lock").touch()
        (model.parent / name / "journal.jsonl").write_text(
            journals[model].replace(model.name, name)
        )


class Page:
    def __init__(self, server: "subprocess.Popen[bytes]") -> None:
        assert server.stdout
        url = json.loads(server.stdout.readline())["url"]
        self.client = httpx.Client(base_url=f"{url}api/", trust_env=False, timeout=300)
        self.server, self.tag = psutil.Process(server.pid), ""

    def get(self, route: str, **fields: str) -> httpx.Response:
        answer = self.client.get(route, params=fields, headers={"If-None-Match": self.tag})
        assert answer.status_code in (200, 304), answer.text
        self.tag = answer.headers["ETag"]
        return answer

    def idle(self, **fields: str) -> None:
        for _ in range(IDLE_SECONDS):
            time.sleep(1)
            assert self.get("overview", **fields).status_code == 304

    def cost(self, action: Callable[[], object]) -> float:
        """Seconds of the server's CPU, with that of any program that it started."""
        before = sum(self.server.cpu_times()[:4])
        action()
        return sum(self.server.cpu_times()[:4]) - before


def measure(page: Page) -> None:
    def once(name: str, route: str, **fields: str) -> None:
        print(f"{name:<36}{page.cost(lambda: page.get(route, **fields)):6.2f} s")

    def idle(name: str, action: Callable[[], object]) -> None:
        share = 100 * page.cost(action) / IDLE_SECONDS
        print(f"{name:<36}{share:6.2f}% of a core  {aim(share, TARGET, '%')}")

    page.get("words")
    began = time.monotonic()
    while page.cost(lambda: time.sleep(0.2)) > 0.01:  # it reads every journal as it starts
        pass
    spent, took = sum(page.server.cpu_times()[:4]), time.monotonic() - began
    print(f"{'starting, and reading every run':<36}{spent:6.2f} s, at rest after {took:.1f} s")
    time.sleep(2)  # until then, the server does not trust the times of fresh files
    idle("no page open", lambda: time.sleep(IDLE_SECONDS))
    once("the first overview", "overview")
    idle("idle, all repositories", page.idle)
    once("the first search of every run", "overview", query="no such words")
    idle("idle, with that search", lambda: page.idle(query="no such words"))
    once("another search", "overview", query="job 0")
    week = f"{datetime.now(UTC) - timedelta(days=7):%Y-%m-%d}"
    once("the first summary", "summary", days=week)
    page.tag = ""
    assert page.get("summary", days=week).json()["total"]["watched"] == REPOSITORIES * RUNS_OF_EACH
    print(f"{'memory':<36}{page.server.memory_info().rss / 1e6:6.0f} MB")


def main() -> None:
    with own_place() as folder:
        print(f"{REPOSITORIES} repositories, {REPOSITORIES * RUNS_OF_EACH:,} runs")
        for number in range(REPOSITORIES):
            fill(Path(folder, f"repository-{number}"))
        with subprocess.Popen([DETOUR, "ui", "--json"], stdout=subprocess.PIPE) as server:
            try:
                measure(Page(server))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
