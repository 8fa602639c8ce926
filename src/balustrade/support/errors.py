"""The error that users see, and the checks that raise it."""

from collections.abc import Collection


class BalustradeError(Exception):
    """The error that every function raises for bad input or a failed step.

    Its message names the cause, so it needs no traceback.
    """


class NoTwinError(BalustradeError):
    """A model's context-free twin cannot be made."""


class StoppedError(BalustradeError):
    """Work was stopped from outside. Nothing is wrong with the input, so a second try may do."""


def cause(error: BaseException) -> str:
    """Return an exception's message without the error number and the repeated path."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def first_line(error: BaseException) -> str:
    """Return the start of a message that may run to pages."""
    return cause(error).strip().partition("\n")[0][:300]


def check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise BalustradeError(f"unknown {what} {value!r}; choose from: {', '.join(choices)}")


def check_version(path: object, found: object, supported: int) -> None:
    """Refuse a stored file that a later release wrote."""
    if found not in range(1, supported + 1):
        raise BalustradeError(
            f"{path}: has format version {found}, and this release reads up to {supported}. "
            "Upgrade balustrade."
        )
