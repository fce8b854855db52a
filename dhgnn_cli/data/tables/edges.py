"""The columns of an edge list beside its ends: which is the weight, the type and the time."""

import re

import numpy as np

from dhgnn_cli.data.columns import Column, EdgeTable
from dhgnn_cli.data.tables.options import ImportOptions, flag
from dhgnn_cli.data.tables.roles import Roles
from dhgnn_cli.data.tables.source import plain_name
from dhgnn_cli.errors import UserError

KEYWORDS = {"weight": "weight", "type": "edge_type", "time": "time"}
# The earliest name that a table has wins.
NAMES = {
    "weight": ("(edge)?weights?", "w|strength", "rating|amount|value|count|sign"),
    "type": ("(edge|e|link|rel|relation|relationship)?type", "rel|relation(ship)?|predicate|kind",
             "(edge)?label|interaction"),
    "time": ("(unix)?timestamp|ts|unixtime|datetime|date|created(at)?", "time",
             "year|timestep|step|snapshot"),
}  # fmt: skip
KINDS = {"weight": ("number",), "type": ("category",), "time": ("time", "number")}
EDGE_ID = re.compile(r"(edge|e|link|rel|row|tx|transaction)?(id|index|idx|key)|rowno|rownumber")
NO_STRENGTH = re.compile(r".*(time|date|year|day|month|port|code|[^a]id)|.*dist.*|length|duration")
VALUE_NAMES = re.compile(
    "|".join([*(p for patterns in NAMES.values() for p in patterns), "edgeid|eid|score|distance"])
)
# Seconds from 1980 to 2100.
UNIX_SECONDS = (3.2e8, 4.1e9)


def names_a_value(name: str) -> bool:
    """Whether a column of this name says something about an edge, and so is none of its ends."""
    return VALUE_NAMES.fullmatch(plain_name(name)) is not None


def assign_edge_flags(roles: Roles, options: ImportOptions) -> None:
    for role, keyword in KEYWORDS.items():
        if name := getattr(options, keyword):
            roles.assign(roles.table.find(name, flag(keyword)), role)


def read_edge_columns(roles: Roles, options: ImportOptions, ends: np.ndarray) -> EdgeTable:
    """Every usable column, in the file's order of rows."""
    table = roles.table
    for column in roles.free:
        if column not in roles.declared and EDGE_ID.fullmatch(plain_name(table.names[column])):
            ((distinct,),) = table.rows(f"count(DISTINCT c{column})")
            if distinct == table.count():
                roles.ignored[column] = "an id of the edge"
    stated = {column: role for column, role in roles.special.items() if role in KEYWORDS}
    types = [column for column, role in stated.items() if role == "type"]
    for column in (*types, *_named(roles, NAMES["type"][:2])):
        roles.declared.setdefault(column, "category")
    table.unnamed -= {*stated}
    roles.read(sorted([*roles.free, *stated]))
    for column, role in stated.items():
        if column not in roles.values or roles.values[column].kind not in KINDS[role]:
            wanted = {"weight": "numbers", "type": "kinds", "time": "dates or numbers"}[role]
            name = table.names[column]
            raise UserError(f"{flag(KEYWORDS[role])}: the column '{name}' holds no {wanted}.")
    for column in roles.free:
        if _is_constant(roles.values[column]):
            del roles.values[column]
            roles.ignored[column] = "the same in every row"
    for role in ("time", "type", "weight"):
        if role not in stated.values() and (found := _find(roles, role)) is not None:
            roles.special[found] = role
    _check_time(roles, "time" in stated.values(), options.as_is)
    names = {role: table.names[c] for c, role in roles.special.items() if role in KEYWORDS}
    return EdgeTable(ends, tuple(roles.values.values()), **names)


def _named(roles: Roles, patterns: tuple[str, ...]) -> list[int]:
    names = {column: plain_name(roles.table.names[column]) for column in roles.free}
    return [c for pattern in patterns for c, name in names.items() if re.fullmatch(pattern, name)]


def _is_constant(column: Column) -> bool:
    return column.kind != "matrix" and bool((column.values == column.values[0]).all())


def _find(roles: Roles, role: str) -> int | None:
    """By name, or else the only column that could have the role."""
    fitting = [column for column in roles.free if roles.values[column].kind in KINDS[role]]
    if named := [column for column in _named(roles, NAMES[role]) if column in fitting]:
        return named[0]
    names = {column: plain_name(roles.table.names[column]) for column in fitting}
    if role == "time":
        fitting = [
            column
            for column in fitting
            if roles.values[column].kind == "time"
            or (
                _is_unix_time(roles.values[column].values)
                and re.search(r"time|date|at$|^column\d+$", names[column])
            )
        ]
    elif role == "weight":
        fitting = [c for c in fitting if len(fitting) == 1 and not NO_STRENGTH.fullmatch(names[c])]
    elif roles.table.header:
        return None
    return fitting[0] if len(fitting) == 1 else None


def _is_unix_time(values: np.ndarray) -> bool:
    low, high = np.nanmin(values), np.nanmax(values)
    return any(
        UNIX_SECONDS[0] <= low / unit and high / unit <= UNIX_SECONDS[1]
        for unit in (1, 1e3, 1e6, 1e9)
    )


def _check_time(roles: Roles, stated: bool, as_is: bool) -> None:
    """The link task splits by this column, so a travel time must not be taken for it."""
    if (column := roles.column_for("time")) is None:
        return
    table, times = roles.table, roles.values[column]
    gaps = np.flatnonzero(np.isnan(times.values))
    vague = not stated and times.kind == "number" and plain_name(times.name) == "time"
    duration = vague and not _are_moments(times.values[~np.isnan(times.values)])
    if as_is and not stated and (len(gaps) or duration):
        del roles.special[column]
    elif duration:
        raise UserError(
            f"{table.source.name}, column '{times.name}', runs from {np.nanmin(times.values):g} "
            f"to {np.nanmax(times.values):g} in no order, so it could be a duration.",
            f"Pass --time '{times.name}' if it says when each edge arose. If it is a duration, "
            f"pass --weight '{times.name}', or --as-is to keep it as a plain column.",
        )
    elif len(gaps):
        otherwise = "leave out --time" if stated else "pass --as-is to keep it as a plain column"
        table.refuse_row(
            column, int(gaps[0]), "the edge has no time", f"Fill it in, or {otherwise}."
        )


def _are_moments(values: np.ndarray) -> bool:
    """Unix times, years, dates such as 20240131, or steps.

    Steps order the file, or fill a long span evenly, whereas most durations are short.
    """
    low, high, steps = values.min(), values.max(), np.diff(values)
    if _is_unix_time(values) or (steps >= 0).all() or (steps <= 0).all():
        return True
    calendar = any(1500 * unit <= low and high < 2100 * unit for unit in (1, 100, 10_000))
    span = high >= 1000 or (low <= 1 and len(np.unique(values)) > 120)
    even = np.median(values) - low > 0.4 * (high - low)
    return not (values % 1).any() and bool(calendar or (span and even))
