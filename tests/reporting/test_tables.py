import pytest
from reporting.made_up import STATISTICS, ablation, analysis, shown, sweep, train

from dhgnn_cli.reporting.names import model_title

GCN, NDDGNN = model_title("gcn", "node"), model_title("nddgnn", "node")


def test_a_row_per_recipe_and_ensembles_apart_and_unranked(store, tables):
    train(store, [70, 72] * 5, recipe="paper", settings={"lr": 1})
    train(store, [80, 84] * 5, departures=["ego", "readout"])
    train(store, [90, 90], ensemble=3)
    (table,) = tables("2")
    assert shown(table) == {
        ("DHGNN", "paper"): ["71.00 ± 1.00"],
        ("DHGNN", "tuned"): ["82.00 ± 2.00"],
        ("DHGNN", "tuned, ensemble of 3"): ["90.00 ± 0.00 (2)"],
    }
    assert [row[2].style for row in table.rows] == ["second", "best", None]
    assert "DHGNN (tuned) departs from its paper in ego, readout." in table.notes
    assert "chameleon-filtered" in table.notes[-1]


@pytest.mark.parametrize(
    ("rival", "noise"), [([69, 79, 89.1], False), ([72, 75, 89], True), ([10], True)]
)
def test_a_lead_is_judged_by_paired_splits(store, tables, rival, noise):
    train(store, [70, 80, 90])
    train(store, rival, model="gcn")
    assert shown(tables("2")[0])["DHGNN", "tuned"] == [f"80.00 ± 8.16{'†' * noise} (3)"]


def test_custom_recipes_compete_by_validation_on_shared_splits(store, tables):
    train(store, [50, 50, 50], [61, 61, 10], overrides={"lr": 0.1})
    # The best on test, and on its own mean validation score, but not on splits 0 and 1.
    train(store, [99, 99], [60, 60], overrides={"lr": 0.2})
    train(store, [98], [99], first=7, recipe="mine.yaml")
    (table,) = tables("2")
    assert shown(table) == {("DHGNN", "custom"): ["50.00 ± 0.00 (3)"]}
    assert "tuned with lr=0.1 (best of 3 by validation)" in table.notes[1]
    train(store, [40, 42], [61, 62], overrides={"lr": 0.3})
    assert shown(tables("2")[0]) == {("DHGNN", "custom"): ["41.00 ± 1.00 (2)"]}


def test_runs_of_a_study_stay_out_unless_they_are_the_recipe_itself(store, tables):
    runs = train(store, [70])
    runs += train(store, [71], overrides={"layers": 8})
    store.save_analysis(sweep(["layers"], [("dhgnn", [8], 71)], [run.id for run in runs]))
    (ablated,) = train(store, [72], overrides={"gates": 0})
    store.save_analysis(ablation(runs=[ablated.id]))
    assert shown(tables("2")[0]) == {("DHGNN", "tuned"): ["70.00 (1)"]}


def test_a_split_and_seed_count_once_and_splits_weigh_alike(store, tables):
    train(store, [10, 80])
    train(store, [68])
    train(store, [72], seed=1)
    assert shown(tables("2")[0]) == {("DHGNN", "tuned"): ["75.00 ± 5.00 (2)"]}


def test_an_older_revision_gives_way(store, tables):
    train(store, [70], [10], revision=2)
    train(store, [90, 90])
    assert shown(tables("2")[0]) == {("DHGNN", "tuned"): ["70.00 (1)"]}


def test_other_data_or_protocols_get_marked_columns(store, tables):
    train(store, [70])
    train(store, [71], protocol="random")
    train(store, [72], data_hash="bbbbbbbb")
    train(store, [73], data_hash="cccccccc", statistics=STATISTICS | {"directed": False})
    (table,) = tables("2", datasets=["Chameleon"], with_published=True)
    assert table.header[2:] == [
        "Chameleon #aaaaaa, given",
        "Chameleon #aaaaaa, random",
        "Chameleon #bbbbbb",
        "Chameleon, undirected",
    ]
    assert shown(table)["DHGNN", "tuned"] == [f"{score}.00 (1)" for score in range(70, 74)]
    assert shown(table)["DHGNN", "published"][2:] == ["80.11 ± 1.73", "–"]


def test_a_graph_scored_by_auc_says_so(store, tables):
    scores = [{"accuracy": 80, "auc": 91}]
    train(store, scores, scores, dataset="tolokers", metric="auc")
    table, every = tables("2")
    assert (table.header[2], table.rows[0][2].value) == ("Tolokers (AUC)", 91)
    assert every.header[2:] == ["AUC", "Accuracy"]
    assert "filtered" not in " ".join(table.notes)


def test_published_figures_stand_beside_and_are_never_ranked(store, tables):
    train(store, [50], references={"majority class": {"accuracy": 20}})
    (table,) = tables("2", with_published=True)
    rows = shown(table)
    assert rows["majority class", "untrained"] == ["–", "–", "20.00 (1)", "–", "–"]
    assert rows["DHGNN", "published"][3:] == ["76.84 ± 1.61", "89.05 ± 0.53"]
    assert [row[4].style for row in table.rows[-2:]] == ["best", "published"]


def test_link_tables_have_the_heuristics_and_keep_protocols_apart(store, tables):
    link = {"task": "link", "dataset": "cora-ml"}
    paths = {"paths": {"accuracy": 75, "auc": 99}}
    train(store, [{"accuracy": 90, "auc": 97}], references=paths, **link)
    train(store, [{"accuracy": 91, "auc": 96}], protocol="dirlinkbench", **link)
    accuracy, standard, bench = tables("3", datasets=["cora_ml"], with_published=True)
    assert accuracy.header[2:] == ["Cora-ML, standard", "Cora-ML, dirlinkbench"]
    assert shown(accuracy)["DHGNN", "published, not comparable"] == ["98.11 ± 1.84", "–"]
    assert shown(accuracy)["paths", "untrained"] == ["75.00 (1)", "–"]
    assert shown(standard) == {
        ("paths", "untrained"): ["75.00 (1)", "99.00† (1)"],
        ("DHGNN", "tuned"): ["90.00† (1)", "97.00 (1)"],
    }
    assert shown(bench)["SDGAE", "published"] == ["91.36", "97.24"]


def test_a_wide_table_is_cut_into_blocks_without_empty_rows(store, tables):
    for graph in "abcdef":
        train(store, [70], dataset=graph)
    train(store, [60], dataset="f", model="gcn")
    first, second = tables("2")[0].blocks()
    assert (first.header[2:], list(shown(first))) == (list("abcde"), [("DHGNN", "tuned")])
    assert shown(second)[GCN, "tuned"] == ["60.00 (1)"]


def test_statistics_come_from_runs_and_from_homophily(store, tables):
    train(store, [70])
    measures = {"node": 0.681, "edge": 0.684, "class": 0.01, "adjusted": -0.001}
    statistics = STATISTICS | {"nodes": 10000, "edge_homophily": None, "directed": False}
    store.save_analysis(
        analysis("homophily", "mines", data_hash="b", statistics=statistics, measures=measures)
    )
    rows = shown(tables("1")[0])
    assert (rows["Nodes",], rows["Edge homophily",]) == (["2,277", "10,000"], ["0.235", "–"])
    assert shown(tables("measures")[0])["mines",][4:] == ["0.68", "0.68", "0.01", "0.00", "–"]


def test_ablations_share_a_table(store, tables):
    for one in (ablation("squirrel"), ablation(), ablation(study="extensions")):
        store.save_analysis(one)
    paper, extensions = tables("4", with_published=True)
    assert paper.header[4::3] == ["Chameleon (paper)", "Squirrel (paper)"]
    ours = ["74.50 ± 1.50 (3)", "-0.50 [-1.50, +0.50]"]
    assert shown(paper)["✓", "✓", "✓", ""] == [*ours, "79.54 ± 1.17", *ours, "76.25 ± 1.84"]
    assert [row[4].style for row in paper.rows] == [None, None, "best", None, None]
    assert shown(extensions)["with branch_loss",] == ours


def test_a_sweep_names_its_failures(store, tables):
    store.save_analysis(sweep(["layers"], [("dhgnn", [2], 70), ("dhgnn", [64], None)]))
    assert list(shown(tables("sweeps")[0]).values()) == [
        ["71.00 ± 1.50 (3)", "70.00 ± 1.50 (3)"],
        ["failed", "failed"],
    ]


def test_times_are_compared_only_at_equal_size_on_one_machine(store, tables):
    for split, time in enumerate([10, 11, 50]):
        train(store, [70], first=split, epoch_ms=time)
    train(store, [70], model="nddgnn", overrides={"hidden": 32})
    train(store, [70], model="nddgnn", overrides={"layers": 5})
    train(store, [70], model="nddgnn", environment={"device": "cpu", "threads": 1})
    assert tables("5") == []
    train(store, [70], model="nddgnn", first=1, epoch_ms=30)
    assert shown(tables("5", with_published=True)[0]) == {
        (NDDGNN, "tuned", "64", "cpu, 2 threads"): ["30.0"],
        ("DHGNN", "tuned", "64", "cpu, 2 threads"): ["11.0"],
        (NDDGNN, "published", "", "RTX A5000"): ["64.3"],
        ("DHGNN", "published", "", "RTX A5000"): ["102.6"],
    }


def test_settings_are_those_of_the_runs(store, tables):
    train(store, [70], settings={"ego": False, "lr": 0.0123456})
    train(store, [70], dataset="squirrel", settings={"lr": 1e-6})
    assert list(shown(tables("a1")[0]).items()) == [
        (("lr",), ["0.01235", "1e-06"]),
        (("ego",), ["false", "–"]),
    ]
