"""The cost of what people do to a finished quest."""

import os

from harness import contacts, median, run, show

RUNS = 21


def decide_among(items: int) -> None:
    with contacts(items) as quest:
        run(quest, "loop", "--model", "answers:answers.jsonl", "--jobs", 64)

        def time_on_keys(what: str, offset: int, *words: str) -> None:
            """Each run takes another item, from the start of the results file to its end."""
            step = items // RUNS
            cost = median(lambda n: run(quest, *words, "--key", f"k{n * step + offset}"), RUNS)
            show(f"{what}, {items:,} items", cost)

        time_on_keys("review --reject", 0, "review", "--reject")
        time_on_keys("review --set", 1, "review", "--set", "email=kim@example.com")
        time_on_keys("redo --key", 2, "redo")
        show(f"review --sample 50, {items:,} items", run(quest, "review", "--sample", 50))
        show(f"review, {items:,} items", median(lambda _: run(quest, "review")))


def decisions() -> None:
    """One decision, correction or redo, with the results file brought up to date."""
    largest = int(os.environ.get("REINS_BENCH_ITEMS", "1000000"))
    for items in (1_000, largest):
        decide_among(items)
