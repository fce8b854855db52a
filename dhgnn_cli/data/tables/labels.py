"""The column to predict: a class, a number or several labels for each node."""

import re
from collections import Counter

import numpy as np

from dhgnn_cli.data.graph import UNLABELLED
from dhgnn_cli.data.labels import Labels
from dhgnn_cli.data.tables.kinds import read_quantity
from dhgnn_cli.data.tables.limits import check_limit
from dhgnn_cli.data.tables.numbers import is_amount
from dhgnn_cli.data.tables.options import ImportOptions
from dhgnn_cli.data.tables.source import MISSING, lookalikes, looks_numeric, plain_name
from dhgnn_cli.data.tables.table import CellTable
from dhgnn_cli.errors import UserError

# More distinct whole numbers than this are a quantity, such as an age or a count.
MAX_NUMBERED_CLASSES = 100
MIN_DISTINCT_TO_DOUBT = 20
NO_LABEL = re.compile(
    r"unk(nown)?|un(labell?ed|assigned|classified|defined|specified)|tb[acd]|todo|missing|pending"
    r"|no(label|data)|not(labell?ed|available|known|set)|nil"
)
ERROR = re.compile(r"#[A-Z/0]+[!?]$")
SENTINEL = re.compile(r"[-−](1|9{2,}|100)([.,]0*)?|-1\.0+e\+00")
LIST_ITEM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]+))[\s,]*""")


def read_labels(table: CellTable, column: int, options: ImportOptions, *, trusted: bool) -> Labels:
    """A `trusted` column is classes, as they are spelled, whatever it looks like."""
    what = f"{table.source.name}, column '{table.names[column]}',"
    for value in options.unlabelled:
        table.db.execute(
            f"UPDATE nodes SET c{column} = NULL WHERE lower(c{column}) = lower(trim($1)) "
            f"OR TRY_CAST(c{column} AS DOUBLE) = TRY_CAST($1 AS DOUBLE)",
            [value],
        )
    cells, codes = table.categories(column)
    kind = options.label_kind
    if trusted and kind in (None, "class"):
        labels = Labels("class", codes.astype(np.int64), tuple(cells))
    else:
        if not options.as_is:
            _ask_about_placeholders(table, column, cells, has_blanks=bool((codes < 0).any()))
        labels = _by_kind(table, column, kind, cells, codes)
    check_limit(what, len(labels.classes), "classes")
    alike = [name for name in lookalikes(labels.classes) if len(name) > 2]
    if alike and not (trusted or options.as_is):
        raise UserError(
            f"{what} has labels that are spelled alike: {', '.join(map(repr, alike[:6]))}.",
            "Spell each in one way, or pass --as-is if they differ.",
        )
    known = labels.values[labels.known]
    if labels.kind == "class" and not (trusted or kind) and _too_many(len(labels.classes), known):
        raise UserError(
            f"{what} looks like an id: {len(labels.classes):,} values in {len(known):,} rows.",
            "Group the values into classes, or pass --label-kind class if they are classes.",
        )
    if (count := len(np.unique(known)) if labels.kind == "number" else len(labels.classes)) < 2:
        raise UserError(
            f"{what} needs at least two {'values' if kind == 'number' else 'classes'}, "
            f"and has {count}.",
            "Without --label, links can still be predicted.",
        )
    return labels


def _too_many(classes: int, rows: np.ndarray) -> bool:
    return classes > max(MIN_DISTINCT_TO_DOUBT, len(rows) / 2)


def _ask_about_placeholders(
    table: CellTable, column: int, cells: list[str], has_blanks: bool
) -> None:
    gaps = [cell for cell in cells if cell.casefold() in MISSING or not plain_name(cell)]
    doubts = [cell for cell in cells if NO_LABEL.fullmatch(plain_name(cell)) or ERROR.match(cell)]
    rest = [cell for cell in cells if cell not in gaps and cell not in doubts]
    positive = [cell for cell in rest if cell[0] not in "-−"]
    negative = [cell for cell in rest if cell[0] in "-−"]
    # -1 and 1 are two classes.
    if len(negative) == 1 and len(positive) > 1 and SENTINEL.fullmatch(negative[0]):
        doubts += negative
    if all(map(looks_numeric, rest)):
        # NA among numbers is a gap, but None beside 1 and 2 may be the lowest grade.
        graded = len(rest) <= MIN_DISTINCT_TO_DOUBT
        doubts += [cell for cell in gaps if graded and cell.casefold() == "none"]
    else:
        # A program writes its gaps in one way: beside empty cells, its NA is a word.
        words = ("NA",) * has_blanks
        doubts += [cell for cell in gaps if cell not in words and not _is_one_of(cell, rest)]
    if doubts:
        flags = " ".join(f"--unlabelled '{cell}'" for cell in doubts)
        table.refuse(
            column,
            f"list_contains(?, c{column})",
            "VALUE may mean that the node has no label",
            f"Pass {flags} to have such nodes predicted, or --as-is if it is a real label.",
            doubts,
        )


def _is_one_of(cell: str, others: list[str]) -> bool:
    """Whether it is spelled like the other classes: none and mild, NA and EU, - and +."""
    if cell.casefold() == "none":
        return all(other[0].isupper() == cell[0].isupper() for other in others)
    if cell == "NA":
        return all(len(other) == 2 and other.isupper() for other in others)
    return (not plain_name(cell) and cell.casefold() not in MISSING[1:]) or not others


def _by_kind(
    table: CellTable, column: int, kind: str | None, cells: list[str], codes: np.ndarray
) -> Labels:
    if kind in (None, "multi"):
        sets = _label_sets(cells, insist=kind == "multi")
        if sets is not None:
            check_limit(table.source.name, len(codes) * len({*_flat(sets)}), "cells")
            return _multi(sets, codes)
    if kind is None and _could_be_pairs(table, cells):
        problem = "VALUE could be a number with a decimal comma, or two labels"
        hint = "Pass --label-kind number or --label-kind multi."
        table.refuse(column, f"contains(c{column}, ',')", problem, hint)
    gaps = {*MISSING} - {"none"}
    numeric = sum(is_amount(cell) or cell.casefold() in gaps for cell in cells)
    # Words beside a few numbers are classes, such as 1, 2 and '3 or more'.
    worded = numeric < len(cells) and (kind == "class" or numeric <= MIN_DISTINCT_TO_DOUBT)
    quantity = None
    if kind == "number" or not worded:
        otherwise = "pass it to --unlabelled. If the labels are classes, pass --categorical"
        quantity = read_quantity(table, column, f"{otherwise} '{table.names[column]}'")
    if quantity is None or (quantity.kind == "time" and kind != "number"):
        if kind == "number":
            problem, hint = "VALUE is not a number", "Correct it, or leave out --label-kind."
            table.refuse(column, f"c{column} IS NOT NULL", problem, hint)
        return Labels("class", codes.astype(np.int64), tuple(cells))
    known = ~np.isnan(quantity.values)
    numbers = quantity.values[known]
    values, first, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    many = len(values) > MAX_NUMBERED_CLASSES or _too_many(len(values), numbers)
    if kind == "number" or (kind is None and (many or (values % 1).any())):
        return Labels("number", quantity.values)
    labels = np.full(len(codes), UNLABELLED, np.int64)
    labels[known] = inverse
    return Labels("class", labels, tuple(cells[code] for code in codes[known][first]))


def _could_be_pairs(table: CellTable, cells: list[str]) -> bool:
    """As '1,2' beside '1' and '2', in a file that gives no reason to expect decimal commas."""
    if table.source.dialect.decimal or (table.layout and table.layout.separator == ";"):
        return False
    later = {cell.split(",")[1] for cell in cells if re.fullmatch(r"\d+,\d+", cell)}
    return len(later & {*cells}) > len(later) / 2


def _flat(sets: list[list[str]]) -> list[str]:
    return [name for names in sets for name in names]


def _label_sets(cells: list[str], *, insist: bool) -> list[list[str]] | None:
    """The labels in each distinct cell, if the cells are lists of labels."""
    if cells and all(cell[0] + cell[-1] in ("[]", "{}") for cell in cells):
        sets = [["".join(item).strip() for item in LIST_ITEM.findall(c[1:-1])] for c in cells]
        return _positions_of_ones(sets) or [list(filter(None, names)) for names in sets]
    mark = next((mark for mark in ";|," if any(mark in cell for cell in cells)), None)
    if mark is None and not insist:
        return None
    sets = [[name.strip() for name in cell.split(mark or ";") if name.strip()] for cell in cells]
    if ones := _positions_of_ones(sets):
        return ones
    uses = Counter(_flat(sets))
    recurring = max(uses.values(), default=0) > 1
    if mark == ",":
        # Not 'Lyon, France' beside 'Paris, France', nor 1,5 beside 2,5.
        alone = {names[0] for names in sets if len(names) == 1}
        later = {name for names in sets for name in names[1:]}
        decimals = all(re.fullmatch(r"[^,]*(\d,\d[^,]*)?|\S+,\d{3}\b[^,]*", c) for c in cells)
        recurring = not decimals and bool(alone & later or len(uses) < len(cells))
    return sets if insist or recurring else None


def _positions_of_ones(sets: list[list[str]]) -> list[list[str]] | None:
    """[0, 1, 1] holds the labels 1 and 2."""
    if len({len(names) for names in sets}) != 1 or len(sets[0]) < 2:
        return None
    if not {*_flat(sets)} <= {"0", "1", "0.0", "1.0"}:
        return None
    return [[str(place) for place, bit in enumerate(bits) if bit[0] == "1"] for bits in sets]


def _multi(sets: list[list[str]], codes: np.ndarray) -> Labels:
    names = sorted({*_flat(sets)})
    if all(name.isdecimal() for name in names):
        names.sort(key=len)
    index = {name: place for place, name in enumerate(names)}
    rows = np.zeros((len(sets) + 1, max(len(names), 1)), np.int8)
    rows[-1] = UNLABELLED
    for row, members in zip(rows, sets, strict=False):
        row[[index[name] for name in members]] = 1
    return Labels("multi", rows[codes], tuple(names))
