"""Folders in which each file is an item."""

import os
import zlib
from collections.abc import Callable

from harness import Cost, contacts, median, run, show


def sentences(n: int, count: int) -> list[str]:
    return [f"Shop {n} takes order {line} at kim@example.com, and ships it in a week." for line in range(count)]


def text(n: int) -> bytes:
    return "\n".join(sentences(n, 70)).encode()


def pdf(n: int) -> bytes:
    """Ten pages of fifty lines."""
    pages = range(4, 24, 2)
    kids = " ".join(f"{page} 0 R" for page in pages)
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Count 10 /Kids [{kids}] >>".encode()]
    objects.append(b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>")
    for page in pages:
        fonts = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] {fonts} /Contents {page + 1} 0 R >>".encode())
        lines = "".join(f"({line}) ' " for line in sentences(n, 50))
        drawn = zlib.compress(f"BT /F 10 Tf 14 TL 50 800 Td {lines}ET".encode())
        objects.append(b"<< /Length %d /Filter /FlateDecode >>\nstream\n%b\nendstream" % (len(drawn), drawn))
    body = b"%PDF-1.4\n"
    table = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    return body + table + b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(body))


def measure(ending: str, content: Callable[[int], bytes], count: int) -> None:
    with contacts(0) as quest:
        gate = (quest / "gate.md").read_text().replace("items.csv", f"docs/*.{ending}").replace("key: id\n", "")
        (quest / "gate.md").write_text(gate.replace("`source`", "`text`").replace("item.source", "item.text"))
        (quest / "docs").mkdir()

        def add(n: int) -> None:
            (quest / f"docs/{n}.{ending}").write_bytes(content(n))

        def next_after_adding(n: int) -> Cost:
            add(count + n)
            return run(quest, "next")

        for n in range(count):
            add(n)
        show(f"scan, {count:,} {ending} files", run(quest, "scan"))
        show(f"next after one more, {count:,} {ending} files", median(next_after_adding, 3))


def folders() -> None:
    """The first scan of a folder, and the command that finds one more file in it. Texts are 5 KB."""
    largest = int(os.environ.get("REINS_BENCH_ITEMS", "50000"))
    measure("txt", text, largest // 10)
    measure("txt", text, largest)
    measure("pdf", pdf, largest // 500)
    measure("pdf", pdf, largest // 50)
