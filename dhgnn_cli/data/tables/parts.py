"""The columns that divide the labelled nodes: a split, masks, groups or times."""

import re

import numpy as np

from dhgnn_cli.data.tables.kinds import read_quantity
from dhgnn_cli.data.tables.source import plain_name
from dhgnn_cli.data.tables.table import CellTable
from dhgnn_cli.errors import UserError

PARTS = (
    ("train", "training"),
    ("val", "valid", "validation", "dev"),
    ("test", "testing"),
)
YES = ("true", "t", "yes", "1", "1.0")
NO = ("false", "f", "no", "0", "0.0")


def find_masks(table: CellTable) -> dict[int, int]:
    """The part that each column such as `train_mask` or `is_test` marks."""
    return {
        column: part
        for column, name in enumerate(table.names)
        for part, words in enumerate(PARTS)
        if re.fullmatch("({0})mask|(is|in|mask)({0})".format("|".join(words)), plain_name(name))
    }


def read_masks(table: CellTable, columns: dict[int, int], labelled: np.ndarray) -> np.ndarray:
    """bool (3, rows). A row without a label is in no part."""
    names = ", ".join(f"'{table.names[column]}'" for column in columns)
    if sorted(columns.values()) != [0, 1, 2]:
        raise UserError(
            f"{table.source.name} has {names}, but a split needs one mask each for "
            "train, val and test.",
            "Add what is missing, or pass --ignore with each mask to draw splits at random.",
        )
    masks, marked = np.zeros((3, len(labelled)), bool), []
    for column, part in columns.items():
        problem, hint = "VALUE is neither true nor false", "Correct it, or pass --ignore."
        table.refuse(column, f"NOT list_contains(?, lower(c{column}))", problem, hint, YES + NO)
        marked.append(f"coalesce(lower(c{column}) IN {YES}, false)")
        masks[part] = table.array(marked[-1])
    twice = " + ".join(f"{each}::INTEGER" for each in marked) + " > 1"
    table.refuse(min(columns), twice, "the node is in two masks", "Put it in one part.")
    return _with_every_part(masks & labelled, f"{table.source.name}, in {names},")


def read_split(table: CellTable, column: int, labelled: np.ndarray) -> np.ndarray:
    """As `read_masks`, from a column of words."""
    table.refuse(
        column,
        f"NOT list_contains(?, lower(c{column}))",
        "VALUE is not a part of a split",
        "Use train, val or test, or leave the cell empty.",
        [word for part in PARTS for word in part],
    )
    values, codes = table.categories(column)
    masks = np.array([[value.lower() in part for value in [*values, ""]] for part in PARTS])
    what = f"{table.source.name}, column '{table.names[column]}',"
    return _with_every_part(masks[:, codes] & labelled, what)


def _with_every_part(masks: np.ndarray, what: str) -> np.ndarray:
    for part, mask in zip(PARTS, masks, strict=True):
        if not mask.any():
            raise UserError(
                f"{what} marks no labelled node as '{part[0]}'.",
                "Each of train, val and test needs some. Without a split they are drawn at random.",
            )
    return masks


def read_groups(table: CellTable, column: int, labelled: np.ndarray, nodes: int) -> np.ndarray:
    """A node without a group is one of its own."""
    names, codes = table.categories(column)
    # Numbered as they first appear, so that it does not matter how a group is spelled.
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    leaders = np.arange(nodes)
    leaders[: len(codes)][codes >= 0] = first[inverse][codes >= 0]
    groups = np.unique(leaders, return_inverse=True)[1].astype(np.int64)
    if not names:
        raise UserError(f"--group: the column '{table.names[column]}' is empty.")
    _need_three(table, column, groups[: len(codes)][labelled], "groups")
    return groups


def read_times(table: CellTable, column: int, labelled: np.ndarray, nodes: int) -> np.ndarray:
    times = read_quantity(table, column, "leave out --node-time")
    if times is None:
        raise UserError(
            f"--node-time: the column '{table.names[column]}' holds neither dates nor numbers.",
            "Write dates as 2024-01-31.",
        )
    for row in np.flatnonzero(np.isnan(times.values) & labelled)[:1]:
        hint = "Fill it in, or empty the label."
        table.refuse_row(column, int(row), "a labelled node has no time", hint)
    _need_three(table, column, times.values[labelled], "times")
    return np.pad(times.values, (0, nodes - len(labelled)), constant_values=np.nan)


def _need_three(table: CellTable, column: int, values: np.ndarray, what: str) -> None:
    if (count := len(np.unique(values))) < 3:
        raise UserError(
            f"{table.source.name}, column '{table.names[column]}': a split needs labelled nodes "
            f"of three {what} or more, and there are {count}.",
            "Choose another column.",
        )
