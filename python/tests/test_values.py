import datetime
import enum
import math
import types
from decimal import Decimal
from fractions import Fraction

import numpy
import pandas
import pytest
from conftest import write_gate

import tangeul


class Colour(enum.Enum):
    RED = "red"


class Loud(int):
    def __repr__(self):
        return "loud"


def stored(source):
    """The items of `source`, as a Log gives them back."""
    session = tangeul.Session(write_gate('`submission` equals "no"'))
    session.scan(source)
    session.run(lambda prompt: "yes")
    return [result.payload for result in session.results()]


def test_each_value_is_stored_as_what_it_says():
    cases = [
        (0.1, Decimal("0.1")),
        (0.1 + 0.2, Decimal("0.30000000000000004")),
        (1e22, 10**22),
        (Decimal("1234567890123456.78901"), Decimal("1234567890123456.78901")),
        (Decimal("1E+3"), 1000),
        (2**53 + 1, 2**53 + 1),
        (-(10**40), -(10**40)),
        (Loud(2**70), 2**70),
        (True, True),
        (None, None),
        (math.nan, None),
        ((1, [2]), [1, [2]]),
        (types.MappingProxyType({"a": "é\u2028"}), {"a": "é\u2028"}),
        (Colour.RED, "red"),
        (datetime.date(2027, 1, 31), "2027-01-31"),
        (datetime.datetime(2027, 1, 31, 9, 30, tzinfo=datetime.timezone.utc), "2027-01-31T09:30:00+00:00"),
        (numpy.int64(7), 7),
        (numpy.uint64(2**64 - 1), 2**64 - 1),
        (numpy.bool_(False), False),
        (numpy.float32(0.1), Decimal("0.1")),
        (numpy.float32("nan"), None),
        (numpy.array([[1, 2]]), [[1, 2]]),
        (numpy.datetime64("2027-01-31"), "2027-01-31"),
        (numpy.datetime64("2027-01-31T09:30", "ns"), "2027-01-31T09:30:00"),
        (pandas.Timestamp("2027-01-31 09:30"), "2027-01-31T09:30:00"),
        (pandas.NA, None),
        (pandas.NaT, None),
    ]
    items = stored({"id": number, "value": value} for number, (value, _) in enumerate(cases))
    assert [repr(item["value"]) for item in items] == [repr(expected) for _, expected in cases]


def test_a_data_frame_keeps_its_whole_numbers_and_its_blanks():
    frame = pandas.DataFrame({"id": [2**53 + 1, 2], "price": [19.99, None]})
    assert stored(frame) == [{"id": 2**53 + 1, "price": Decimal("19.99")}, {"id": 2, "price": None}]


def test_numbers_are_compared_exactly():
    referee = tangeul.Referee(
        write_gate("`total` does not equal `item`.`total`", ["`submission` means\n  - has `total` as Number"])
    )

    def verdict(expected, given):
        return referee.judge({"total": expected}, {"total": given}).verdict

    assert verdict(Decimal("19.990"), 19.99) == "PASS"
    assert verdict(0.3, 0.1 + 0.2) == "FAIL"
    assert verdict(2**53, 2**53 + 1) == "FAIL"
    assert verdict(1, True) == "FAIL"
    assert verdict(1, Decimal("1.00000000000000000000000000000001")) == "FAIL"
    assert verdict(10**40, 1) is None
    assert verdict(math.nan, 1) != "PASS"


def cyclic():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (math.inf, r'\["a"\]\[0\] is inf'),
        (Decimal("NaN"), "is NaN"),
        ({1: "x"}, "key of the type int"),
        ("\ud800", "lone surrogate"),
        ({"\ud800": 1}, "lone surrogate"),
        (b"x", "type bytes"),
        ({1}, "type set"),
        (Fraction(1, 3), "type Fraction"),
        (numpy.timedelta64(1, "ns"), "type timedelta64"),
        (pandas.Series([1, 2], index=["a", "a"]), "type Series"),
        (cyclic(), "holds itself"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_json_cannot_say_is_refused(value, message):
    referee = tangeul.Referee("gate.md")
    with pytest.raises(tangeul.InputError, match=message):
        referee.judge({"a": [value]}, "x")
    with pytest.raises(tangeul.InputError, match=message):
        referee.judge({}, {"a": [value]})


def test_a_value_that_is_small_only_by_sharing_is_refused():
    value = "x" * 10_000
    for _ in range(60):
        value = [value, value]
    with pytest.raises(tangeul.LimitError):
        tangeul.Referee("gate.md").judge({"a": value}, "x")


def test_no_accident_is_judged_as_a_reply():
    referee = tangeul.Referee(write_gate('`submission` equals "no"'))
    for reply in [None, b"yes", 1, [{"role": "assistant", "content": "no"}]]:
        with pytest.raises(TypeError, match="a reply must be"):
            referee.judge({}, reply)
    for reply in ["\ud800", {"a": math.nan}]:
        with pytest.raises(tangeul.InputError):
            referee.judge({}, reply)
    with pytest.raises(TypeError, match="an item must be"):
        referee.judge("yes", {})
