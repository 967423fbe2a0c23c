import unittest

from durations import parse, show


class Durations(unittest.TestCase):
    def test_round_trip(self):
        self.assertEqual(show(parse("1h 30m")), "1h 30m")

    def test_extra_spaces(self):
        self.assertEqual(parse(" 2m  5s"), 125)

    def test_tabs(self):
        self.assertEqual(parse("2m\t5s"), 125)

    def test_zero(self):
        self.assertEqual(show(0), "0s")
