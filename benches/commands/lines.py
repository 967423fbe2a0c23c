"""`judge --batch --json` on invoices, beside Python merely parsing the same lines."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Cost, run, show

WORDS = "quarterly licence for the warehouse scanners and their upkeep billed in arrears"
CURRENCIES = ["USD", "EUR", "KRW", "JPY", "GBP"]
CATEGORIES = ["software", "hardware", "services", "travel", "office", "legal"]
# Each rule's field, its test, and a value that makes it fire.
RULES: list[tuple[str, str, object]] = [
    ("amount", "is at most 0", -3),
    ("amount", "is greater than 100000", 250_000),
    ("tax", "is less than 0", -3),
    ("tax", "is greater than `amount`", 250_000),
    ("discount", "is greater than 50", 75),
    ("confidence", "is less than 60", 20),
    ("kind", 'does not equal "invoice"', "receipt"),
    ("status", 'equals "draft"', "draft"),
    ("vendor", 'equals "unknown"', "unknown"),
    ("currency", f"is not in {json.dumps(CURRENCIES)}", "XXX"),
    ("country", 'is in ["XA", "XB", "XC"]', "XB"),
    ("category", f"is not in {json.dumps(CATEGORIES)}", "other"),
    ("title", "is empty", ""),
    ("tags", "is empty", []),
    ("summary", 'contains "TODO"', "The total is TODO."),
    ("summary", 'contains "as an AI"', "I cannot total it as an AI."),
    ("summary", 'does not contain "total"', WORDS),
    ("quantities", "as `n` satisfies `n` is at most 0", [4, 9, 0, 2]),
    ("email", "does not match pattern `^[a-z0-9._-]+@[a-z0-9.-]+[.][a-z]{2,}$`", "nobody"),
    ("id", "does not match pattern `^INV-[0-9]{6}$`", "7"),
]
PARSE = "import json\nfor line in open('batch.jsonl'): json.loads(line)"


def invoice(rng: random.Random) -> dict[str, object]:
    """About 600 bytes. Seven in ten are clean, and the rest break a rule or two."""
    amount, vendor = rng.randrange(100, 90_000), rng.randrange(500)
    summary = rng.choices(WORDS.split(), k=40)
    summary.insert(rng.randrange(40), "total")
    fields: dict[str, object] = {
        "id": f"INV-{rng.randrange(1_000_000):06}",
        "kind": "invoice",
        "status": rng.choice(["sent", "paid", "overdue"]),
        "vendor": f"Supplier number {vendor}",
        "email": f"accounts@supplier-{vendor}.example",
        "currency": rng.choice(CURRENCIES),
        "country": rng.choice(["KR", "DE", "US", "JP"]),
        "category": rng.choice(CATEGORIES),
        "amount": amount,
        "tax": amount // 10,
        "discount": rng.randrange(51),
        "confidence": rng.randrange(60, 101),
        "title": "Upkeep of warehouse scanners",
        "summary": " ".join(summary),
        "tags": ["upkeep", "warehouse", "quarterly"],
        "quantities": rng.choices(range(1, 40), k=5),
    }
    for field, _, offence in rng.sample(RULES, rng.choice([0] * 7 + [1, 1, 2])):
        fields[field] = offence
    return fields


def gate() -> str:
    kinds = dict.fromkeys(("amount", "tax", "discount", "confidence"), "Number")
    kinds |= {"tags": "a list of Text", "quantities": "a list of Integer"}
    parts = ["## tangl:Subject", "- this document is `invoice`"]
    parts += ["## tangl:Definitions", "- `submission` means"]
    parts += [f"  - has `{name}` as {kinds.get(name, 'Text')}" for name in invoice(random.Random())]
    parts.append("## tangl:Rules")
    for n, (field, test, _) in enumerate(RULES):
        quantifier = "any of " if "satisfies" in test else ""
        parts.append(f"- `r{n}` when {quantifier}`{field}` {test}")
    parts += ["## tangl:Cases", "- in case of `can pass`"]
    parts += [f"  - `r{n}` is a counter rule" for n in range(len(RULES))]
    return "\n".join(parts) + "\n"


def one_round(folder: Path) -> tuple[Cost, float, float]:
    """The cost of reins, and the seconds of Python: as a process, and in `json.loads` alone."""
    ours = run(folder, "judge", "--json", "--batch", "batch.jsonl")
    start = time.perf_counter()
    subprocess.run([sys.executable, "-S", "-c", PARSE], cwd=folder, check=True)
    process = time.perf_counter() - start
    parsing = 0.0
    with open(folder / "batch.jsonl") as batch:
        while some := batch.readlines(1 << 20):
            start = time.perf_counter()
            for line in some:
                json.loads(line)
            parsing += time.perf_counter() - start
    return ours, process, parsing


def lines() -> None:
    """Twenty rules over invoices, as a whole process, beside `json.loads` of the same lines."""
    rng = random.Random(1)
    cases = ({"item": {}, "submission": invoice(rng)} for _ in range(1000))
    thousand = "".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases)
    with tempfile.TemporaryDirectory(prefix="reins-bench-") as name:
        folder = Path(name)
        (folder / "gate.md").write_text(gate())
        for thousands, count in ((1, 21), (100, 7), (500, 1)):
            with open(folder / "batch.jsonl", "w") as batch:
                batch.writelines([thousand] * thousands)
            rounds = [one_round(folder) for _ in range(count)]
            costs, processes, parsings = zip(*rounds, strict=True)
            ours = sorted(costs, key=lambda cost: cost.seconds)[count // 2]
            show(f"{thousands:,},000 lines", ours)
            for what, times in (("as a process", processes), ("in json.loads alone", parsings)):
                theirs = statistics.median(times)
                show(f"  Python, {what}", f"{theirs * 1000:.1f} ms: {theirs / ours.seconds:.2f}x")
