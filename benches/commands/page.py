"""The calls that the page of `reins serve` makes."""

import http.client
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from harness import REINS, REPLY, contacts, run, show

# One item in this many waits for a person.
REVIEW_EVERY = 10
DECISIONS = 50
PAGE_ROWS = 26


class Page:
    """One connection to a running server."""

    def __init__(self, address: str) -> None:
        parts = urlsplit(address)
        self.connection = http.client.HTTPConnection(parts.netloc)
        self.token = parse_qs(parts.query)["token"][0]

    def call(self, name: str, body: object = None, **query: object) -> Any:
        target = f"/api/{name}?{urlencode({**query, 'token': self.token})}"
        if body is None:
            self.connection.request("GET", target)
        else:
            self.connection.request("POST", target, json.dumps(body).encode())
        response = self.connection.getresponse()
        answer = json.load(response)
        assert response.status == 200, answer
        return answer

    def search(self, **query: object) -> None:
        """Fills one page of the list, going on wherever the search pauses."""
        rows = 0
        while True:
            found = self.call("items", limit=PAGE_ROWS - rows, **query)
            rows += len(found["rows"])
            if found["exact"] or found["resume"] is None or rows == PAGE_ROWS:
                return
            query["after"] = found["resume"]


@contextmanager
def served(quest: Path) -> Iterator[Page]:
    words = [REINS, "serve", "--json"]
    with subprocess.Popen(words, cwd=quest, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield Page(json.loads(server.stdout.readline())["address"])
        finally:
            server.terminate()


def work_with_reviews(quest: Path, items: int) -> None:
    with open(quest / "items.csv", "w") as rows, open(quest / "answers.jsonl", "w") as answers:
        print("id,source", file=rows)
        for n in range(items):
            email = "kim@gmail.com" if n % REVIEW_EVERY == 0 else "kim@example.com"
            print(f"k{n},Shop {n} takes orders at kim@example.com or kim@gmail.com.", file=rows)
            print(json.dumps({"key": f"k{n}", "answers": [{"email": email}]}), file=answers)
    run(quest, "loop", "--model", "answers:answers.jsonl", "--jobs", 64)


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def show_times(what: str, times: list[float]) -> None:
    show(what, f"{statistics.median(times):.1f} ms, at most {max(times):.1f} ms")


def time_decisions(server: Page, items: int) -> None:
    """Decisions are spread over the Log. Each is followed, as on the page, by the next item."""
    waiting = range(0, items - REVIEW_EVERY, REVIEW_EVERY)
    numbers = waiting[:: max(1, len(waiting) // DECISIONS)]
    choices = ["accept", "reject", {"correct": REPLY}]

    def decide(decision: dict[str, object]) -> None:
        assert "standing" in server.call("decide", decision)

    def open_next(after: int) -> None:
        [row] = server.call("items", review="waiting", undecided_by="kim", after=after, limit=1)["rows"]
        server.call("item", key=row["key"])

    times: dict[str, list[float]] = {"a decision": [], "the next item": [], "the verdict on an edit": []}
    for index, number in enumerate(numbers):
        key = f"k{number}"
        item = server.call("item", key=key)
        edit = {"key": key, "reply": REPLY, "run_commands": False}
        decision = {"key": key, "choice": choices[index % 3], "seen": item["version"]}
        decision |= {"by": "kim", "note": "", "overrides": False}
        times["the verdict on an edit"].append(milliseconds(partial(server.call, "judge", edit)))
        times["a decision"].append(milliseconds(partial(decide, decision)))
        times["the next item"].append(milliseconds(partial(open_next, item["story"]["row"]["id"])))
    for what, taken in times.items():
        show_times(what, taken)


def time_searches(server: Page, items: int) -> None:
    searches: dict[str, dict[str, object]] = {
        "the last page": {"after": items - PAGE_ROWS},
        "the waiting items": {"review": "waiting"},
        "the corrected items": {"review": "corrected"},
        "a state that no item has": {"state": "BLOCKED"},
        "a common root cause": {"cause": "freemail"},
        "a root cause that no item has": {"cause": "email-format"},
        "a whole key": {"q": f"k{items - 1}"},
        "common words": {"q": "takes orders"},
        "words that no item has": {"q": "nowhere"},
    }
    show_times("the tally", [milliseconds(partial(server.call, "progress")) for _ in range(3)])
    for what, query in searches.items():
        show_times(what, [milliseconds(partial(server.search, **query)) for _ in range(3)])


def page() -> None:
    """Round trips to `reins serve`, on a worked Log in which a tenth of the items wait."""
    largest = int(os.environ.get("REINS_BENCH_ITEMS", "1000000"))
    for items in (1_000, largest):
        with contacts(0) as quest:
            work_with_reviews(quest, items)
            print(f" {items:,} items")
            with served(quest) as server:
                time_decisions(server, items)
                time_searches(server, items)
