"""The error that commands print as a message, with no traceback."""


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message gives the remedy."""

    @classmethod
    def at(cls, path: object, line: int | None, problem: str) -> "InputError":
        place = f"{path}, line {line}" if line else str(path)
        return cls(f"{place}: {problem}")
