"""What the calls of a `Session`, and the wheel's `reins`, cost from Python.

    pip install . && python3 benches/python_session.py [ITEMS...]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tangeul

GATE = (Path(__file__).parents[1] / "gate.md").read_text().replace("items: examples/contacts/items.csv\n", "")
REPLY = '{"email": "kim@example.com"}'


def milliseconds(work: Callable[[], object], times: int = 1) -> str:
    taken = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return f"{statistics.median(taken) * 1000:,.2f}"


async def reply_later(_prompt: str) -> str:
    return REPLY


def measure(count: int, gate: Path) -> None:
    gate.write_text(GATE)
    rows = ({"id": number, "source": f"Text {number}. Write to kim@example.com."} for number in range(count))
    keys = iter(range(count))
    with tangeul.Session(gate) as session:
        figures = [
            milliseconds(lambda: session.scan(rows)),
            milliseconds(session.next, times=101),
            milliseconds(lambda: session.submit(next(keys), REPLY), times=101),
            milliseconds(lambda: session.run(lambda _prompt: REPLY, max_items=500)),
            milliseconds(lambda: session.run(reply_later, jobs=64)),
            milliseconds(session.results),
        ]
    print(f"| {count:,} | {' | '.join(figures)} |")


def main() -> None:
    print("Milliseconds\n")
    print("| Items | `scan` | `next` | `submit` | `run`, 500 on one job | `run`, the rest, async on 64 | `results` |")
    print("|---|---|---|---|---|---|---|")
    for count in map(int, sys.argv[1:] or ["1000", "50000"]):
        with tempfile.TemporaryDirectory() as folder:
            measure(count, Path(folder, "gate.md"))

    reins = str(Path(sys.executable).with_name("reins"))
    print()
    for title, command in [("Python alone", [sys.executable, "-c", ""]), ("reins --version", [reins, "--version"])]:
        print(f"{title}: {milliseconds(partial(subprocess.check_output, command), times=21)}")


if __name__ == "__main__":
    main()
