"""The one error that users are meant to read."""


class InputError(ValueError):
    """Bad input. The message names the file, the line, the cause and the cure."""
