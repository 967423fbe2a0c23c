"""Times the release binary as its users call it.

    python3 benches/commands [NAME]...

`workers` needs the URL of a PostgreSQL database in REINS_TEST_POSTGRES.
"""

import json
import os
import pydoc_data.topics
import sqlite3
import statistics
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from batches import batches
from chains import chains
from decisions import decisions
from editor import editor
from folders import folders
from harness import PROJECT, REINS, REPLY, contacts, median, run, show
from in_flight import instructor, retries
from lines import lines
from order import order
from page import page
from pairs import pairs
from quotations import quotations
from repeats import repeats
from repository import repository
from shapes import beside, rulebook, shapes
from slow_model import slow_model

INSTANT = ("--model", "answers:answers.jsonl")


def flat() -> None:
    """The commands of one turn, on a Log that is half worked."""
    for items in (1_000, 100_000, 1_000_000):
        with contacts(items) as quest:
            run(quest, "loop", *INSTANT, "--jobs", 64, "--max-items", items // 2)
            show(f"next, {items:,} items", median(lambda _: run(quest, "next")))
            show(f"submit, {items:,} items", median(lambda n: run(quest, "submit", "--key", f"k{items - 1 - n}", stdin=REPLY)))
            show(f"status, {items:,} items", median(lambda _: run(quest, "status")))


def files() -> None:
    """The commands of one turn, where each item is a file."""
    for count in (50, 50_000):
        with contacts(0) as quest:
            gate = (quest / "gate.md").read_text().replace("items.csv", "docs/*.txt").replace("key: id\n", "")
            (quest / "gate.md").write_text(gate.replace("`source`", "`text`").replace("item.source", "item.text"))
            (quest / "docs").mkdir()
            for n in range(count):
                (quest / f"docs/{n}.txt").write_text(f"Shop {n} takes orders at kim@example.com.")
            show(f"scan, {count:,} files", run(quest, "scan"))
            show(f"next, {count:,} files", median(lambda _: run(quest, "next")))
            show(f"submit, {count:,} files", median(lambda n: run(quest, "submit", "--key", f"docs/{n}.txt", stdin=REPLY)))
            show(f"status, {count:,} files", median(lambda _: run(quest, "status")))


def size() -> None:
    """The Log beside its items, after three attempts at each. The prose is Python's language reference."""
    prose = " ".join(" ".join(dict.fromkeys(pydoc_data.topics.topics.values())).split())
    items = 500
    for length in (2_000, 20_000, 200_000):
        with contacts(0) as quest:
            (quest / "gate.md").write_text((quest / "gate.md").read_text().replace("items.csv", "items.jsonl"))
            with open(quest / "items.jsonl", "w") as rows, open(quest / "answers.jsonl", "w") as answers:
                for n in range(items):
                    source = prose[n * 200 :][:length] + " Write to kim@example.com."
                    print(json.dumps({"id": f"k{n}", "source": source}), file=rows)
                    print(json.dumps({"key": f"k{n}", "answers": ["", "", REPLY]}), file=answers)
            cost = run(quest, "loop", *INSTANT, "--jobs", 8)
            share = (quest / ".reins/gate.db").stat().st_size / (quest / "items.jsonl").stat().st_size
            show(f"{items} items of {length:,} characters", f"{share:.2f}x the items; {cost}")


def sqlite_commits(folder: Path, commits: int = 5_000) -> float:
    """One short row a transaction, as durable as the Log's."""
    database = sqlite3.connect(folder / "reference.db", isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (row TEXT)")
    start = time.perf_counter()
    for _ in range(commits):
        database.execute("INSERT INTO rows VALUES (?)", (REPLY,))
    return commits / (time.perf_counter() - start)


def rates() -> None:
    """Durable turns with an instant model, beside SQLite's own commits. The median of three."""
    for jobs, items in ((1, 10_000), (64, 100_000)):
        rounds = []
        for _ in range(3):
            with contacts(items) as quest:
                run(quest, "scan")
                reference = sqlite_commits(quest)
                rate = items / run(quest, "loop", *INSTANT, "--jobs", jobs).seconds
                rounds.append((rate / reference, rate, reference))
        ratio, rate, reference = sorted(rounds)[1]
        show(f"turns a second, --jobs {jobs}", f"{rate:,.0f}, which is {ratio:.2f}x SQLite's {reference:,.0f} commits")


def jobs() -> None:
    """256 jobs on a server that takes 200 ms."""
    with contacts(256 * 50) as quest, slow_model(0.2) as url:
        run(quest, "scan")
        seconds = run(quest, "loop", "--model", "openai:m", "--base-url", url, "--jobs", 256).seconds
        show("share of the ideal rate", f"{50 * 0.2 / seconds:.1%}")


def workers() -> None:
    """Workers of four jobs each on one PostgreSQL, with a server that takes 200 ms."""
    server, rate = os.environ.get("REINS_TEST_POSTGRES"), {}
    if not server:
        return show("skipped", "REINS_TEST_POSTGRES is not set")
    for count in (1, 8):
        items = count * 4 * 50
        log = ("--session", f"{server}{'&' if '?' in server else '?'}quest=bench{uuid.uuid4().hex}")
        with contacts(items) as quest, slow_model(0.2) as url, ThreadPoolExecutor(count) as pool:
            run(quest, "scan", *log)
            loop = ("loop", *log, "--model", "openai:m", "--base-url", url, "--jobs", 4)
            start = time.perf_counter()
            list(pool.map(lambda n: run(quest, *loop, "--out", f"{n}.jsonl"), range(count)))
            rate[count] = items / (time.perf_counter() - start)
        show(f"turns a second, {count} at work", f"{rate[count]:.1f}, which is {rate[count] / rate[1]:.2f}x")


def large() -> None:
    """The commands that read or write every item. Rows are 1 KB."""
    for items in (1_000, 100_000, 1_000_000):
        with contacts(items, row_bytes=1_000) as quest:
            commands = [("scan",), ("loop", *INSTANT, "--jobs", 64), ("verify",), ("log", "--json"), ("review",)]
            commands += [("export", "--to", f"all.{kind}") for kind in ("jsonl", "csv", "xlsx")]
            commands += [("report", "--to", "report.html"), ("copy", "--to", "copy.db")]
            commands += [("diff", "gate.md", "gate.md", "--session", ".reins/gate.db")]
            for words in commands:
                show(f"{' '.join(map(str, words[: 3 if words[0] == 'export' else 1]))}, {items:,} items", run(quest, *words))


def documents() -> None:
    """The commands that read documents."""
    kinds = {"weight": 1, "age": 1, "depot": "d", "lane": "l"}
    context = json.dumps({f"{kind} {f}": value for kind, value in kinds.items() for f in range(50)})
    with contacts(1) as quest:
        for name in ("turn.md", "gate.md", "examples/invoices/gate.md", "examples/ifeval/gate.md"):
            show(f"check {name}", median(lambda _: run(PROJECT, "check", name)))
        show("graph turn.md", median(lambda _: run(PROJECT, "graph", "turn.md")))
        show("rules", median(lambda _: run(quest, "rules")))
        show("init", median(lambda n: run(quest, "init", f"new{n}")))
        for lines in (1, 100_000):
            batch = (json.dumps({"item": {"source": "Write to kim@example.com."}, "submission": REPLY}) + "\n") * lines
            (quest / "batch.jsonl").write_text(batch)
            show(f"judge, {lines:,} lines", median(lambda _: run(quest, "judge", "--json", "--batch", "batch.jsonl"), 5))
        for rules in (1_000, 10_000, 100_000):
            (quest / "big.md").write_text(rulebook(rules))
            (quest / "new.md").write_text(rulebook(rules).replace('"d1"', '"e1"'))
            commands = [("check", "big.md"), ("fmt", "--locale", "ko", "big.md"), ("diff", "big.md", "new.md")]
            commands += [("eval", "big.md", "route 0", "--input", "-"), ("run", "big.md", "ship 0", "--input", "-")]
            for words in commands:
                show(f"{words[0]}, {rules:,} rules", median(lambda _: run(quest, *words, stdin=context), 21 if rules < 100_000 else 3))


def mcp() -> None:
    """One call's round trip to a running server."""
    for items in (1_000, 1_000_000):
        with contacts(items) as quest:
            run(quest, "next")
            pipe = subprocess.PIPE
            with subprocess.Popen([REINS, "mcp"], cwd=quest, stdin=pipe, stdout=pipe, text=True) as server:

                def call(method: str, params: dict[str, object]) -> float:
                    assert server.stdin and server.stdout
                    start = time.perf_counter()
                    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin, flush=True)
                    assert not json.loads(server.stdout.readline())["result"].get("isError")
                    return time.perf_counter() - start

                call("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}})
                times: dict[str, list[float]] = {"next": [], "submit": [], "status": []}
                for n in range(200):
                    for tool, taken in times.items():
                        arguments = {"key": f"k{n}", "submission": REPLY} if tool == "submit" else {}
                        taken.append(call("tools/call", {"name": tool, "arguments": arguments}))
            for tool, taken in times.items():
                show(f"{tool}, {items:,} items", f"{statistics.median(taken) * 1000:.2f} ms")


BENCHMARKS = {
    bench.__name__: bench
    for bench in (
        flat,
        files,
        folders,
        size,
        rates,
        jobs,
        retries,
        instructor,
        workers,
        large,
        documents,
        lines,
        quotations,
        shapes,
        beside,
        mcp,
        order,
        pairs,
        page,
        repeats,
        batches,
        decisions,
        editor,
        chains,
        repository,
    )
}
for name in sys.argv[1:] or BENCHMARKS:
    if name not in BENCHMARKS:
        sys.exit(f"{__doc__}\nThe names are: {', '.join(BENCHMARKS)}.")
    print(f"{name}: {BENCHMARKS[name].__doc__}")
    BENCHMARKS[name]()
