"""The ids, classes and split in a node table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dhgnn_cli.data.graph import UNLABELLED
from dhgnn_cli.data.tables.layout import Format, Source
from dhgnn_cli.data.tables.limits import check_limit
from dhgnn_cli.data.tables.numbers import read_numbers
from dhgnn_cli.data.tables.table import Table, Workspace, plain_name, read_table
from dhgnn_cli.errors import UserError

ID_NAMES = ("id", "nodeid", "node", "vertexid", "vertex")
PARTS = (
    ("train", "training"),
    ("val", "valid", "validation", "dev"),
    ("test", "testing"),
)
# More distinct whole numbers than this are a quantity, such as an age or a count.
MAX_NUMBERED_CLASSES = 100
MIN_DISTINCT_TO_DOUBT = 20
MIN_BALANCED_SHARE = 1 / 3


def read_nodes(
    space: Workspace, path: Path, format: Format, id_column: str | None, others: list[str]
) -> tuple[Table, int]:
    """The table and its id column. `others` are further names that the user gave."""
    given = {name.strip().casefold() for name in [id_column, *others] if name}
    given = {name for name in given if not name.isdecimal()}

    def is_header(cells: list[str]) -> bool:
        if given:
            return given <= set(cells) and (len(cells) > 1 or not others)
        return not set(ID_NAMES).isdisjoint(map(plain_name, cells))

    table = read_table(space, Source(path, "nodes", format, is_header))
    column = table.find(id_column, "--id") if id_column else table.named(ID_NAMES)
    if column is None:
        column = 0
        if 0 in table.unnamed and not table.count("TRY_CAST(c0 AS BIGINT) IS NULL"):
            raise UserError(
                f"{path}: the first column has no name, and could hold ids or row numbers.",
                "Pass --id 1 if it holds the ids, or --id with the name of their column.",
            )
    table.check_ids(column)
    repeats = f"GROUP BY c{column} HAVING count(*) > 1 ORDER BY 2 LIMIT 1"
    for node, first in table.rows(f"c{column}, min(rowid)", repeats):
        problem = f"the id VALUE is a duplicate of {table.place(first)}"
        hint = "Give each node one row, or name the column of ids with --id."
        table.refuse(column, f"c{column} = ? AND rowid > ?", problem, hint, node, first)
    return table, column


def read_labels(table: Table, column: int, *, trusted: bool) -> tuple[tuple[str, ...], np.ndarray]:
    """Class names and each row's class. A `trusted` column is classes whatever it looks like."""
    name = table.names[column]
    what = f"{table.source.path}, column '{name}',"
    insist = f"Group the values into classes, or pass --categorical '{name}' if they are classes."
    classes, labels = table.categories(column)
    numbers = None if trusted else read_numbers(table, column, strict=False)
    if numbers is not None:
        known = ~np.isnan(numbers)
        values, first, labels[known] = np.unique(
            numbers[known], return_index=True, return_inverse=True
        )
        labels[~known] = UNLABELLED
        classes = table.array(f"coalesce(c{column}, '')")[known][first].tolist()
        fractions = numbers[known][numbers[known] % 1 != 0]
        if len(fractions) or len(values) > MAX_NUMBERED_CLASSES:
            example = classes[np.searchsorted(values, fractions[0]) if len(fractions) else -1]
            problem = f"the label looks continuous: VALUE is one of {len(values):,} numbers"
            table.refuse(column, f"c{column} = ?", problem, insist, example)
    labelled = np.count_nonzero(labels != UNLABELLED)
    if not trusted and len(classes) > max(MIN_DISTINCT_TO_DOUBT, labelled / 2):
        raise UserError(
            f"{what} looks continuous or like an id: {len(classes):,} values in {labelled:,} rows.",
            insist,
        )
    check_limit(what, len(classes), "classes")
    if len(classes) < 2:
        raise UserError(
            f"{what} needs at least two classes, and has {len(classes)}.",
            "Without --label, links can still be predicted.",
        )
    return tuple(classes), labels


def lookalikes(names: Sequence[str]) -> list[str]:
    """Names that differ only in case, width or a final stop, and so may be one mistyped."""
    folded = (unicodedata.normalize("NFKC", name).casefold() for name in names)
    keys = [re.sub(r"(?<=\w{3})\.$", "", name) for name in folded]
    times = Counter(keys)
    return [name for name, key in zip(names, keys, strict=True) if times[key] > 1]


def read_split(table: Table, column: int, labels: np.ndarray) -> np.ndarray:
    """bool (3, rows). A row without a label is in no part."""
    words = [word for part in PARTS for word in part]
    table.refuse(
        column,
        f"NOT list_contains(?, lower(c{column}))",
        "VALUE is not a part of a split",
        "Use train, val or test, or leave the cell empty.",
        words,
    )
    values, codes = table.categories(column)
    masks = np.array([[value.lower() in part for value in [*values, ""]] for part in PARTS])
    masks = masks[:, codes] & (labels != UNLABELLED)
    for part, mask in zip(PARTS, masks, strict=True):
        if not mask.any():
            raise UserError(
                f"{table.source.path}, column '{table.names[column]}', "
                f"marks no labelled node as '{part[0]}'.",
                "Each of train, val and test needs some. Without --split they are drawn at random.",
            )
    return masks


def headline_metric(labels: np.ndarray, classes: int) -> str:
    """With two unbalanced classes, accuracy rewards always naming the larger."""
    sizes = np.bincount(labels[labels != UNLABELLED])
    return "auc" if classes == 2 and sizes.min() < MIN_BALANCED_SHARE * sizes.sum() else "accuracy"
