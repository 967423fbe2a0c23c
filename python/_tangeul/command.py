"""The `reins` command."""

# `signal` wraps this in enums, which take longer to import than all the rest.
import _signal as signal  # type: ignore[import-not-found]
import os
import sys

from _tangeul.native import run_command


def main() -> None:
    """Runs the command that the process's arguments name, and exits with its code."""
    # Python's handler only sets a flag, which the command would never look at.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A stream that was closed must not become the first file that the command opens.
    while (nowhere := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(nowhere, True)
    os.close(nowhere)
    # Hooks start this file by its path: `-m` would import from whatever folder they run in.
    run_command(["reins", *sys.argv[1:]], [sys.executable, os.path.abspath(__file__)])


if __name__ == "__main__":
    main()
