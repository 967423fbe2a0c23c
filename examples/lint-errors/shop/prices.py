import math
import os


def with_tax(cents: int, percent: int) -> int:
    return math.ceil(cents * (100 + percent) / 100)
