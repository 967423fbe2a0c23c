import subprocess
import sys
import unittest


class Words(unittest.TestCase):
    def test_words_are_in_lower_case(self):
        from words import words

        self.assertEqual(words("Don't stop, DON'T."), ["don't", "stop", "don't"])


class Table(unittest.TestCase):
    def test_the_commonest_word_comes_first(self):
        from table import table

        self.assertEqual(table({"a": 1, "b": 2}), "2 b\n1 a")


class Command(unittest.TestCase):
    def test_it_counts_standard_input(self):
        printed = subprocess.check_output([sys.executable, "wordcount.py"], input="To be, to go", text=True)
        self.assertEqual(printed, "2 to\n1 be\n1 go\n")
