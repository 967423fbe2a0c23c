import json
import multiprocessing
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import reins, rows, unix_only, write_command_gate, write_gate

import tangeul

ITEM = {"source": "Write to kim@example.com or kim@gmail.com."}
REPLIES = ['{"email": "kim@example.com"}', '{"email": "lee@example.com"}', '{"email": "kim@gmail.com"}', "no"]


def test_a_verdict_says_why(folder):
    verdict = tangeul.Referee(folder / "gate.md").judge(ITEM, {"email": "lee@example.com"})
    assert (verdict.verdict, verdict.root_cause, verdict.trouble) == ("FAIL", "source-lacks-email", None)
    [fact] = verdict.facts
    assert (fact.where, fact["actual"]) == ("email", "lee@example.com")
    assert str(verdict) == verdict.feedback
    assert repr(verdict) == "<Verdict FAIL, root_cause='source-lacks-email'>"
    assert json.loads(json.dumps(verdict.to_dict()))["facts"] == verdict.facts


def test_verdicts_are_those_of_the_command():
    lines = "".join(json.dumps({"item": ITEM, "submission": reply}) + "\n" for reply in REPLIES)
    printed = reins("judge", "--batch", "-", "--json", input=lines).stdout.splitlines()
    verdicts = tangeul.Referee("gate.md").judge_many((ITEM, reply) for reply in REPLIES)
    assert [verdict.verdict for verdict in verdicts] == ["PASS", "FAIL", "REVIEW", "FAIL"]
    assert [verdict.feedback for verdict in verdicts] == [json.loads(line)["feedback"] for line in printed]


def test_only_a_pass_is_true_and_a_bad_item_has_no_verdict():
    referee = tangeul.Referee("gate.md")
    assert [bool(referee.judge(ITEM, reply)) for reply in REPLIES] == [True, False, False, False]
    troubled = referee.judge({}, REPLIES[0])
    assert (bool(troubled), troubled.verdict, troubled.facts) == (False, None, [])
    assert "source" in troubled.trouble


def test_verdicts_compare_and_pickle():
    referee = pickle.loads(pickle.dumps(tangeul.Referee("gate.md")))
    verdicts = [referee.judge(ITEM, reply) for reply in REPLIES] + [referee.judge({}, REPLIES[0])]
    copies = pickle.loads(pickle.dumps(verdicts))
    assert copies == verdicts
    assert len({*verdicts, *copies}) == len(verdicts)


def test_many_pairs_keep_their_order_on_any_thread():
    referee = tangeul.Referee("gate.md")
    pairs = [[row, {"email": f"p{number - number % 3}@example.com"}] for number, row in enumerate(rows(3000))]
    expected = [referee.judge(*pair) for pair in pairs]
    assert sum(map(bool, expected)) == 1000
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(referee.judge_many, [pairs] * 3)) == [expected] * 3
    assert referee.judge_many([]) == []


def test_an_exception_among_the_pairs_is_passed_on():
    def pairs():
        yield from [(ITEM, "no")] * 2000
        raise ZeroDivisionError

    referee = tangeul.Referee("gate.md")
    with pytest.raises(ZeroDivisionError):
        referee.judge_many(pairs())
    with pytest.raises(TypeError, match="each pair"):
        referee.judge_many([{"item": ITEM, "submission": "no"}])


def test_the_gate_reads_the_time_that_is_given():
    referee = tangeul.Referee(write_gate('`now` does not start with "1999"'))
    assert referee.judge(None, "x", now="1999-01-01T00:00:00Z")
    assert referee.judge_many([(None, "x")], now="1999-01-01T00:00:00Z")[0]
    assert not referee.judge(None, "x")


def test_errors_are_exceptions_by_kind():
    with pytest.raises(tangeul.NotFoundError, match="missing.md"):
        tangeul.Referee("missing.md")
    with pytest.raises(tangeul.DocumentError) as raised:
        tangeul.Referee(write_gate("`submission` is odd"))
    copy = pickle.loads(pickle.dumps(raised.value))
    assert isinstance(copy, tangeul.Error)
    assert (str(copy), copy.diagnostics[0].line) == (str(raised.value), 15)


@unix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_gate_with_a_command_works_after_a_fork_and_from_another_folder():
    referee = tangeul.Referee(write_command_gate("import sys; sys.exit(sys.stdin.read() != 'yes')"))
    os.chdir("/")

    def check():
        assert [bool(it) for it in referee.judge_many([({}, "yes"), ({}, "no")])] == [True, False]
        assert referee.judge({}, "yes")

    check()
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0
