"""How soon an editor has the findings of an edit."""

import json
import statistics
import subprocess
import time
from typing import IO, Any

from harness import REINS, show

RULES = 200
FIELDS = 20
# The most that are judged for the first findings.
EXAMPLES = 50
EDITS = 21
# Longer than the server waits before its whole check, so that both are seen.
PAUSE_SECONDS = 0.5


def gate(last_test: str) -> str:
    """A gate of two tests to a rule, with examples."""
    fields = [f"f{n}" for n in range(FIELDS)]
    lines = ["## tangl:Subject", "- this document is `large`", "## tangl:Definitions"]
    lines += ["- `submission` means", "  - has `kind` as Text"]
    lines += [f"  - has `{field}` as Number" for field in fields]
    lines += ["## tangl:Rules"]
    for n in range(RULES):
        test = last_test if n == RULES - 1 else f"is greater than {n}"
        lines += [f"- `r{n}` when", f"  - `f{n % FIELDS}` {test}", f'  - and `kind` equals "k{n}"']
    lines += ["## tangl:Cases", "- in case of `can pass`"]
    lines += [f"  - `r{n}` is a counter rule" for n in range(RULES)]
    lines += ["## reins:Examples", f"| kind | {' | '.join(fields)} | verdict |"]
    lines += ["|---" * (FIELDS + 2) + "|"]
    lines += [f"| k{n} {'| 1000 ' * FIELDS}| FAIL |" for n in range(EXAMPLES)]
    return "\n".join(lines) + "\n"


def send(server: IO[bytes], method: str, params: object, **request: int) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **request}).encode()
    server.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.flush()


def findings_of(server: IO[bytes], version: int) -> list[Any]:
    """The first findings that are published for this version."""
    while True:
        length = int(server.readline().split(b":")[1])
        server.readline()
        params = json.loads(server.read(length)).get("params", {})
        if params.get("version") == version:
            return list(params["diagnostics"])


def editor() -> None:
    """From an edit of a 200-rule gate with 50 examples to its findings, through `reins lsp`."""
    with subprocess.Popen([REINS, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        document: dict[str, object] = {"uri": "untitled:gate.md", "version": 0}
        send(server.stdin, "initialize", {"capabilities": {}}, id=1)
        opened = {**document, "text": gate("is greater than 0")}
        send(server.stdin, "textDocument/didOpen", {"textDocument": opened})
        version = 0
        for what, words, has_error in [
            ("an edit that is right", "is greater than", False),
            ("a near miss, with its fix", "is more than", True),
        ]:
            seconds = []
            for n in range(EDITS):
                time.sleep(PAUSE_SECONDS)
                version += 1
                changed = {**document, "version": version}
                edit = {"textDocument": changed, "contentChanges": [{"text": gate(f"{words} {n}")}]}
                start = time.perf_counter()
                send(server.stdin, "textDocument/didChange", edit)
                findings = findings_of(server.stdout, version)
                seconds.append(time.perf_counter() - start)
                assert any(finding["severity"] == 1 for finding in findings) == has_error, findings
            median, most = statistics.median(seconds) * 1000, max(seconds) * 1000
            show(what, f"{median:.1f} ms, at most {most:.1f} ms")
