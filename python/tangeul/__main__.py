"""`python -m tangeul` is the `reins` command."""

from _tangeul.command import main

if __name__ == "__main__":
    main()
