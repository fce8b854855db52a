import csv
import subprocess
import sys

import duckdb
import numpy as np
import pytest

from dhgnn_cli.errors import UserError
from dhgnn_cli.export import check_destination, spreadsheet_text, write_columns

ORDINARY = ["007", "-1", "+1.5e-3", "NA", "nan", "-", "", " a ", 'x,"y"\nz', "a=b", "Zürich", "1e3"]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=A1", " =A1", "-1\n=A1"]


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("dtype", [str, object, np.dtypes.StringDType()])
def test_csv_defuses_formulas_and_nothing_else(tmp_path, dtype):
    path = tmp_path / "it's [1].csv"
    text = np.array(ORDINARY + FORMULAS, dtype=dtype)
    write_columns(path, {'="name"': text, "row": np.arange(len(text))})
    header, *body = rows(path)
    assert header == ['\'="name"', "row"]
    assert [row[0] for row in body] == ORDINARY + [f"'{cell}" for cell in FORMULAS]
    assert list(tmp_path.iterdir()) == [path]


def test_numbers_keep_their_value_and_nan_is_empty(tmp_path):
    table = np.array([[-0.25, 1], [np.nan, 2], [0.1, np.nan]], np.float32)
    write_columns(tmp_path / "x.CSV", {"a": table[:, 0], "b": table[::-1, 1].astype(float)})
    assert rows(tmp_path / "x.CSV") == [["a", "b"], ["-0.25", ""], ["", "2.0"], ["0.1", "1.0"]]


def test_parquet_keeps_text_exactly(tmp_path):
    path = tmp_path / "new" / "x.parquet"
    write_columns(path, {"id": np.array(["007", "=1+1"]), "score": np.array([np.nan, 0.5])})
    assert duckdb.read_parquet(str(path)).fetchall() == [("007", None), ("=1+1", 0.5)]


def test_no_rows_leaves_a_header(tmp_path):
    write_columns(tmp_path / "x.csv", {"id": np.array([], str), "score": np.array([])})
    assert rows(tmp_path / "x.csv") == [["id", "score"]]


def test_a_bad_destination_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"\.csv or \.parquet"):
        check_destination(tmp_path / "x.xlsx")
    with pytest.raises(UserError, match="is a folder"):
        check_destination(tmp_path)


def test_the_formula_rule_needs_no_heavy_library():
    script = "import sys, dhgnn_cli.export; print({'numpy', 'duckdb'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
    assert spreadsheet_text("=A1") == "'=A1"
