"""`Referee.judge` beside a Pydantic model with the same 18 rules.

    pip install . pydantic && python3 benches/beside_pydantic.py [CASES.jsonl]

With no file, it makes 1,000 invoices, three in ten of which break a rule. A file's lines each hold a `submission`.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

import tangeul

ROUNDS = 31

TEXT_FIELDS = ["id", "kind", "status", "vendor", "email", "currency", "country", "category", "title", "summary"]
SHAPE = {
    **dict.fromkeys(TEXT_FIELDS, "Text"),
    **dict.fromkeys(["amount", "tax", "discount", "confidence"], "Number"),
    "tags": "a list of Text",
    "quantities": "a list of Integer",
}
# Each rule, and a change to an invoice that breaks it.
RULES: list[tuple[str, dict[str, Any]]] = [
    ("`amount` is at most 0", {"amount": -3}),
    ("`amount` is greater than 100000", {"amount": 250_000}),
    ("`tax` is less than 0", {"tax": -3}),
    ("`tax` is greater than `amount`", {"tax": 250_000}),
    ("`discount` is greater than 50", {"discount": 75}),
    ("`confidence` is less than 60", {"confidence": 12}),
    ('`kind` does not equal "invoice"', {"kind": "receipt"}),
    ('`status` equals "draft"', {"status": "draft"}),
    ('`vendor` equals "unknown"', {"vendor": "unknown"}),
    ('`currency` is not in ["USD", "EUR", "KRW", "JPY", "GBP"]', {"currency": "XXX"}),
    ('`country` is in ["XA", "XB", "XC"]', {"country": "XA"}),
    ('`category` is not in ["software", "hardware", "services", "travel", "office", "legal"]', {"category": "food"}),
    ("`title` is empty", {"title": ""}),
    ("`tags` is empty", {"tags": []}),
    ('`summary` contains "TODO"', {"summary": "The total is TODO."}),
    ('`summary` contains "as an AI"', {"summary": "I cannot give the total as an AI."}),
    ('`summary` does not contain "total"', {"summary": "Something else."}),
    ("any of `quantities` as `n` satisfies `n` is at most 0", {"quantities": [4, 9, 0, 2]}),
]


class Invoice(BaseModel):
    """Each rule that Pydantic's compiled core can test is a constraint, and the rest share one validator."""

    model_config = ConfigDict(strict=True, cache_strings="keys")

    id: str
    kind: Literal["invoice"]
    status: str
    vendor: str
    email: str
    currency: Literal["USD", "EUR", "KRW", "JPY", "GBP"]
    country: str
    category: Literal["software", "hardware", "services", "travel", "office", "legal"]
    amount: Annotated[float, Field(gt=0, le=100_000)]
    tax: Annotated[float, Field(ge=0)]
    discount: Annotated[float, Field(le=50)]
    confidence: Annotated[float, Field(ge=60)]
    title: Annotated[str, Field(min_length=1)]
    summary: str
    tags: Annotated[list[str], Field(min_length=1)]
    quantities: list[Annotated[int, Field(gt=0)]]

    @model_validator(mode="after")
    def check_the_rest(self) -> "Invoice":
        summary = self.summary
        if self.tax > self.amount or self.status == "draft" or self.vendor == "unknown":
            raise ValueError("tax, status or vendor")
        if self.country in {"XA", "XB", "XC"} or "TODO" in summary or "as an AI" in summary or "total" not in summary:
            raise ValueError("country or summary")
        return self


def open_referee(order: list[str]) -> tangeul.Referee:
    lines = ["# Invoices", "## tangl:Subject", "- this document is `invoices`"]
    lines += ["## tangl:Definitions", "- `submission` means"]
    lines += [f"  - has `{name}` as {SHAPE[name]}" for name in order]
    lines += ["## tangl:Rules", *(f"- `r{number}` when {rule}" for number, (rule, _) in enumerate(RULES))]
    lines += ["## tangl:Cases", "- in case of `can pass`"]
    lines += [f"  - `r{number}` is a counter rule" for number in range(len(RULES))]
    with tempfile.TemporaryDirectory() as folder:
        gate = Path(folder, "gate.md")
        gate.write_text("\n".join(lines))
        return tangeul.Referee(gate)


def make_invoices() -> list[dict[str, Any]]:
    chance = random.Random(1)
    words = ["annual", "support", "order", "covers", "seats", "for", "both", "regional", "teams", "as", "agreed"]
    invoices = []
    for number in range(1000):
        amount = chance.randrange(100, 100_000)
        invoice = {
            "id": f"INV-{chance.randrange(10**6):06}",
            "kind": "invoice",
            "status": chance.choice(["paid", "final"]),
            "vendor": f"Vendor {number} Ltd",
            "email": f"billing.{number}@vendor{number}.example",
            "currency": chance.choice(["USD", "EUR", "KRW", "JPY", "GBP"]),
            "country": chance.choice(["KR", "JP", "DE"]),
            "category": chance.choice(["software", "travel", "legal"]),
            "amount": amount,
            "tax": amount // 10,
            "discount": chance.randrange(50),
            "confidence": chance.randrange(60, 100),
            "title": "Annual support renewal",
            "summary": " ".join([*chance.choices(words, k=20), "total", *chance.choices(words, k=20)]),
            "tags": ["annual", "support", "emea"],
            "quantities": chance.choices(range(1, 40), k=5),
        }
        invoices.append(invoice | (chance.choice(RULES)[1] if chance.random() < 0.3 else {}))
    return invoices


def validate_each(validate: Callable[[Any], Invoice], replies: list[Any]) -> list[bool]:
    passed = []
    for reply in replies:
        try:
            validate(reply)
            passed.append(True)
        except ValidationError:
            passed.append(False)
    return passed


def judge_each(referee: tangeul.Referee, replies: list[Any]) -> list[bool]:
    passed = []
    for reply in replies:
        passed.append(bool(referee.judge({}, reply)))
    return passed


def compare(title: str, peer: Callable[[], list[bool]], ours: Callable[[], list[bool]]) -> None:
    expected = peer()
    if ours() != expected:
        sys.exit(f"{title}: Pydantic and the gate disagree")
    times: list[list[float]] = [[], []]
    for _ in range(ROUNDS):
        for work, taken in zip([peer, ours], times, strict=True):
            started = time.perf_counter_ns()
            work()
            taken.append((time.perf_counter_ns() - started) / len(expected))
    peer_time, our_time = map(statistics.median, times)
    print(f"| {title} | {peer_time:,.0f} | {our_time:,.0f} | {peer_time / our_time:.2f}x |")


def main() -> None:
    if len(sys.argv) > 1:
        invoices = [json.loads(line)["submission"] for line in Path(sys.argv[1]).read_text().splitlines()]
    else:
        invoices = make_invoices()
    texts = [json.dumps(invoice, separators=(",", ":")) for invoice in invoices]
    many = texts * 20
    referee = open_referee(list(Invoice.model_fields))

    print(f"Median nanoseconds an invoice, beside Pydantic {pydantic.VERSION}\n")
    print("| Call | Pydantic | tangeul | Ratio |\n|---|---|---|---|")
    compare(
        "`judge`, of a reply's text",
        lambda: validate_each(Invoice.model_validate_json, texts),
        lambda: judge_each(referee, texts),
    )
    compare(
        "`judge`, of a dict",
        lambda: validate_each(Invoice.model_validate, invoices),
        lambda: judge_each(referee, invoices),
    )
    compare(
        f"`judge_many`, of {len(many):,} texts",
        lambda: validate_each(Invoice.model_validate_json, many),
        lambda: [bool(verdict) for verdict in referee.judge_many(({}, text) for text in many)],
    )


if __name__ == "__main__":
    main()
