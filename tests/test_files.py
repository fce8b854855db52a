"""No command loses a user's file, and damage to a stored one is noticed."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from user_tables import BRIEF, bring, company, predicted, run_ids, train

ASK = ["predict", "--dataset", "staff", "--out"]


@pytest.fixture
def run_id(dhgnn):
    bring(dhgnn, *company())
    return run_ids(train(dhgnn, epochs=2))[0]


def flip(path, place):
    content = bytearray(Path(path).read_bytes())
    content[place] ^= 1
    Path(path).write_bytes(content)


@pytest.mark.posix
def test_out_never_replaces_an_imported_table(dhgnn, run_id):
    before = Path("nodes.csv").read_bytes()
    os.symlink("nodes.csv", "soft.csv")
    os.link("nodes.csv", "hard.csv")
    for out in ("nodes.csv", "edges.csv", "soft.csv", "hard.csv"):
        assert "would replace the input" in dhgnn(*ASK, out, status=2).err
    for dataset in ("staff", "demo"):
        dhgnn("homophily", "--dataset", dataset, "--out", "nodes.csv", status=2)
    assert Path("nodes.csv").read_bytes() == before


def test_tune_never_replaces_the_recipe_that_it_starts_from(dhgnn):
    Path("mine.yaml").write_text("epochs: 1\n")
    done = dhgnn("tune", "--recipe", "mine.yaml", "--out", "./mine.yaml", "--trials=1", status=2)
    assert "would replace" in done.err and Path("mine.yaml").read_text() == "epochs: 1\n"


@pytest.mark.posix
def test_a_replaced_file_keeps_its_mode_and_a_link_stays_a_link(dhgnn, run_id):
    Path("private.csv").touch(0o600)
    os.symlink("private.csv", "out.csv")
    assert len(predicted(dhgnn)) == 150
    assert Path("out.csv").is_symlink() and Path("private.csv").stat().st_mode & 0o777 == 0o600


def test_a_flipped_bit_in_a_graph_is_noticed(dhgnn, run_id):
    flip("data/graphs/staff.graph", -3)
    assert "staff.graph is damaged" in dhgnn(*ASK, "out.csv", status=2).err


def test_damaged_weights_never_predict_and_are_trained_again(dhgnn, run_id):
    before = predicted(dhgnn)
    flip(f"runs/weights/{run_id}.safetensors", -3)
    assert "checksum" in dhgnn(*ASK, "out.csv", status=2).err
    train(dhgnn, epochs=2)
    assert predicted(dhgnn).equals(before)


def test_a_changed_score_is_not_reported(dhgnn, run_id):
    path = Path(f"runs/records/{run_id}.json")
    record = json.loads(path.read_text())
    true_score, record["test"]["accuracy"] = record["test"]["accuracy"], 99.99
    path.write_text(json.dumps(record))
    assert "checksum" in dhgnn(*ASK, "out.csv", "--run", run_id, status=2).err
    assert train(dhgnn, epochs=2)["test"]["accuracy"]["mean"] == true_score


def test_a_study_with_a_torn_last_line_keeps_its_finished_trials(dhgnn):
    tune = ["tune", *BRIEF, "--set=epochs=2", "--splits=0", "--json"]
    first = dhgnn(*tune, "--trials=3").json["trials"]
    (journal,) = Path("runs/studies").glob("*.log")
    journal.write_bytes(journal.read_bytes()[:-20])
    again = dhgnn(*tune, "--trials=4")
    assert again.json["trials"][:3] == first and "trial 1 " not in again.err
    assert dhgnn(*tune, "--trials=4").json["trials"] == again.json["trials"]


def test_a_copied_graph_can_be_named_as_it_is_listed(dhgnn):
    bring(dhgnn, *company())
    shutil.copy("data/graphs/staff.graph", "data/graphs/My_Copy.graph")
    assert "My_Copy" in [row["name"] for row in dhgnn("list", "--json").json["datasets"]]
    for name in ("My_Copy", "my-copy"):
        assert dhgnn("homophily", "--dataset", name, "--hops=1", "--json").json["nodes"] == 150


def test_a_stdout_that_is_not_utf8_gets_plain_signs(dhgnn):
    dhgnn("train", "--splits=0-1", *BRIEF, "--set=epochs=1")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "dhgnn_cli", "report"]
    assert " +/- " in subprocess.check_output(command, env=environment).decode("ascii")
