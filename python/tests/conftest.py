import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
REINS = shutil.which("reins", path=Path(sys.executable).parent)
CONTACTS = (PROJECT / "gate.md").read_text("utf-8").replace("items: examples/contacts/items.csv\n", "")

unix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork or signals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test starts in a folder that holds the contact gate, which names no items."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("REINS_SESSION", raising=False)
    (tmp_path / "gate.md").write_text(CONTACTS, "utf-8")
    return tmp_path


def write_gate(rule, definitions=()):
    """A gate with the one rule `wrong`."""
    listed = "".join(f"- {definition}\n" for definition in definitions)
    Path("gate.md").write_text(
        "# Test\n\n## reins:Task\n\n```text\nAnswer.\n```\n\n## tangl:Subject\n\n- this document is `test`\n\n"
        + (f"## tangl:Definitions\n\n{listed}\n" if listed else "")
        + f"## tangl:Rules\n\n- `wrong` when {rule}\n\n"
        + "## tangl:Cases\n\n- in case of `can pass`\n  - `wrong` is a counter rule\n",
        "utf-8",
    )
    return "gate.md"


def write_command_gate(script):
    """A gate that fails a reply if `script`, which is given it, exits with an error."""
    Path("check.py").write_text(script)
    command = f"'{Path(sys.executable).as_posix()}' check.py"
    return write_gate("`check`.`exit code` does not equal 0", [f"`check` means the outcome of command `{command}`"])


def rows(count):
    return [{"id": f"k{number}", "source": f"Write to p{number}@example.com today."} for number in range(count)]


def right_reply(prompt):
    return {"email": re.search(r"\w+@example\.com", prompt)[0]}


def reins(*arguments, **options):
    command = [REINS, *arguments]
    return subprocess.run(command, capture_output=True, check=False, encoding="utf-8", timeout=120, **options)


def reins_json(*arguments):
    done = reins(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def start_python(script):
    """Runs `script` in an interpreter of its own, for which Ctrl-C has its usual meaning."""
    start = "import signal, tangeul\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
    command = [sys.executable, "-u", "-c", start + textwrap.dedent(script)]
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
