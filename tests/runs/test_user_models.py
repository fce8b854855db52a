"""An ordinary PyG module as `--model FILE.py:Class`, or as a class."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from small_graphs import graph_of, scores_of

import dhgnn_cli as api

SAGE = """\
import torch
from torch_geometric.nn import SAGEConv

class Net(torch.nn.Module):
    def __init__(self, in_channels, out_channels, hidden=16, aggr="mean"):
        super().__init__()
        self.first = SAGEConv(in_channels, hidden, aggr)
        self.second = SAGEConv(-1, out_channels, aggr)

    def forward(self, x, edge_index):
        return self.second(self.first(x, edge_index).relu(), edge_index)
"""
OWN = ["--model", "models/sage.py:Net"]
BRIEF = ["--set=epochs=25", "--splits=0", "--json"]


@pytest.fixture(autouse=True)
def source():
    Path("models").mkdir()
    (path := Path("models/sage.py")).write_text(SAGE)
    return path


def test_it_stands_beside_dhgnn_in_a_report(dhgnn):
    _, own = dhgnn("train", "--model=dhgnn", *OWN, *BRIEF, "--set=Net.aggr=max").json["results"]
    assert own["settings"]["aggr"] == "max" and "layers" not in own["settings"]
    score, report = own["test"]["accuracy"]["mean"], dhgnn("report", "--table=2").out
    assert score > 50 and "DHGNN" in report
    assert any("sage.py:Net" in row and f"{score:.2f}" in row for row in report.splitlines())


def test_links_sweeps_searches_and_predictions(dhgnn):
    assert dhgnn("train", *OWN, *BRIEF, "--task=link").json["test"]["auc"]["mean"] > 55
    assert dhgnn("predict", *OWN, "--top-k=1", "--out=links.csv", "--json").json["rows"] == 800
    cells = dhgnn("sweep", *OWN, *BRIEF, "--vary=aggr=mean,sum").json["cells"]
    assert cells[0]["val"] != cells[1]["val"]
    found = dhgnn("tune", *OWN, *BRIEF, "--trials=2").json
    again = dhgnn(*found["command"].split()[1:], "--splits=0", "--json").json
    assert again["val"]["accuracy"]["mean"] == pytest.approx(found["best"]["value"])


def test_workers_give_the_same_runs(dhgnn):
    train = ["train", *OWN, *BRIEF, "--splits=0-1"]
    apart = dhgnn(*train, "--workers=2", "--threads=2", "--runs-dir=apart").json
    assert scores_of(apart) == scores_of(dhgnn(*train, "--threads=1").json)


def test_an_edit_makes_new_runs_and_old_weights_are_not_put_on_it(dhgnn, source):
    before = dhgnn("train", *OWN, *BRIEF).json["runs"][0]["id"]
    source.write_text(SAGE.replace("relu", "tanh"))
    assert "has been edited" in dhgnn("predict", *OWN, "--out=out.csv", status=2).err
    after = dhgnn("train", *OWN, *BRIEF).json["runs"][0]["id"]
    assert after != before
    assert dhgnn("predict", *OWN, "--out=out.csv", "--json").json["runs"] == [after]


def test_nothing_stored_causes_code_to_be_imported(dhgnn, source):
    run = dhgnn("train", *OWN, *BRIEF).json["runs"][0]["id"]
    for path in (source, Path("sage.py")):
        path.write_text(SAGE + "open('ran', 'w')\n")
    Path("mine.yaml").write_text("model: sage.py:Net\n")
    Path("stack.yaml").write_text("model: stack\nmembers: sage.py:Net\n")
    for command in (
        ["predict", "--out=out.csv"],
        ["predict", "--out=out.csv", "--run", run],
        ["train", "--recipe=mine.yaml"],
        ["train", "--recipe=stack.yaml"],
    ):
        assert "sage.py:Net" in dhgnn(*command, status=2).err
    dhgnn("report")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("class Net", "class Nett", "Did you mean 'Nett'"),
        ("import torch\n", "import torhc\n", "ModuleNotFoundError on line 1"),
        (".relu()", ".rleu()", "AttributeError on line 11"),
        ("(-1, out_channels", "(-1, 2", "returned (800, 2), and not (800, 5)"),
        ("hidden=16", "width", "needs a value for 'width'"),
    ],
)
def test_mistakes_in_the_file_are_named(dhgnn, source, old, new, message):
    source.write_text(SAGE.replace(old, new))
    assert message in dhgnn("train", *OWN, *BRIEF, status=2).err


@pytest.mark.parametrize("along", [True, False])
def test_messages_run_from_source_to_target(source, along):
    """Only one end of each edge has the feature, and only the other the label."""
    values = np.random.default_rng(0).integers(2, size=200)
    edges = np.arange(400).reshape(2, -1).T
    features = np.append(2 * values - 1, np.zeros(200))[:, None]
    graph = graph_of(edges if along else edges[:, ::-1], [*[-1] * 200, *values], features)
    net = runpy.run_path(str(source))["Net"]
    score = api.fit(graph, net, splits=0, settings={"epochs": 30}).test["accuracy"].mean
    assert score == 100 if along else score < 70


def test_a_class_is_known_by_its_code():
    def made(slope):
        class Net(torch.nn.Linear):
            def __init__(self, in_channels, out_channels):
                super().__init__(in_channels, out_channels)

            def forward(self, x, edge_index):
                return slope * super().forward(x)

        return api.fit(api.load("demo"), Net, splits=0, settings={"epochs": 1}).runs[0].id

    assert made(1) == made(1) != made(2)
