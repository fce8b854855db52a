import random

import pytest
from importing import EDGES, PAIRS, graph_of, lines, refusal, table


def rows_of(graph):
    rows = graph.edge_table
    return list(zip(*rows.ends.tolist(), *(c.values.tolist() for c in rows.columns), strict=True))


@pytest.mark.parametrize(
    ("header", "form", "roles"),
    [
        ("rating,time", "-{w},170000000{w}", ("rating", None, "time")),
        ("stars,relation", "{w},r{w}", ("stars", "relation", None)),
        ("type,x,y", "{w},{n},{a}", (None, "type", None)),
        ("fee,amount,paid", "{n},${w},2024-01-0{w}", ("amount", None, "paid")),
        ("time", "{n}", (None, None, "time")),
        ("distance", "{w}", (None, None, None)),
    ],
)
def test_roles_by_name(header, form, roles):
    rows = graph_of(lines("{a},{b}," + form, f"source,target,{header}")).edge_table
    assert (rows.weight, rows.type, rows.time) == roles
    assert [column.name for column in rows.columns] == header.split(",")


def test_roles_by_flag():
    edges = lines("{a},{b},{w},{n},{a},{b}", "source,target,p,q,r,weight")
    graph = graph_of(edges, table(weight=[1]), edge_type="p", time="q", weight=5, ignore="edges:6")
    assert graph.edge_table.roles() == {"weight": "r", "type": "p", "time": "q"}
    assert [column.kind for column in graph.edge_table.columns] == ["category", "number", "number"]
    assert "holds no numbers" in refusal(lines("{a},{b},x{w}", "source,target,p"), weight="p")


def test_a_time_that_may_be_a_duration_is_a_question():
    edges = lines("{a},{b},{w}.5", "source,target,time")
    assert "could be a duration" in refusal(edges)
    assert graph_of(edges, time="time").edge_table.time == "time"
    assert graph_of(edges, as_is=True).edge_table.time is None
    assert graph_of(edges, weight="time").edge_table.roles()["time"] is None


def test_repeats_are_kept_in_one_order():
    assert graph_of(EDGES).edge_table is None
    assert rows_of(graph_of("0 2\n0 1\n1 2\n0 2\n")) == [(0, 1), (0, 2), (0, 2), (1, 2)]
    assert rows_of(graph_of("1 2 5\n0 1 7\n0 1 6\n")) == [(0, 1, 6), (0, 1, 7), (1, 2, 5)]


@pytest.mark.parametrize("undirected", [False, True])
def test_the_hash_follows_the_values_and_not_their_order(undirected):
    rows = lines("{a},{b},{n},k{w}", pairs=PAIRS * 2).splitlines(keepends=True)

    def hash_of(rows):
        return graph_of("source,target,x,kind\n" + "".join(rows), undirected=undirected).hash

    assert hash_of(rows) == hash_of(random.Random(0).sample(rows, len(rows)))
    assert hash_of(rows) != hash_of([rows[0].replace(",0,", ",1,"), *rows[1:]])


def test_a_list_that_gives_every_edge_both_ways():
    edges = "source,target,w\n0,1,5\n1,0,5\n2,1,3\n1,2,3\n2,2,1\n"
    graph = graph_of(edges)
    assert (graph.directed, rows_of(graph)) == (False, [(0, 1, 5), (1, 2, 3), (2, 2, 1)])
    assert graph_of(edges, undirected=True).hash == graph.hash
    for other in graph_of(edges, directed=True), graph_of(edges.replace("1,0,5", "1,0,4")):
        assert (other.directed, len(rows_of(other))) == (True, 5)
