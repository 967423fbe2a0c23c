"""The cost of `after`."""

import os
from collections.abc import Callable

from harness import contacts, run, show


def measure(what: str, items: int, needs_of: Callable[[int], str]) -> None:
    with contacts(items) as quest:
        gate = quest / "gate.md"
        gate.write_text(gate.read_text().replace("key: id\n", "key: id\nafter: needs\n"))
        with open(quest / "items.csv", "w") as rows:
            print("id,source,needs", file=rows)
            for n in range(items):
                print(f"k{n},Shop {n} takes orders at kim@example.com.,{needs_of(n)}", file=rows)
        scan = run(quest, "scan")
        first = run(quest, "next")
        loop = run(quest, "loop", "--model", "answers:answers.jsonl", "--jobs", 64)
        show(f"{what}, {items:,} items", f"scan {scan}; next {first}; loop {items / loop.seconds:,.0f} a second")


def order() -> None:
    """Items that wait on nothing, beside 1,000 chains that run against the order of the rows."""
    largest = int(os.environ.get("REINS_BENCH_ITEMS", "1000000"))

    def compare(items: int) -> None:
        measure("free", items, lambda _: "")
        measure("in chains", items, lambda n: f"k{n + 1000}" if n + 1000 < items else "")

    compare(largest // 10)
    compare(largest)
