"""`explain`, on graphs whose cause is known."""

import numpy as np
import pandas as pd
import pytest
from user_tables import bring, predicted

from dhgnn_cli.experiments import reasons

NODES = 600
CAUSES = {"age": "column", "outgoing edges": "direction", "sign": "edge column"}


def world(cause):
    """Each node's class follows from one thing, and all else is noise."""
    random = np.random.default_rng(0)
    classes = np.arange(NODES) % 2
    source = np.repeat(np.arange(NODES), 4)
    target = random.integers(NODES, size=len(source))
    nodes = pd.DataFrame({"id": [f"n{node}" for node in range(NODES)]})
    nodes["age"], nodes["noise"] = random.normal(size=(2, NODES)).round(3)
    sign = random.choice([-1, 1], len(source))
    if cause == "age":
        nodes["age"] += 4 * classes
    elif cause == "sign":
        sign = 2 * classes[source] - 1
    elif cause == "hub":
        target[::4] = classes
    else:
        # One class writes to four people, and the other to one.
        silent = (classes[source] == 0) & (np.arange(len(source)) % 4 > 0)
        source, target, sign = source[~silent], target[~silent], sign[~silent]
    nodes["role"] = np.where(np.arange(NODES) % 7, np.array(["no", "yes"])[classes], "")
    edges = pd.DataFrame({"source": nodes.id[source].values, "target": nodes.id[target].values})
    return edges.assign(sign=sign, size=random.random(len(source)).round(3)), nodes


@pytest.fixture
def explained(dhgnn):
    def run(cause, model="stack"):
        bring(dhgnn, *world(cause))
        brief = ["--set=epochs=30"] * (model == "stack")
        dhgnn("train", "--dataset=staff", "--splits=0", "--model", model, *brief)
        return lambda *flags: dhgnn("explain", "--dataset=staff", *flags)

    return run


@pytest.mark.parametrize("cause", CAUSES)
def test_the_cause_comes_first_and_noise_is_worth_nothing(explained, cause):
    found = explained(cause)("--json").json
    worth = {own["name"]: own["worth"] for own in found["inputs"]}
    # The signs ride on the outgoing edges, so those are as good an answer.
    first = next(own for own in found["inputs"] if cause != "sign" or own["kind"] != "direction")
    assert found["model"] == "stack" and (first["name"], first["kind"]) == (cause, CAUSES[cause])
    assert worth[cause] > 25
    assert max(abs(worth[name]) for name in ("noise", "size", "incoming edges")) < 4


def test_a_nodes_own_column_drives_its_prediction(dhgnn, explained):
    explain = explained("age", "trees")
    found, row = explain("--id=n7", "--json").json, predicted(dhgnn).iloc[7]
    assert (found["prediction"], found["confidence"]) == (row.prediction, row.confidence)
    first, second, *_ = found["columns"]
    assert (first["name"], first["value"]) == ("age", world("age")[1].age[7])
    assert first["effect"] > 3 * abs(second["effect"]) and found["label"] is None
    assert "age" in explain("--id=n7").out and "age" in explain().out
    assert "no node 'n600'" in dhgnn("explain", "--dataset=staff", "--id=n600", status=2).err


@pytest.mark.parametrize("local", [False, True])
def test_the_neighbour_that_drove_it_is_named_by_its_id(explained, monkeypatch, local):
    explain = explained("hub", "votes")
    if local:
        monkeypatch.setattr(reasons, "LOCAL_EDGES", 1000)
        monkeypatch.setattr(reasons, "MOST_TRIALS", 3)
    worth = {own["name"]: own["worth"] for own in explain("--json").json["inputs"]}
    assert worth["outgoing edges"] > 25 > 4 > worth["incoming edges"]
    found = explain("--id=n21", "--json").json
    first = found["neighbours"][0]
    assert (first["id"], first["direction"], found["prediction"]) == ("n1", "outgoing", "yes")
    assert first["effect"] > 1 and (found["nodes_used"] < NODES) == local
