"""The errors that amendpp raises on purpose."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message is one line and names the cause."""


def shorten(value: object, limit: int = 60) -> str:
    """Quote a user's value for a message: on one line, and cut if long."""
    text = " ".join(str(value)[: limit * 4].split())
    return repr(text if len(text) <= limit else text[: limit - 1] + "…")
