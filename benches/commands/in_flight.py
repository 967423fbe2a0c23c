"""Whole runs with retries and many calls in flight, on a server that takes 200 ms."""

import asyncio
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from harness import REINS, contacts, run, show
from slow_model import MODEL, RIGHT, allow_many_connections, slow_model

CALL_SECONDS = 0.2
# Of every twenty items, four need one retry and one needs two.
SLIPS = (2, 1, 1, 1, 1) + (0,) * 15


@dataclass
class WholeRun:
    seconds: float
    processor_seconds: float
    printed: str


@contextmanager
def slipping_contacts(items: int) -> Iterator[Path]:
    with contacts(0) as quest:
        with open(quest / "items.csv", "a") as rows:
            for n in range(items):
                print(f"k{n},Shop {n} takes orders at {RIGHT}. (slips: {SLIPS[n % len(SLIPS)]})", file=rows)
        yield quest


def calls_for(items: int) -> int:
    return sum(1 + SLIPS[n % len(SLIPS)] for n in range(items))


def children_processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def whole_run(quest: Path, items: int, *command: object) -> WholeRun:
    """Times a process, which must leave the right answer for each item in results.jsonl."""
    processor_before = children_processor_seconds()
    start = time.perf_counter()
    ended = subprocess.run(list(map(str, command)), cwd=quest, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    assert ended.returncode == 0, ended.stderr[-2000:]
    with open(quest / "results.jsonl") as results:
        assert [json.loads(line)["submission"]["email"] for line in results] == [RIGHT] * items
    return WholeRun(seconds, children_processor_seconds() - processor_before, ended.stdout)


def with_reins(quest: Path, items: int, url: str, in_flight: int) -> WholeRun:
    model = ("--model", f"openai:{MODEL}", "--base-url", url)
    return whole_run(quest, items, REINS, "loop", *model, "--jobs", in_flight, "--out", "results.jsonl")


def describe(whole: WholeRun, items: int, in_flight: int) -> str:
    calls = calls_for(items)
    share = calls * CALL_SECONDS / in_flight / whole.seconds
    microseconds = whole.processor_seconds / calls * 1e6
    return f"{share:.1%} of the ideal rate; {microseconds:,.0f} µs of processor time a call"


async def bare_calls(url: str, items: int, in_flight: int) -> float:
    """The share of the ideal rate for a client that makes the same calls, and does nothing else."""
    request = b"POST / HTTP/1.1\r\ncontent-length: 600\r\n\r\n" + b" " * 600
    server, waiting = urlsplit(url), iter(range(items))

    async def job() -> None:
        reader, writer = await asyncio.open_connection(server.hostname, server.port)
        for n in waiting:
            for _ in range(1 + SLIPS[n % len(SLIPS)]):
                writer.write(request)
                await reader.read(65_536)
        writer.close()

    start = time.perf_counter()
    await asyncio.gather(*(job() for _ in range(in_flight)))
    return calls_for(items) * CALL_SECONDS / in_flight / (time.perf_counter() - start)


def retries() -> None:
    """Runs with retries on a server that takes 200 ms, over items that have been scanned."""
    allow_many_connections()
    with slow_model(CALL_SECONDS) as url:
        for in_flight in (256, 1_024):
            items = in_flight * int(os.environ.get("REINS_BENCH_ROUNDS", "80"))
            with slipping_contacts(items) as quest:
                run(quest, "scan")
                whole = with_reins(quest, items, url, in_flight)
            show(f"{in_flight:,} calls in flight", describe(whole, items, in_flight))
            show("  a client that only calls", f"{asyncio.run(bare_calls(url, items, in_flight)):.1%}")


def instructor() -> None:
    """Such a run with 256 calls in flight, from the start of its scan, beside Instructor."""
    if not all(map(find_spec, ("instructor", "aiohttp", "uvloop"))):
        return show("skipped", "this Python needs `pip install instructor 'openai[aiohttp]' uvloop`")
    in_flight = 256
    items = in_flight * int(os.environ.get("REINS_BENCH_ROUNDS", "20"))
    with slow_model(CALL_SECONDS) as url:
        with slipping_contacts(items) as quest:
            ours = with_reins(quest, items, url, in_flight)
        script = Path(__file__).with_name("instructor_contacts.py")
        with slipping_contacts(items) as quest:
            theirs = whole_run(quest, items, sys.executable, script, url, MODEL, in_flight)
    show("reins", describe(ours, items, in_flight))
    show("Instructor", describe(theirs, items, in_flight))
    without_start = theirs.processor_seconds - float(theirs.printed)
    show("its processor time, over reins's", f"{theirs.processor_seconds / ours.processor_seconds:.1f}x")
    show("the same, leaving out its start", f"{without_start / ours.processor_seconds:.1f}x")
