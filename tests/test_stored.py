"""What release 0.1.0 stored still opens, and gives what it gave then.

`stored/format-1` was written by that release, on a made-up graph of 40 nodes. Never regenerate it.
"""

import csv
import shutil
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "stored" / "format-1"
SETTINGS = ["--set=hidden=4", "--set=layers=2", "--set=epochs=20"]
AS_THEN = ["--dataset", "staff", "--splits", 0, "--recipe", "default", *SETTINGS]


@pytest.fixture(autouse=True)
def stored_folders(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def cells(path, ids):
    """The first rows' leading ids, and their numbers."""
    with open(path, newline="") as file:
        rows = list(csv.reader(file))[1:6]
    return [row[:ids] for row in rows], [float(cell) for row in rows for cell in row[ids:]]


@pytest.mark.parametrize("name", ["dhgnn", "ordered-gnn", "fsgnn", "gat", "links"])
def test_weights_predict_as_they_did(dhgnn, name):
    flags, ids = (["--top-k", 1], 2) if name == "links" else (["--model", name, "--embeddings"], 1)
    dhgnn("predict", "--dataset", "staff", "--out", "now.csv", *flags)
    (ids_now, now), (ids_then, then) = cells("now.csv", ids), cells(f"expected/{name}.csv", ids)
    assert ids_now == ids_then and now == pytest.approx(then, abs=1e-4)


def test_a_finished_run_is_not_trained_again(dhgnn):
    assert "1 of 1 runs were already stored" in dhgnn("train", *AS_THEN, "--set=gates=2").err


def test_a_study_resumes_and_its_recipe_trains(dhgnn):
    (recipe,) = Path("runs/recipes").iterdir()
    assert (
        dhgnn("train", "--dataset", "staff", "--recipe", recipe, "--splits", 0, "--json").json[
            "model"
        ]
        == "gcn"
    )
    resumed = dhgnn("tune", *AS_THEN, "--model", "gcn", "--trials", 3, "--json")
    assert len(resumed.json["trials"]) == 3
    assert "trial 2" in resumed.err and "trial 0" not in resumed.err
