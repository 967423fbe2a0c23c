"""The cost of `was already passed`."""

import json
import os
import tempfile
from pathlib import Path

from harness import Cost, run, show

GATE = """---
items: items.csv
---

## reins:Task

```
Ask about {{ item.topic }}.
```

## tangl:Subject

- this document is `questions`

## tangl:Definitions

- `submission` means
  - has `question` as Text

## tangl:Rules

- `refused` when `question` TEST

## tangl:Cases

- in case of `can pass`
  - `refused` is a counter rule
"""


def loop_over(items: int, test: str) -> Cost:
    with tempfile.TemporaryDirectory(prefix="reins-bench-") as name:
        quest = Path(name)
        (quest / "gate.md").write_text(GATE.replace("TEST", test))
        with open(quest / "items.csv", "w") as rows, open(quest / "answers.jsonl", "w") as answers:
            print("id,topic", file=rows)
            for n in range(items):
                reply = json.dumps({"question": f"What is known of topic {n}?"})
                print(f"k{n},topic {n}", file=rows)
                print(json.dumps({"key": f"k{n}", "answers": [reply]}), file=answers)
        run(quest, "scan")
        return run(quest, "loop", "--model", "answers:answers.jsonl", "--jobs", 64)


def repeats() -> None:
    """A loop whose gate refuses repeats, beside one whose gate does not look at other items."""
    largest = int(os.environ.get("REINS_BENCH_ITEMS", "1000000"))
    for items in (largest // 10, largest):
        plain = loop_over(items, "is empty")
        unique = loop_over(items, "was already passed ignoring case")
        show(f"plain, {items:,} items", plain)
        show(f"no repeats, {items:,} items", f"{unique}; {plain.seconds / unique.seconds:.2f}x the rate")
