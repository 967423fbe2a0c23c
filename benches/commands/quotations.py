"""Quotations and amounts that must stand in a document, beside the same checks in plain Python."""

import json
import pydoc_data.topics
import random
import re
import resource
import statistics
import subprocess
import tempfile
import textwrap
import time
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

from harness import REINS, show

GATE = """\
## tangl:Subject
- this document is `citations`
## tangl:Definitions
- `submission` means
  - has `quotes` as a list of Text
  - has `amounts` as a list of Number
## tangl:Rules
- `quote` when any of `quotes` as `q` satisfies `q` does not appear in `item`.`text`
- `amount` when any of `amounts` as `a` satisfies `a` is not in numbers found in `item`.`text`
## tangl:Cases
- in case of `can pass`
  - `quote` is a counter rule
  - `amount` is a counter rule
"""
# A gate stops at the first quotation that is missing. Turned about, it has to look for them all.
TURNED_GATE = GATE.replace("does not appear", "appears")
# This one never looks at the document, and so shows what it takes to read the lines.
IDLE_GATE = re.sub("any of (`.*?`) .*", r"\1 is empty", GATE)

PUNCTUATION = dict(zip("‘’“”–—", "''\"\"--", strict=True))
NUMBER = re.compile(r"[0-9][0-9,]*(?:\.[0-9]+)?")


def normalise(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    # Several times quicker than `translate`.
    for typeset, typed in PUNCTUATION.items():
        text = text.replace(typeset, typed)
    return " ".join(text.split())


def passes(case: dict[str, Any]) -> bool:
    """The gate in Python. It ignores words' ends, hyphenation, signs and decimal commas."""
    text, reply = normalise(case["item"]["text"]), case["submission"]
    numbers = {Decimal(number.replace(",", "")) for number in NUMBER.findall(text)}
    are_quoted = all(normalise(quote) in text for quote in reply["quotes"])
    return are_quoted and all(amount in numbers for amount in reply["amounts"])


def english() -> list[str]:
    """The sentences of Python's language reference."""
    prose = normalise(" ".join(pydoc_data.topics.topics.values()))
    return re.findall(r"(?<=\. )[A-Z][a-z]* [A-Za-z0-9 ,'\"()]{50,200}\.(?= )", prose)


def typeset() -> list[str]:
    return [re.sub(r'"(.*?)"', r"“\1”", sentence).replace("'", "’") for sentence in english()]


def in_script(spell: Callable[[str], str]) -> list[str]:
    """The English sentences with each word respelled, so that words recur as they do in prose."""
    return [re.sub("[A-Za-z]+", lambda word: spell(word[0]), sentence) for sentence in typeset()]


def cyrillic(word: str) -> str:
    return "".join(chr(ord("а") + ord(letter) % 32) for letter in word)


def hangul(word: str) -> str:
    syllables = random.Random(word).choices(range(ord("가"), ord("힣"), 28), k=len(word) // 3 + 1)
    return "".join(map(chr, syllables))


def make_line(sentences: list[str], scale: int, rng: random.Random, slip: str = "") -> str:
    """20 quotations and 10 amounts in 50 KB, times `scale`. `slip` goes into each quotation."""
    chosen: list[str] = []
    amounts: list[float] = []
    size = 0
    while size < 50_000 * scale:
        words = rng.choice(sentences).split()
        if len(chosen) % 3 == 0:
            amounts.append(rng.randrange(100, 10_000_000) / 100)
            words.insert(rng.randrange(1, len(words)), f"${amounts[-1]:,.2f}")
        # Sentences run out, and with this a long document does not merely repeat itself.
        words.insert(rng.randrange(1, len(words)), rng.choice(rng.choice(sentences).split()))
        chosen.append(" ".join(words))
        size += len(chosen[-1].encode()) + 1
    paragraphs = (" ".join(chosen[at : at + 5]) for at in range(0, len(chosen), 5))
    text = "\n\n".join(textwrap.fill(paragraph, 80) for paragraph in paragraphs)
    quotes = [normalise(quote)[:-1] + slip + "." for quote in rng.sample(chosen, 20 * scale)]
    reply = {"quotes": quotes, "amounts": rng.sample(amounts, 10 * scale)}
    return json.dumps({"item": {"text": text}, "submission": reply}, ensure_ascii=False) + "\n"


def time_reins(gate: str, lines: list[str]) -> float:
    """The processor's seconds for each line, over the whole process and all its threads."""
    with tempfile.TemporaryDirectory(prefix="reins-bench-") as name:
        Path(name, "gate.md").write_text(gate)
        with open(Path(name, "batch.jsonl"), "w", encoding="utf-8") as batch:
            batch.writelines(lines)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [REINS, "judge", "--batch", "batch.jsonl"]
        judged = subprocess.run(command, cwd=name, capture_output=True, text=True, check=False)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert judged.stdout == "PASS.\n" * len(lines), judged.stdout[:2000] + judged.stderr
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / len(lines)


def time_python(lines: list[str]) -> tuple[float, float]:
    """The processor's seconds for each line: to check it, and to read and check it."""
    encoded = [line.encode() for line in lines]
    start = time.process_time()
    cases = [json.loads(line, parse_float=Decimal) for line in encoded]
    read = time.process_time()
    assert all(map(passes, cases))
    end = time.process_time()
    return (end - read) / len(lines), (end - start) / len(lines)


def one_round(lines: list[str]) -> tuple[float, ...]:
    """The seconds of reins and then of Python, each for the checks alone and with the reading."""
    whole = time_reins(GATE, lines * 10)
    return whole - time_reins(IDLE_GATE, lines * 10), whole, *time_python(lines)


def quotations() -> None:
    """Processor time for 20 quotations and 10 amounts in 50 KB, beside plain Python."""
    rng = random.Random(1)
    scripts = {
        "English, as typed": english(),
        "English, typeset": typeset(),
        "Cyrillic": in_script(cyrillic),
        "Hangul": in_script(hangul),
    }
    for script, sentences in scripts.items():
        lines = [make_line(sentences, 1, rng) for _ in range(50)]
        rounds = zip(*(one_round(lines) for _ in range(7)), strict=True)
        times = [statistics.median(seconds) * 1e6 for seconds in rounds]
        for what, ours, theirs in zip((script, "  from JSON"), times[:2], times[2:], strict=True):
            show(what, f"{ours:,.0f} µs, and Python {theirs:,.0f} µs: {theirs / ours:.1f}x")

    for script in ("English, typeset", "Hangul"):
        for what, gate, slip in (("found", GATE, ""), ("nearly found", TURNED_GATE, " too")):
            figures = []
            for scale in (1, 10, 100):
                lines = [make_line(scripts[script], scale, rng, slip)] * (500 // scale)
                figures.append(f"{time_reins(gate, lines) * 1000:.2f}")
            show(f"{script}, {what}", f"{', '.join(figures)} ms at 1, 10 and 100 times the size")
