import pytest

from dhgnn_cli.data.load import load_graph

SMALL = ("--nodes", 100, "--degree", 3, "--features", 8)


def test_a_generated_graph_loads_by_name(dhgnn):
    made = dhgnn("generate", "My_Graph", *SMALL, "--classes", 4, "--homophily", 0.7, "--json").json
    expected = {"nodes": 100, "edges": 300, "features": 8, "classes": 4, "edge_homophily": 0.7}
    assert made.items() >= {"dataset": "my-graph", **expected}.items()
    assert load_graph("my-graph").statistics() == {**expected, "directed": True}


def test_replacing_needs_force(dhgnn):
    assert "300" in dhgnn("generate", "g", *SMALL).out
    first = load_graph("g").hash
    assert "--force" in dhgnn("generate", "g", *SMALL, "--seed", 1, status=2).err
    assert load_graph("g").hash == first
    dhgnn("generate", "g", *SMALL, "--seed", 1, "--force")
    assert load_graph("g").hash != first


@pytest.mark.parametrize(
    ("flags", "causes"),
    [
        (("--nodes", 0, "--skew", 2, "--degree", "nan"), ("--nodes", "--skew", "--degree")),
        (("--degree", 90), ("too dense",)),
        (("--classes", 101), ("--classes must be between 2 and 100",)),
        (("--nodes", 10**7, "--features", 10**6), ("32 GiB",)),
    ],
)
def test_impossible_graphs_are_refused(dhgnn, tmp_path, flags, causes):
    message = dhgnn("generate", "g", *SMALL, *flags, status=2).err
    assert all(cause in message for cause in causes)
    assert not list(tmp_path.iterdir())
