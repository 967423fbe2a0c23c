"""How often `diff` can tell, on random gates with one random edit each."""

import json
import os
import random
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness import REINS, show

HEAD = """## tangl:Subject
- this document is `pair`
## tangl:Definitions
- `item` means
  - has `source` as Text
  - has `limit` as Number
- `submission` means
  - has `n` as Number
  - has `i` as Integer
  - may have `x` as Number
  - has `t` as Text
  - may have `note` as Text
  - has `kind` as one of "a", "b", "c"
  - has `day` as Date
  - has `parts` as a list of Number
"""
ORDERS = ["is greater than", "is at least", "is less than", "is at most"]
NUMBERS = [
    *["`n`", "`n`", "`i`", "`i`", "`x` otherwise 0", "`n` plus `i`", "`n` divided by `i`"],
    *["length of `t`", "count of words of `t`", "count of `parts`", "sum of `parts`"],
    *["greatest of `parts`", 'days from "2027-01-01" to `day`'],
]
LIMITS = ["0", "1", "2", "5", "10", "`i`", "`item`.`limit`"]
WORDS = ["wine", "red wine", "red", "INV", "7"]
SEARCHES = ["contains", "does not contain", "starts with", "equals", "contains the word"]
ROLES = [
    *["is a counter rule"] * 4,
    *["is a counter rule, level review", "is a counter rule, level skip"],
    *["must hold", "is an except rule"],
]
EDGES = ["", "", "", "`r0` supersedes `r1`", "`r2` supersedes `r0`", "don't `r0` when `r1`"]

# The words of a test, each with those that could stand in its place.
Test = tuple[tuple[str, list[str]], ...]


def random_test(rng: random.Random) -> Test:
    quoted = [f'"{word}"' for word in WORDS]
    forms = [
        *[[NUMBERS, [*ORDERS, "equals", "does not equal"], LIMITS]] * 5,
        *[[["`t`", "`item`.`source`"], SEARCHES, quoted, ["", "ignoring case"]]] * 3,
        [["`note`"], SEARCHES, quoted, ["if given"]],
        [["`t`", "`note`", "`x`", "`parts`"], ["is empty", "is not empty"]],
        [["`t`"], ["appears in", "does not appear in", "equals"], ["`item`.`source`"]],
        [["`t`"], ["matches pattern", "does not match pattern"], ["`^INV`", "`[0-9]+`", "`^[a-z ]*$`"]],
        [["`kind`"], ["is in", "is not in"], ['"a"', '"a", "b"', '"b", "c"']],
        [["`day`"], ORDERS, ['"2027-01-01"', '"2027-01-03"', '"2026-06-30"']],
        [["any", "all", "none"], ["of `parts` as `p` satisfies `p`"], ORDERS, LIMITS],
    ]
    return tuple((rng.choice(words), words) for words in rng.choice(forms))


@dataclass(frozen=True)
class Rule:
    name: str
    tests: tuple[Test, ...]
    joint: str
    role: str


def random_rule(rng: random.Random, name: str) -> Rule:
    tests = tuple(random_test(rng) for _ in range(rng.choice([1, 1, 2, 3])))
    return Rule(name, tests, rng.choice(["and", "or"]), rng.choice(ROLES))


def document(rules: list[Rule], edge: str) -> str:
    lines = ["## tangl:Rules"]
    for rule in rules:
        tests = [" ".join(word for word, _ in test) for test in rule.tests]
        lines.append(f"- `{rule.name}` when\n  - " + f"\n  - {rule.joint} ".join(tests))
    lines += ["## tangl:Cases", "- in case of `can pass`"]
    lines += [f"  - `{rule.name}` {rule.role}" for rule in rules]
    lines += [f"  - {edge}"] if edge else []
    return HEAD + "\n".join(lines) + "\n"


def edited_rule(rng: random.Random, rule: Rule) -> Rule:
    first, rest = rule.tests[0], rule.tests[1:]
    at = rng.randrange(len(first))
    reworded = (*first[:at], (rng.choice(first[at][1]), first[at][1]), *first[at + 1 :])
    return rng.choice(
        [
            *[replace(rule, tests=(reworded, *rest))] * 4,
            replace(rule, tests=(random_test(rng), *rest)),
            replace(rule, tests=(*rule.tests, random_test(rng))),
            replace(rule, tests=rule.tests[::-1]),
            replace(rule, joint="or" if rule.joint == "and" else "and"),
            replace(rule, role=rng.choice(ROLES)),
        ]
    )


def random_pair(rng: random.Random) -> tuple[str, str]:
    rules = [random_rule(rng, f"r{n}") for n in range(rng.randint(3, 5))]
    edge = rng.choice(EDGES)
    at = rng.randrange(len(rules))
    edits: list[Callable[[], str]] = [
        *[lambda: document([*rules[:at], edited_rule(rng, rules[at]), *rules[at + 1 :]], edge)] * 6,
        lambda: document([*rules, random_rule(rng, "added")], edge),
        lambda: document(rules[:-1], edge),
        lambda: document([*rules[1:], rules[0]], edge),
        lambda: document(rules, rng.choice(EDGES)),
    ]
    return document(rules, edge), rng.choice(edits)()


def random_input(rng: random.Random) -> str:
    def number() -> float:
        return rng.choice([-1, 0, 0, 0.5, 1, 1, 2, 3, 5, 7.5, 10, 11])

    def text() -> str:
        return " ".join(rng.choices([*WORDS, "Wine", "inv", "x"], k=rng.choice([0, 1, 1, 2, 6])))

    submission = {
        "n": number(),
        "i": int(number()),
        "x": rng.choice([None, number()]),
        "t": text(),
        "note": rng.choice([None, text()]),
        "kind": rng.choice("abc"),
        "day": rng.choice(["2026-06-30", "2026-12-31", "2027-01-01", "2027-01-03", "2027-01-11"]),
        "parts": [number() for _ in range(rng.choice([0, 1, 1, 2, 5]))],
    }
    return json.dumps({"item": {"source": text(), "limit": number()}, "submission": submission})


def printed(folder: Path, *words: str) -> list[Any]:
    """The JSON on each line that a command prints."""
    ended = subprocess.run([REINS, *words, "--json"], cwd=folder, capture_output=True, check=False)
    return [json.loads(line) for line in ended.stdout.splitlines()]


def is_disproved(folder: Path, answer: dict[str, Any]) -> bool:
    """Whether any of the random inputs goes against something that `diff` says it has proved."""
    claim = "same" if answer["equivalent"] else answer.get("direction")
    if claim not in ("same", "stricter", "looser"):
        return False
    old, new = (
        [
            (row.get("verdict"), row.get("root_cause"))
            for row in printed(folder, "judge", "--quest", name, "--batch", "inputs")
        ]
        for name in ("old.md", "new.md")
    )
    assert old and len(old) == len(new)
    if claim == "same":
        return old != new
    narrow, wide = (new, old) if claim == "stricter" else (old, new)
    return any(a[0] == "PASS" != b[0] for a, b in zip(narrow, wide, strict=True))


def pairs() -> None:
    """The answers of `diff` on generated pairs of gates. Random inputs are tried on each proof."""
    wanted = int(os.environ.get("REINS_BENCH_ITEMS", "1000"))
    rng = random.Random(1)
    answers: Counter[str] = Counter()
    directions: Counter[str] = Counter()
    disproved = 0
    with tempfile.TemporaryDirectory(prefix="reins-bench-") as name:
        folder = Path(name)
        (folder / "inputs").write_text("".join(random_input(rng) + "\n" for _ in range(400)))
        while answers.total() < wanted:
            old, new = random_pair(rng)
            (folder / "old.md").write_text(old)
            (folder / "new.md").write_text(new)
            found = printed(folder, "diff", "old.md", "new.md") if old != new else []
            # A gate that is refused at load makes no pair.
            if not found or "equivalent" not in found[0]:
                continue
            answers[{True: "equivalent", False: "a witness", None: "could not tell"}[found[0]["equivalent"]]] += 1
            if not found[0]["equivalent"]:
                same_passes = "they pass the same" in found[0]["explanation"]
                directions[found[0].get("direction") or ("the same passes" if same_passes else "not known")] += 1
            disproved += is_disproved(folder, found[0])
    for counts in (answers, directions):
        for answer, count in counts.most_common():
            show(answer, f"{count} of {counts.total()}, which is {count / counts.total():.1%}")
    show("proofs that an input went against", disproved)
