"""What long work tells its user, whether a command or a program started it."""

import sys


def say(*lines: str) -> None:
    for line in lines:
        print(line, flush=True)


def warn(problem: str) -> None:
    print(f"Warning: {problem}", file=sys.stderr, flush=True)
