import asyncio
import contextvars
import threading

import pytest
from conftest import CONTACTS, reins, reins_json, right_reply, rows

import tangeul


@pytest.fixture
def session():
    with tangeul.Session("gate.md") as session:
        session.scan(rows(6))
        yield session


def test_a_function_is_shown_the_manual_the_task_and_its_feedback(session):
    prompts = []

    def second_time_lucky(prompt):
        assert threading.current_thread() is threading.main_thread()
        prompts.append(prompt)
        return right_reply(prompt) if "FAIL" in prompt else "no"

    shown = session.next()
    summary = session.run(second_time_lucky)
    assert (summary.stopped, summary.attempts, summary.status["PASS"]) == ("finished", 12, 6)
    first = prompts[0]
    assert first == f"{shown.system}\n\n{shown.prompt}"
    assert (first.key, first.system, first.user) == ("k0", shown.system, shown.prompt)
    assert list(first.schema["properties"]) == ["email"]
    assert reins_json("log")[0]["model"] == "python:second_time_lucky"
    assert reins("verify").returncode == 0


def test_plain_functions_overlap_and_keep_the_callers_context(session):
    together = threading.Barrier(3, timeout=60)
    variable = contextvars.ContextVar("variable")
    variable.set("set")

    def model(prompt):
        together.wait()
        return variable.get() and right_reply(prompt)

    assert session.run(model, jobs=3).status["PASS"] == 6


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_async_functions_overlap_inside_a_running_loop(session, is_wrapped):
    started = []

    async def model(prompt):
        started.append(prompt.key)
        while len(started) < 6:
            await asyncio.sleep(0.01)
        return right_reply(prompt)

    async def notebook_cell():
        if is_wrapped:
            return session.run(lambda prompt: model(prompt), jobs=6, timeout=60)
        return session.run(model, timeout=60)

    assert asyncio.run(notebook_cell()).status["PASS"] == 6
    assert len(started) == 6


class Broken(Exception):
    pass


def broken_at_k2(prompt):
    if prompt.key == "k2":
        raise Broken("k2")
    return right_reply(prompt)


async def broken_later_at_k2(prompt):
    return broken_at_k2(prompt)


@pytest.mark.parametrize("model", [broken_at_k2, broken_later_at_k2])
@pytest.mark.parametrize("jobs", [1, 3])
def test_an_exception_is_raised_and_costs_no_try(session, model, jobs):
    with pytest.raises(Broken, match="k2"):
        session.run(model, jobs=jobs)
    assert {"k0", "k1"} <= {result.key for result in session.results()}
    assert session.next("k2").tries == 0
    assert session.run(right_reply).status["PASS"] == 6
    assert len(reins_json("log")) == 6


def test_a_function_that_returns_nothing_is_an_error_and_no_reply(session):
    with pytest.raises(TypeError, match="not NoneType"):
        session.run(lambda prompt: None)
    assert session.next().tries == 0


def test_a_name_takes_the_place_of_an_earlier_function(session):
    session.run(right_reply, max_items=1)
    with pytest.raises(tangeul.Error, match="no-such"):
        session.run("no-such:model")
    assert session.status()["PASS"] == 1


def test_a_function_may_read_its_session_but_not_wait_for_it(session):
    def model(prompt):
        assert len(session.results()) == session.status()["PASS"]
        with pytest.raises(tangeul.BusyError):
            session.next()
        return right_reply(prompt)

    assert session.run(model).status["PASS"] == 6


def test_a_stronger_function_takes_what_the_turn_escalates(session):
    assert "escalate_on: [source-lacks-email]" in CONTACTS
    summary = session.run(lambda prompt: {"email": "wrong@example.com"}, escalate_to=right_reply)
    assert summary.status["PASS"] == 6
    assert {row["model"] for row in reins_json("log")} == {"python:<lambda>", "python:right_reply"}
