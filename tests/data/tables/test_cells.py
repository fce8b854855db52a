from datetime import UTC, datetime

import numpy as np
import pytest
from importing import EDGES, NODES, graph_of, imported, lines, refusal, table

NAN = np.nan
JANUARY = [datetime(2024, 1, day, tzinfo=UTC).timestamp() for day in (31, 2)]


def column(cells, **keywords):
    (found,) = graph_of(EDGES, table(x=cells), **keywords).columns
    return found


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["12%", "0.5 %", "0"], [12, 0.5, 0]),
        (["$1,200.50", "-$3", "($4.25)", "7"], [1200.5, -3, -4.25, 7]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        (["USD 5", "USD 6.5"], [5, 6.5]),
        (["50 kg", "61.5kg", "\\N"], [50, 61.5, NAN]),
        (["1 day", "3 days"], [1, 3]),
        (["07", *range(8, 8 + NODES)], [7, 8, 9]),
        (["1,234,567", "12"], [1234567, 12]),
        (["1 234,5", "2"], [1234.5, 2]),
    ],
)
def test_numbers(cells, numbers):
    found = column(cells)
    assert found.kind == "number"
    assert np.array_equal(found.values[: len(numbers)], numbers, equal_nan=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-01-02"],
        ["2024-01-31T02:00:00+02:00", "2024-01-02 00:00:00"],
        ["2024/01/31", "2024/01/02"],
        ["31.01.2024", "2.1.2024"],
        ["31/01/2024", "02/01/2024"],
        ["1/31/24", "1/2/24"],
        ["01/31/2024 12:00 AM", "01/02/2024 00:00:00"],
        ["31-Jan-24", "2 January 2024"],
        ["Jan 31, 2024", "January 2, 2024"],
    ],
)
def test_dates(cells):
    found = column([*cells, "NA"])
    assert found.kind == "time"
    assert np.array_equal(found.values[:3], [*JANUARY, NAN], equal_nan=True)


def test_an_ambiguous_date_takes_a_flag():
    assert "--dates" in refusal(EDGES, table(x=["02/01/2024", "03/01/2024"]))
    assert column(["02/01/2024"], dates="day-first").values[0] == JANUARY[1]
    assert column(["01/02/2024"], dates="month-first").values[0] == JANUARY[1]


@pytest.mark.parametrize(
    "cells",
    [
        ["10.0.0.1", "192.168.100.200"],
        ["192.168.100.200", "172.116.100.201"],
        ["1.2", "1.10", "2.0.1"],
        ["1.2.3", "1.2.10"],
        ["01234", "98765"],
        ["3a", "4b"],
        ["0-9", "10-19"],
    ],
)
def test_codes_are_categories(cells):
    assert column(cells).categories == tuple(sorted(cells))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["5 kg", "6 kg", "300 g"], "line 4, column 'x': '300 g' lacks the unit"),
        (["$5", "$6", "€7"], "'€7' lacks the unit"),
        (["5%", "6%", "0.07"], "'0.07' lacks the unit"),
        (["1", "2", "3", "4 kg"], "'4 kg' is not a plain number"),
        (["2024-01-31", "2024-01-02", "2024-02-30"], "'2024-02-30' is not a date"),
        (["[1, 2]", "[3, 4]", "[5, 6]", "[7]"], "'[7]' is not a list of 2"),
    ],
)
def test_a_cell_unlike_the_others_is_named(cells, message):
    assert message in refusal(EDGES, table(x=cells))


@pytest.mark.parametrize("form", ["{}, {}, 3", "[{} {} 3.]", "{};{};3", "({},{},3e0)"])
def test_vectors(form):
    found = column([form.format(1.5, -2), "", form.format(4, 5)])
    assert found.values[:3].tolist() == [[1.5, -2, 3], [0, 0, 0], [4, 5, 3]]


def test_text_categories_and_names():
    nodes = table(
        about=[f"this is node number {n}" for n in range(NODES)],
        name=[f"Ann Lee{n}" for n in range(NODES)],
        town=[f"town{n // 2}" for n in range(NODES)],
        degree=["Master of Science in Art", "Master of Science in Law"],
        code=["\\N" if n % 4 == 0 else f"k{n}" for n in range(NODES)],
    )
    kinds = {column.name: column.kind for column in graph_of(EDGES, nodes).columns}
    assert kinds == {"about": "text", "town": "category", "degree": "category"}
    (name,) = graph_of(EDGES, nodes, text="name", keep=["name"]).columns
    assert (name.kind, name.values[3]) == ("text", "Ann Lee3")


def labelled(cells, **keywords):
    return graph_of(EDGES, table(y=cells), label="y", **keywords)


@pytest.mark.parametrize(
    ("cells", "keywords", "kind", "classes", "labels"),
    [
        (["10", "9.0", "9", "NA"], {}, "class", ("9.0", "10"), [1, 0, 0, -1]),
        (["-1", "1"], {}, "class", ("-1", "1"), [0, 1]),
        (["none", "mild"], {}, "class", ("mild", "none"), [1, 0]),
        (["1", "2", "3+"], {}, "class", ("1", "2", "3+"), [0, 1, 2]),
        (["A, B", "C, B"], {}, "class", ("A, B", "C, B"), [0, 1]),
        (["0.5", "2", ""], {}, "number", (), [0.5, 2, NAN]),
        (["0,5", "2,5", "2"], {}, "number", (), [0.5, 2.5, 2]),
        (["1", "2"], {"label_kind": "number"}, "number", (), [1, 2]),
        (["0.5", "2"], {"label_kind": "class"}, "class", ("0.5", "2"), [0, 1]),
        (["a; b", "b", ""], {}, "multi", ("a", "b"), [[1, 1], [0, 1], [-1, -1]]),
        (["a,b", "b"], {}, "multi", ("a", "b"), [[1, 1], [0, 1]]),
        (["['a, c', 'b']", "[]"], {}, "multi", ("a, c", "b"), [[1, 1], [0, 0]]),
        (["[0, 1]", "[1, 1]"], {}, "multi", ("0", "1"), [[0, 1], [1, 1]]),
        (["10|2", "2"], {}, "multi", ("2", "10"), [[1, 1], [1, 0]]),
        (["a", "b"], {"label_kind": "multi"}, "multi", ("a", "b"), [[1, 0], [0, 1]]),
    ],
)
def test_label_kinds(cells, keywords, kind, classes, labels):
    graph = labelled(cells, **keywords)
    assert (graph.label_kind, graph.class_names, graph.label_name) == (kind, classes, "y")
    assert np.array_equal(graph.labels[: len(labels)], labels, equal_nan=True)
    assert graph.metric in {"number": ["r2"], "multi": ["micro_f1"]}.get(kind, ["accuracy", "auc"])


@pytest.mark.parametrize("word", ["unknown", "TBD", "unlabeled", "-1.0", "None"])
def test_a_placeholder_among_the_labels_is_a_question(word):
    cells = ["1", "2", word]
    assert f"--unlabelled '{word}'" in refusal(EDGES, table(y=cells), label="y")
    assert labelled(cells, unlabelled=word.removesuffix(".0")).labels[:3].tolist() == [0, 1, -1]
    assert len(labelled(cells, as_is=True).class_names) == 3


def test_labels_that_can_be_read_in_two_ways_are_a_question():
    assert "--label-kind multi" in refusal(EDGES, table(y=["1,2", "1", "2"]), label="y")
    assert "spelled alike" in refusal(EDGES, table(y=["good", "Good", "bad"]), label="y")


MASKS = {"train_mask": [True, False, False], "val_mask": [0, 1, 0], "test_mask": ["F", "F", "T"]}


def test_masks_give_the_split_and_no_feature():
    graph = graph_of(EDGES, table(y="ab", **MASKS), label="y")
    assert (graph.masks[0, :, :3].tolist(), graph.columns) == (np.eye(3).tolist(), ())
    assert graph_of(EDGES, table(**MASKS)).columns == ()
    assert "two masks" in refusal(EDGES, table(y="ab", **MASKS | {"val_mask": [1]}), label="y")


def test_groups():
    graph = graph_of(EDGES + "0,new\n", table(y="ab", g=["x", "", "w", "x"]), label="y", group="g")
    assert (graph.groups[:6].tolist(), graph.groups[-1], graph.columns) == (
        [0, 1, 2, 0, 0, 3],
        10,
        (),
    )


def test_node_times():
    graph = graph_of(EDGES, table(y=["a", "b", "a", ""], t=[3, 1, 2, ""]), label="y", node_time="t")
    assert np.array_equal(graph.node_time[:4], [3, 1, 2, NAN], equal_nan=True)
    message = refusal(EDGES, table(y="ab", t=[3, 1, 2, ""]), label="y", node_time="t")
    assert "line 5, column 't': a labelled node has no time" in message
    assert "exclude each other" in refusal(EDGES, table(y="ab"), label="y", group="g", split="s")


def test_rows_are_the_ids_of_a_table_without_any():
    labels, features = "0\n1\n2\n" * 10, "".join(f"{n}.5,1\n" for n in range(NODES))
    graph = graph_of(EDGES, labels, label=1, features=features)
    assert (graph.ids[7], graph.labels[7], graph.features[7].tolist()) == ("7", 1, [7.5, 1])
    assert graph_of(EDGES, "y\n" + 'a\n""\nb\n' * 10, label="y").labels[:3].tolist() == [0, -1, 1]
    assert "line 3, is blank" in refusal(EDGES, "y\n" + "a\n\nb\n" * 15, label="y")
    assert "'29' is not a row" in refusal(EDGES, labels[:-2], label=1)


def test_tables_in_two_encodings():
    edges, nodes = "source,target\né,b\nb,c\n", "id,x\né,1\nb,2\nc,3\n"
    wanted = graph_of(edges, nodes).hash
    assert graph_of(edges, nodes.encode("utf-16")).hash == wanted
    assert graph_of(edges, nodes.encode("utf-16"), encoding="utf-16").hash == wanted
    assert "--nodes-encoding" in refusal(edges, nodes.encode("cp1252"))
    assert "--nodes-encoding" in refusal(edges, nodes.encode("cp1252"), encoding="cp1252")
    assert graph_of(edges, nodes.encode("cp1252"), nodes_encoding="cp1252").hash == wanted


def test_the_summary_says_what_each_column_was_taken_for():
    edges = lines("{a},{b},{w},{n}", "from,to,stars,id")
    summary = imported(edges, table(y=[0.5, 2], day=["2024-01-31"]), label="y")[1]
    assert [(c["name"], c["role"], c["detail"]) for c in summary["columns"][2:]] == [
        ("stars", "weight", summary["columns"][2]["detail"]),
        ("id", "ignored", "an id of the edge"),
        ("id", "id", ""),
        ("y", "label", "a number, from 0.5 to 2"),
        ("day", "time", "from 2024-01-31 to 2024-01-31"),
    ]
    assert (summary["label"], summary["label_kind"]) == ("y", "number")
