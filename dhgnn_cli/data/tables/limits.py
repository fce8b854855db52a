"""The largest input that `import` takes."""

from dhgnn_cli.errors import UserError

LIMITS = {
    "bytes": 4 * 2**30,
    "rows": 50_000_000,
    "columns": 10_000,
    "cells": 500_000_000,
    "classes": 1_000,
    "characters in a line": 2_000_000,
    "characters in an id": 1_000,
}


def check_limit(what: object, amount: int, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise UserError(
            f"{what} has more than {LIMITS[unit]:,} {unit}, which is the limit.",
            "Import a smaller part of the data.",
        )
