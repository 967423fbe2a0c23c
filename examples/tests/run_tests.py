"""Runs the tests on standard input against the item's function, and against each of its bugs."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ALL_WELL, TESTS_FAIL, BUG_GOT_THROUGH = 0, 1, 3


def failure(tests: str, code: str) -> str | None:
    """What unittest says when the tests fail on this code. Each run has a folder of its own."""
    with tempfile.TemporaryDirectory(dir=os.environ["REINS_SCRATCH"]) as folder:
        Path(folder, "subject.py").write_text(code, encoding="utf-8")
        Path(folder, "test_subject.py").write_text(tests, encoding="utf-8")
        command = [sys.executable, "-m", "unittest", "test_subject"]
        run = subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True, errors="replace")
        return run.stderr.replace(folder + os.sep, "") if run.returncode else None


def main() -> int:
    item = json.loads(Path(os.environ["REINS_ITEM"]).read_text(encoding="utf-8"))
    reply = sys.stdin.buffer.read().decode()
    fenced = re.search(r"^```\w*\n(.*?)^```", reply, re.MULTILINE | re.DOTALL)
    tests = fenced[1] if fenced else reply

    report = failure(tests, item["code"])
    if report is None:
        missed = [bug["hint"] for bug in item["bugs"] if failure(tests, bug["code"]) is None]
        if missed:
            print("The tests also pass on a function that", ", and on one that ".join(missed))
            return BUG_GOT_THROUGH
        # Once more, or tests that pass only the first time would seem to catch every bug.
        report = failure(tests, item["code"])
    if report is None:
        return ALL_WELL
    print(report)
    return TESTS_FAIL


if __name__ == "__main__":
    sys.exit(main())
