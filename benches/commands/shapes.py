"""Large documents of several shapes, and `check` beside another program's."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import REINS, median, run, show

SUBJECT = ["## tangl:Subject", "- this document is `freight`"]
TESTS = ["`weight {f}` is at least {n}", '`depot {f}` equals "d{n}"', "`age {f}` is greater than {n}", 'not `lane {f}` equals "l{n}"']


def rulebook(rules: int, per_case: int = 20) -> str:
    """So many rules to a case, in each of which the others attack the first."""
    lines = [*SUBJECT, "## tangl:Rules"]
    lines += [f"- `limit {n}` when\n    - " + TESTS[n % 4].format(f=n % 50, n=n) for n in range(rules)]
    lines.append("## tangl:Cases")
    for first in range(0, rules, per_case):
        others = range(first + 1, first + per_case)
        lines += [f"- in case of `route {first}`", f"  - `limit {first}` is a general rule"]
        lines += [f"  - `limit {n}` is a counter rule" for n in others]
        lines += [f"  - don't `limit {first}` when `limit {n}`" for n in others]
    lines += ["## tangl:Provides", *(f"- provides `ship {n}`\n  - check `route {n}`" for n in range(0, rules, per_case))]
    return "\n".join(lines) + "\n"


def long_conditions(rules: int) -> str:
    """Each rule has ten lines, with sums, quantifiers and nested lists."""
    lines = [*SUBJECT, "## tangl:Rules"]
    for n in range(rules):
        lines += [
            f"- `limit {n}` when",
            f"  - sum of `load`.`crates`.`weight` plus `tare` times 2 is greater than {n}",
            "  - and any of `load`.`crates` as `crate` satisfies",
            f'    - `crate`.`mark` starts with "x{n}" ignoring case',
            "    - and count of words of `crate`.`note` is between 3 and 40",
            "  - and either",
            '    - `lane` is in "north", "south", "coast"',
            f"    - or days from `packed` to `shipped` is at most {n % 90}",
            "    - or not `depot` is empty",
            "  - and absolute value of (`quoted` minus `billed`) is less than 0.01",
        ]
    lines += ["## tangl:Cases", "- in case of `route`", *(f"  - `limit {n}` is a general rule" for n in range(rules))]
    return "\n".join(lines) + "\n"


def gate(rules: int, examples: int) -> str:
    """Each rule refuses one amount, and each example has one."""
    lines = [*SUBJECT, "## tangl:Definitions", "- `submission` means", "  - has `amount` as Number", "## tangl:Rules"]
    lines += [f"- `barred {n}` when `amount` equals {n}" for n in range(rules)]
    lines += ["## tangl:Cases", "- in case of `can pass`", "  - `answered` is a general rule"]
    lines += [f"  - `barred {n}` is a counter rule" for n in range(rules)]
    lines += ["## tangl:Provides", "- provides `gate`", "  - check `can pass`"]
    lines += ["## reins:Examples", "| amount | verdict |", "|---|---|"]
    lines += [f"| {n} | {'FAIL' if n < rules else 'PASS'} |" for n in range(examples)]
    return "\n".join(lines) + "\n"


def shapes() -> None:
    """`check` on large documents of several shapes."""
    with tempfile.TemporaryDirectory(prefix="reins-bench-") as name:
        document = Path(name) / "big.md"
        document.write_text(rulebook(10_000))
        korean = subprocess.run([REINS, "fmt", "--locale", "ko", document], capture_output=True, encoding="utf-8", check=True).stdout
        texts = {
            "10,000 rules": rulebook(10_000),
            "the same in Korean": korean,
            "the same, each in a case of its own": rulebook(10_000, per_case=1),
            "the same, with 25 rules misspelt": rulebook(10_000).replace("99` when\n", "99x` when\n", 25),
            "2,000 rules of ten lines": long_conditions(2_000),
            "a gate of 1,000 rules": gate(1_000, 10),
            "a gate of 20 rules and 10,000 examples": gate(20, 10_000),
        }
        for what, text in texts.items():
            document.write_text(text, encoding="utf-8")
            show(what, median(lambda _: run(document.parent, "check", document), 7))


def beside() -> None:
    """`check` beside that of the program in REINS_BENCH_BESIDE, in turns."""
    other = os.environ.get("REINS_BENCH_BESIDE")
    if not other:
        return show("skipped", "REINS_BENCH_BESIDE is not set")
    with tempfile.TemporaryDirectory(prefix="reins-bench-") as name:
        document = Path(name) / "big.md"
        for rules, rounds in ((1_000, 41), (10_000, 41), (100_000, 5)):
            document.write_text(rulebook(rules))
            times: tuple[list[float], list[float]] = ([], [])
            for _ in range(rounds):
                for program, taken in zip((REINS, other), times, strict=True):
                    start = time.perf_counter()
                    subprocess.run([program, "check", document], stdout=subprocess.DEVNULL, check=True)
                    taken.append(time.perf_counter() - start)
            ours, theirs = map(statistics.median, times)
            show(f"{rules:,} rules", f"{ours * 1000:.1f} ms, which is {ours / theirs:.2f} of the other's {theirs * 1000:.1f} ms")
