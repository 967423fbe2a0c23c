"""Scratch quests, and whole processes timed with their peak memory."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
REINS = os.environ.get("REINS", str(PROJECT / "target/release/reins"))
REPLY = '{"email": "kim@example.com"}'


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        shown = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.1f} ms"
        return f"{shown}, {self.megabytes:.0f} MB"


def run(folder: Path, *words: object, stdin: str = "") -> Cost:
    """One process, from its start to its end. Exit 1 is a FAIL or a finding, and no fault."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin.encode())
        given.seek(0)
        start = time.perf_counter()
        child = subprocess.Popen([REINS, *map(str, words)], cwd=folder, stdin=given, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        assert child.returncode in (0, 1), f"reins {words}: {errors.read().decode()[-2000:]}"
    return Cost(seconds, usage.ru_maxrss / 1024)


def median(measure: Callable[[int], Cost], runs: int = 21) -> Cost:
    costs = [measure(n) for n in range(runs)]
    return Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))


@contextmanager
def contacts(items: int, row_bytes: int = 60) -> Iterator[Path]:
    """The contact quest with items `k0`, `k1`..., and answers.jsonl, which passes each of them."""
    with tempfile.TemporaryDirectory(prefix="reins-bench-") as name:
        folder = Path(name)
        (folder / "gate.md").write_text((PROJECT / "gate.md").read_text().replace("examples/contacts/", ""))
        with open(folder / "items.csv", "w") as rows, open(folder / "answers.jsonl", "w") as answers:
            rows.write("id,source\n")
            for n in range(items):
                rows.write(f"k{n}," + f"Shop {n} takes orders at kim@example.com. ".ljust(row_bytes, "~") + "\n")
                answers.write(json.dumps({"key": f"k{n}", "answers": [REPLY]}) + "\n")
        yield folder


def show(what: str, figure: object) -> None:
    print(f"  {what:<44} {figure}", flush=True)
