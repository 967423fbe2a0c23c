"""Runs the query on standard input against the shop's database, and prints what came of it as JSON."""

import json
import sqlite3
import sys
from pathlib import Path

MAX_ROWS = 1000
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


def outcome(query: str) -> dict[str, object]:
    database = sqlite3.connect(":memory:")
    for script in ("schema.sql", "data.sql"):
        database.executescript(Path(script).read_text(encoding="utf-8"))
    tables: set[str] = set()

    def allow_only_reading(action: int, table: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ and table:
            tables.add(table)
        return sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY

    database.set_authorizer(allow_only_reading)
    try:
        cursor = database.execute(query)
        rows = cursor.fetchmany(MAX_ROWS + 1)
    except (sqlite3.Error, sqlite3.Warning) as error:
        return {"error": str(error), "columns": "", "tables": [], "rows": []}
    return {
        "error": f"more than {MAX_ROWS} rows" if len(rows) > MAX_ROWS else "",
        "columns": ",".join(column[0] for column in cursor.description or []),
        "tables": sorted(tables),
        "rows": rows[:MAX_ROWS],
    }


if __name__ == "__main__":
    print(json.dumps(outcome(sys.stdin.buffer.read().decode()), default=str))
