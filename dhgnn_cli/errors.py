"""Mistakes that a user can mend."""

import difflib
import traceback
from collections.abc import Iterable


class UserError(Exception):
    """Shown without a traceback: `message` names the cause and `hint` the fix."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message


def raise_together(errors: list[UserError]) -> None:
    """Report every mistake at once, so that mending them takes one more try."""
    if len(errors) == 1:
        raise errors[0]
    if errors:
        lines = (f"{error.message} {error.hint}".strip() for error in errors)
        raise UserError("\n".join(dict.fromkeys(lines)))


def suggest(word: str, known: Iterable[str]) -> str:
    """'Did you mean …?' for the nearest known word, or nothing."""
    nearest = difflib.get_close_matches(word, list(known), n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else ""


def describe_failure(error: Exception, path: str) -> str:
    """With the last line of the user's file that it passed through."""
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
    return f"{type(error).__name__}{f' on line {lines[-1]}' if lines else ''}: {error}"
