import sys


def quantity(text: str) -> int:
    try:
        return int(text)
    except:
        return 0
