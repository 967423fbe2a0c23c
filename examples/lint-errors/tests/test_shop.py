import unittest

from shop import prices, stock


class Shop(unittest.TestCase):
    def test_tax_is_rounded_up(self):
        self.assertEqual(prices.with_tax(199, 10), 219)

    def test_a_quantity_that_is_no_number_is_zero(self):
        self.assertEqual([stock.quantity("3"), stock.quantity("some")], [3, 0])
