import unittest

from splitbill import money, with_tip


class AmountsTest(unittest.TestCase):
    def test_a_tip_is_rounded_up(self):
        self.assertEqual(with_tip(1001, 10), 1102)

    def test_money_has_two_decimals(self):
        self.assertEqual(money(305), "3.05")
