"""The cost of feeding one quest from another."""

import json
import os
import tempfile
from pathlib import Path

from harness import run, show

GATE = """---
items: ITEMS
model: answers:NAME.jsonl
jobs: 64
---

## reins:Task

```
Give the topic and its tags.
```

## tangl:Subject

- this document is `stage`

## tangl:Definitions

- `submission` means
  - has `topic` as Text
  - has `tags` as a list of Text

## tangl:Rules

- `blank` when `topic` is empty

## tangl:Cases

- in case of `can pass`
  - `blank` is a counter rule
"""

# Each quest's name, its `items`, and the key of its item number n.
STAGES = (
    ("plain", "items.csv", "k{}"),
    ("first", "items.csv", "k{}"),
    ("second", "{quest: first.md, each: tags}", "k{}#1"),
    ("last", "{quest: second.md, group: topic}", "topic {}"),
)


def write_quests(folder: Path, items: int) -> None:
    with open(folder / "items.csv", "w") as rows:
        print("id,source", file=rows)
        for n in range(items):
            print(f"k{n},Shop {n} takes orders at kim@example.com.", file=rows)
    for name, source, key in STAGES:
        (folder / f"{name}.md").write_text(GATE.replace("ITEMS", source).replace("NAME", name))
        with open(folder / f"{name}.jsonl", "w") as answers:
            for n in range(items):
                reply = {"topic": f"topic {n}", "tags": ["shop"]}
                print(json.dumps({"key": key.format(n), "answers": [reply]}), file=answers)


def chains() -> None:
    """Three quests with as many items each, beside one alone. Both times include the scans."""
    largest = int(os.environ.get("REINS_BENCH_ITEMS", "100000"))
    for items in (largest // 10, largest):
        with tempfile.TemporaryDirectory(prefix="reins-bench-") as name:
            folder = Path(name)
            write_quests(folder, items)
            plain = run(folder, "loop", "--quest", "plain.md")
            chain = run(folder, "loop", "--quest", "last.md")
            with open(folder / "last-results.jsonl") as results:
                assert sum(1 for _ in results) == items
        rate = 3 * plain.seconds / chain.seconds
        show(f"one quest, {items:,} items", plain)
        show(f"a chain, 3 x {items:,} items", f"{chain}; {rate:.2f}x the rate")
