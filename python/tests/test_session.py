import json
import logging
import multiprocessing
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import PROJECT, reins, reins_json, right_reply, rows, unix_only

import tangeul


def work_by_hand(session):
    count = 0
    while item := session.next(claim=True):
        assert session.submit(item.key, right_reply(item.prompt))
        count += 1
    return count


def test_a_quest_by_hand():
    session = tangeul.Session("gate.md")
    assert session.results() == []
    assert session.scan(rows(2)).added == 2
    assert session.scan(iter(rows(3))).added == 1

    item = session.next()
    assert (item.key, item.tries, item.workspace) == ("k0", 0, None)
    failed = session.submit(item.key, '{"email": "other@example.com"}')
    assert (bool(failed), failed.verdict, failed.state, failed.tries) == (False, "FAIL", "TODO", 1)
    assert failed.feedback in session.next("k0").prompt

    assert work_by_hand(session) == 3
    assert session.status()["PASS"] == 3
    results = session.results()
    assert [result.answer for result in results] == [{"email": f"p{n}@example.com"} for n in range(3)]
    lines = Path("gate-results.jsonl").read_text().splitlines()
    assert results == [{**json.loads(line), "answer": it.answer} for line, it in zip(lines, results, strict=True)]


def test_the_command_and_the_module_share_a_log():
    session = tangeul.Session("gate.md")
    session.scan([*rows(2), {"id": "private", "source": "Write to kim@gmail.com."}])
    assert session.submit("private", {"email": "kim@gmail.com"}).state == "REVIEW"
    assert session.results()[0].answer is None

    assert reins("submit", "--key", "k0", input='{"email": "p0@example.com"}').returncode == 0
    assert reins("review", "--key", "private", "--accept").returncode == 0
    assert session.run(right_reply).attempts == 1
    assert {it.key: it.answer["email"] for it in session.results()} == {
        "k0": "p0@example.com",
        "k1": "p1@example.com",
        "private": "kim@gmail.com",
    }
    assert reins("verify").returncode == 0
    assert reins_json("status")[0]["TOTAL"] == 3
    assert reins("export", "--to", "all.xlsx").returncode == 0


def test_a_named_model_and_the_front_matters_items(folder, caplog):
    session = tangeul.Session(PROJECT / "gate.md", log="own.db", out="own.jsonl")
    os.chdir(PROJECT)
    with caplog.at_level(logging.WARNING, "tangeul"):
        first = session.run("answers:examples/contacts/answers.jsonl", max_items=2)
    assert "6 added" in caplog.text
    assert first.stopped == "max-items"
    session.close()
    assert session.run("answers:examples/contacts/answers.jsonl").status["TODO"] == 0
    assert (folder / "own.db").exists()
    assert len((folder / "own.jsonl").read_text("utf-8").splitlines()) == 6


def test_files_are_scanned_by_their_paths():
    for number in range(3):
        Path(f"{number}.csv").write_text(f"id,source\n{number},Write to a@example.com.\n")
    session = tangeul.Session("gate.md")
    assert session.scan("0.csv").added == 1
    assert session.scan(Path().glob("*.csv")).added == 2
    assert session.scan([]).added == 0
    assert session.submit(2, {"email": "a@example.com"}).key == "2"


def test_errors_are_exceptions_by_kind():
    session = tangeul.Session("gate.md")
    with pytest.raises(tangeul.InputError, match="`source` is missing"):
        session.scan([*rows(1), {"id": "b"}])
    with pytest.raises(TypeError):
        session.scan(rows(1)[0])
    assert session.scan(rows(2)).added == 2
    with pytest.raises(tangeul.NotFoundError):
        session.submit("unknown", "x")
    session.submit("k0", {"email": "p0@example.com"})
    with pytest.raises(tangeul.LockedError):
        session.submit("k0", "x")
    with pytest.raises(tangeul.UsageError):
        session.run("no-such-backend:model")
    for name in ["max_cost", "jobs", "rpm", "timeout"]:
        with pytest.raises(tangeul.UsageError, match=f"`{name}` cannot be -1"):
            session.run(right_reply, **{name: -1})


def test_each_kind_of_the_library_has_its_exception():
    kinds = (PROJECT / "src/error.rs").read_text("utf-8").split("pub enum ErrorKind {")[1].split("}")[0]
    names = [line.strip(" ,") for line in kinds.splitlines() if line.endswith(",") and "///" not in line]
    assert [name for name in names if f"{name}Error" not in tangeul.__all__] == ["Interrupted", "Other"]


def test_threads_share_a_session():
    session = tangeul.Session("gate.md")
    session.scan(rows(40))
    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(work_by_hand, [session] * 4)) == 40
    assert reins("verify").returncode == 0


@unix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forks_and_pickles_share_a_log():
    session = tangeul.Session("gate.md")
    session.scan(rows(40))
    fork = multiprocessing.get_context("fork")
    children = [fork.Process(target=work_by_hand, args=(session,), daemon=True) for _ in range(2)]
    for child in children:
        child.start()
    work_by_hand(pickle.loads(pickle.dumps(session)))
    for child in children:
        child.join(120)
        assert child.exitcode == 0
    assert session.status()["PASS"] == 40
    assert reins("verify").returncode == 0


@pytest.mark.skipif("REINS_TEST_POSTGRES" not in os.environ, reason="needs REINS_TEST_POSTGRES")
def test_a_log_on_postgresql():
    url = f"{os.environ['REINS_TEST_POSTGRES']}?quest=python{os.urandom(6).hex()}"
    with tangeul.Session("gate.md", log=url) as session:
        session.scan(rows(5))
        assert session.run(right_reply, jobs=2).status["PASS"] == 5
        assert len(session.results()) == 5
    assert reins("verify", "--session", url).returncode == 0
