"""Leaks are named at import, and honest tables raise no alarm."""

import numpy as np
import pandas as pd
import pytest
from user_tables import bring

import dhgnn_cli as api
from dhgnn_cli.data.leaks import leak_notes

RANDOM = np.random.default_rng(0)
COUNT = 400
KIND = RANDOM.choice(3, COUNT, p=[0.6, 0.3, 0.1])
NEARLY = np.where(RANDOM.random(COUNT) < 0.03, RANDOM.integers(3, size=COUNT), KIND)
NAMES, NOISE = np.array(["stay", "leave", "fraud"]), RANDOM.normal(size=COUNT)
IDS = np.array([f"c{node}" for node in RANDOM.permutation(COUNT)])
EDGES = pd.DataFrame({"source": IDS, "target": np.roll(IDS, 1)})
HONEST = {"age": (KIND + NOISE).round(2), "town": RANDOM.choice(list("abcdefgh"), COUNT)}
NODES = pd.DataFrame({"id": IDS, **HONEST, "role": NAMES[KIND]})


def notes(nodes, edges=EDGES):
    return leak_notes(api.from_tables(edges, nodes, label="role"))


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (np.array(list("xyz"))[NEARLY], "'extra' nearly copies"),
        ((NEARLY + NOISE / 20).round(3), "'extra' nearly copies"),
        (np.where(KIND == 2, NOISE.round(2), np.nan), "whether the column 'extra' is empty"),
        (
            [f"case {n} was closed with the code {NAMES[k]}" for n, k in enumerate(KIND)],
            "spells out",
        ),
    ],
)
def test_a_column_that_gives_the_label_away_is_named_and_kept(dhgnn, cells, said):
    summary = bring(dhgnn, EDGES, NODES.assign(extra=cells))
    (note,) = (note for note in summary["notes"] if "leak" in note)
    assert said in note and "extra" in [column.name for column in api.load("staff").columns]
    files = ["--edges=edges.csv", "--nodes=nodes.csv", "--label=role"]
    assert note in dhgnn("import", "again", *files).err
    assert "leak" not in dhgnn("import", "kept", *files, "--keep=age").err


def test_a_number_and_its_logarithm():
    price = np.exp(2 * NOISE).round(4)
    (note,) = notes(NODES.assign(role=price, age=RANDOM.random(COUNT), tax=np.log(price).round(1)))
    assert "'tax' nearly copies" in note


def test_ids_and_row_order():
    assert "the row order predicts" in notes(NODES.sort_values("role"))[0]
    ids = np.array([f"{'xyz'[kind]}-{node}" for kind, node in zip(KIND, IDS, strict=True)])
    edges = pd.DataFrame({"source": ids, "target": np.roll(ids, 1)})
    assert "the id predicts" in notes(NODES.assign(id=ids), edges)[0]


@pytest.mark.parametrize("count", [25, 60, COUNT])
def test_honest_columns_raise_no_alarm(count):
    noise = {f"n{place}": RANDOM.normal(size=COUNT).round(2) for place in range(20)}
    assert notes(NODES.assign(**noise)[:count], EDGES[1:count]) == []
