"""What reins adds to an agent's attempt on a repository, and how far agents work side by side."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import run, show

GATE = """---
repository: .
items: items.jsonl
---

## reins:Task

```
Make {{ item.id }}.txt.
```

## tangl:Subject

- this document is `files`

## tangl:Definitions

- `check` means the outcome of command `test -e {{ item.id }}.txt`

## tangl:Rules

- `missing` when `check`.`exit code` does not equal 0

## tangl:Cases

- in case of `can pass`
  - `missing` is a counter rule
"""

# It makes the file that its key names, after the seconds that it is given.
AGENT = 'key=$(cut -d\\" -f4); sleep "$1"; echo "$key" > "$key.txt"'

# What a loop of one's own does for each attempt.
BY_SCRIPT = """
git worktree add -q -b "$1" "../$1"
(cd "../$1"; echo "$1" > "$1.txt"; git add -A; git commit -qm "$1")
git merge -q "$1"
git worktree remove "../$1"
"""

FILES_IN_A_FOLDER = 50


def shell(folder: Path, script: str, *arguments: str) -> float:
    """Runs a script, and gives the seconds that it took."""
    start = time.perf_counter()
    subprocess.run(["sh", "-ec", script, "sh", *arguments], cwd=folder, check=True)
    return time.perf_counter() - start


@contextmanager
def committed(files: int, items: int) -> Iterator[Path]:
    """A repository with the quest in it, and the agent and the cache beside it."""
    with tempfile.TemporaryDirectory(prefix="reins-bench-") as name:
        os.environ["XDG_CACHE_HOME"] = f"{name}/cache"
        (Path(name) / "agent.sh").write_text(AGENT)
        root = Path(name) / "code"
        for n in range(files):
            path = root / f"src/m{n // FILES_IN_A_FOLDER}/f{n}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"value = {n}\n" * 40)
        (root / "gate.md").write_text(GATE)
        (root / "items.jsonl").write_text("".join(json.dumps({"id": f"k{n}"}) + "\n" for n in range(items)))
        shell(root, "git init -q; git config user.name a; git config user.email a@example.com; git config gc.auto 0")
        shell(root, "git add -A; git commit -qm Start; git gc -q")
        yield root


def loop(root: Path, agent_seconds: float, *flags: object) -> float:
    return run(root, "loop", "--model", f"exec:sh {root.parent}/agent.sh {agent_seconds}", *flags).seconds


def overhead(files: int) -> None:
    attempts = 20
    with committed(files, 2 + attempts) as root:
        show(f"first attempt, {files:,} files", f"{loop(root, 0, '--max-items', 1):.2f} s")
        # Git reads a file again until its index is a second younger than the file.
        time.sleep(1)
        loop(root, 0, "--max-items", 1)
        # The start of the process and the last recheck are counted in.
        warm = loop(root, 0, "--jobs", 1) / attempts
        script = statistics.median(shell(root, BY_SCRIPT, f"s{n}") for n in range(5))
        show("a warm attempt", f"{warm * 1000:.0f} ms")
        show("a script with a worktree", f"{script * 1000:.0f} ms; a warm attempt takes {warm / script:.2f} of that")


def side_by_side(files: int, agent_seconds: float) -> None:
    items = 64
    with committed(files, items) as root:
        seconds = {}
        for jobs in (1, 8):
            seconds[jobs] = loop(root, agent_seconds, "--jobs", jobs)
            show(f"{items} items of {agent_seconds:g} s, {jobs} at a time", f"{seconds[jobs]:.1f} s")
            shell(root, "git branch -qD reins/gate; rm -r .reins gate-results.jsonl")
            shutil.rmtree(root.parent / "cache")
        show("eight agents against one", f"{seconds[1] / seconds[8]:.2f}x the rate")


def repository() -> None:
    """An attempt's overhead on a large repository, and eight agents against one. It takes 13 minutes."""
    files = int(os.environ.get("REINS_BENCH_ITEMS", "20000"))
    overhead(files)
    agent_seconds = float(os.environ.get("REINS_BENCH_AGENT_SECONDS", "10"))
    if agent_seconds:
        side_by_side(files, agent_seconds)
