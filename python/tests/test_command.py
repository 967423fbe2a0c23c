"""The `reins` command of the wheel does as the binary does."""

import importlib.metadata
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from conftest import PROJECT, REINS, reins, rows, unix_only

import tangeul


def test_everything_has_one_version():
    assert reins("--version").stdout == f"reins {tangeul.__version__}\n"
    assert importlib.metadata.version("tangeul") == tangeul.__version__
    by_module = subprocess.check_output([sys.executable, "-m", "tangeul", "--help"], encoding="utf-8")
    assert by_module == reins("--help").stdout


def test_exit_codes_and_standard_input():
    assert reins("scan", "-", input="id,source\na,Write to é@example.com.\n").returncode == 0
    assert reins("submit", "--key", "a", input="no").returncode == 1
    assert reins("submit", "--key", "unknown", input="no").returncode == 2
    assert reins("no-such-command").returncode == 2
    hook = reins("hook", "--no-such-flag")
    assert (hook.returncode, hook.stdout) == (0, "{}\n")


def test_the_command_imports_only_itself():
    imported = reins("--version", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "_tangeul.native" in imported
    assert "asyncio" not in imported


@unix_only
def test_ctrl_c_ends_a_command_that_waits():
    def listen_as_usual():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([REINS, "scan", "-"], preexec_fn=listen_as_usual, **pipes) as process:  # noqa: PLW1509
        # More than a pipe holds, so the command has begun to read.
        process.stdin.write(b"id,source\n" + b"a,b\n" * 100_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(120) in (-signal.SIGINT, 130)
        assert b"Traceback" not in process.stderr.read()


@unix_only
def test_work_gives_its_agent_a_hook_that_runs(folder):
    tangeul.Session("gate.md").scan(rows(1))
    agent = folder / "bin/claude"
    agent.parent.mkdir()
    agent.write_text(
        f"#!{sys.executable}\n"
        "import json, subprocess, sys\n"
        "settings = json.loads(sys.argv[sys.argv.index('--settings') + 1])\n"
        "hook = settings['hooks']['Stop'][0]['hooks'][0]['command']\n"
        """event = {'hook_event_name': 'Stop', 'last_assistant_message': '{"email": "p0@example.com"}'}\n"""
        "subprocess.run(hook, shell=True, input=json.dumps(event), text=True, check=True)\n"
    )
    agent.chmod(0o755)
    # A hook must import nothing from the folder that it runs in.
    Path("_tangeul.py").write_text("raise SystemExit(9)")
    done = reins("work", "claude", env={**os.environ, "PATH": str(agent.parent)})
    assert done.returncode == 0, done.stderr
    assert tangeul.Session("gate.md").status()["PASS"] == 1


def test_the_examples_of_the_manual(folder):
    shutil.copy(PROJECT / "gate.md", folder)
    shutil.copytree(PROJECT / "examples/contacts", folder / "examples/contacts")
    page = (PROJECT / "docs/python.md").read_text("utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(examples) >= 3
    subprocess.run([sys.executable, "-c", "\n".join(examples)], check=True, timeout=120)
