"""Ctrl-C. What is interrupted would otherwise never end, so nothing here is timed."""

import signal
import sys
import time
from pathlib import Path

import pytest
from conftest import reins, rows, start_python, unix_only, write_command_gate

import tangeul

pytestmark = unix_only


def interrupt_once_stuck(script):
    """Interrupts `script` when the file `stuck` is there, and gives what it printed."""
    with start_python(script) as process:
        try:
            while not Path("stuck").exists():
                assert process.poll() is None
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            printed = process.communicate(timeout=120)[0]
        finally:
            process.kill()
    assert process.returncode == 0
    return printed


@pytest.mark.parametrize(("model", "jobs"), [("plain", 1), ("plain", 2), ("awaited", 2)])
def test_a_run_with_a_function_that_hangs_stops_and_goes_on(model, jobs):
    printed = interrupt_once_stuck(f"""
        import asyncio, pathlib, time
        from conftest import right_reply, rows

        def plain(prompt):
            if prompt.key >= "k3":
                pathlib.Path("stuck").touch()
                time.sleep(3600)
            return right_reply(prompt)

        async def awaited(prompt):
            if prompt.key >= "k3":
                pathlib.Path("stuck").touch()
                await asyncio.sleep(3600)
            return right_reply(prompt)

        session = tangeul.Session("gate.md")
        session.scan(rows(8))
        try:
            session.run({model}, jobs={jobs})
        except KeyboardInterrupt:
            print(session.next("k3").tries, session.status()["PASS"], session.run(right_reply).attempts)
    """)
    assert printed == "0 3 5\n"
    assert reins("verify").returncode == 0


def test_a_named_models_call_in_flight_is_still_recorded():
    tangeul.Session("gate.md").scan(rows(3))
    Path("model.py").write_text(
        "import os, time\nopen('stuck', 'w')\nwhile not os.path.exists('go'): time.sleep(0.01)\n"
        """print('{"email": "p0@example.com"}')"""
    )
    interrupt_once_stuck(f"""
        try:
            tangeul.Session("gate.md").run("exec:{sys.executable} model.py")
        except KeyboardInterrupt:
            open("go", "w")
    """)
    assert [result.key for result in tangeul.Session("gate.md").results()] == ["k0"]


@pytest.mark.parametrize("call", ["judge({}, 'hang')", "judge_many([({}, 'hang')] * 50)"])
def test_a_referee_gives_up_its_command_and_judges_again(call):
    write_command_gate("import sys, time\nif sys.stdin.read() == 'hang': open('stuck', 'w'); time.sleep(3600)")
    printed = interrupt_once_stuck(f"""
        referee = tangeul.Referee("gate.md")
        try:
            referee.{call}
        except KeyboardInterrupt:
            print(referee.judge({{}}, "fine").verdict)
    """)
    assert printed == "PASS\n"


def test_a_submission_that_is_given_up_costs_no_try():
    write_command_gate("import time; open('stuck', 'w'); time.sleep(3600)")
    printed = interrupt_once_stuck("""
        session = tangeul.Session("gate.md")
        session.scan([{"id": "a"}])
        try:
            session.submit("a", "x")
        except KeyboardInterrupt:
            print(session.next().tries)
    """)
    assert printed == "0\n"


def test_ctrl_c_among_quick_calls_leaves_nothing_waiting():
    printed = interrupt_once_stuck("""
        import itertools, os, threading
        from conftest import rows

        session = tangeul.Session("gate.md")
        session.scan(rows(1))
        referee = tangeul.Referee("gate.md")
        for _ in range(5):
            try:
                threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
                while True:
                    session.next()
            except KeyboardInterrupt:
                pass

        def pairs():
            open("stuck", "w")
            yield from itertools.repeat(({}, "x"))

        try:
            referee.judge_many(pairs())
        except KeyboardInterrupt:
            print("stopped")
    """)
    assert printed == "stopped\n"
