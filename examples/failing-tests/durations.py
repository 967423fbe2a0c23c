"""Durations as people write them, such as `1h 30m`."""

SECONDS = {"h": 3600, "m": 60, "s": 1}


def parse(text: str) -> int:
    return sum(int(part[:-1]) * SECONDS[part[-1]] for part in text.split(" "))


def show(seconds: int) -> str:
    parts = []
    for unit, size in SECONDS.items():
        count, seconds = divmod(seconds, size)
        if count:
            parts.append(f"{count}{unit}")
    return " ".join(parts)
