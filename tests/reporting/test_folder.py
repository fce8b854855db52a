"""`report --out` leaves its inputs alone."""

import shutil
from pathlib import Path

import pytest
from importing import EDGES
from reporting.made_up import ablation, train


def test_a_table_that_a_dataset_came_from_is_not_replaced(dhgnn, store, tmp_path):
    train(store, [70])
    source = tmp_path / "table-2.csv"
    source.write_text(EDGES)
    dhgnn("import", "mine", "--edges", source)
    error = dhgnn("report", "--format", "csv", "--out", ".", status=2).err
    assert "would replace the input" in error and source.read_text() == EDGES
    assert not list(tmp_path.glob("report.md")) + list(tmp_path.glob("table-1.csv"))
    for _ in range(2):
        dhgnn("report", "--format", "csv", "--table", 1, "--out", ".")


def test_beside_a_graph_that_names_no_sources_only_our_own_tables_go(dhgnn, store, tmp_path):
    train(store, [70])
    for old in (Path(__file__).parents[1] / "stored").rglob("*.graph"):
        (tmp_path / "data/graphs").mkdir(parents=True, exist_ok=True)
        shutil.copy(old, tmp_path / "data/graphs")
    for _ in range(2):
        dhgnn("report", "--format", "csv", "--out", "out")
    (tmp_path / "out/table-2.csv").write_text(EDGES)
    assert "not written by dhgnn" in dhgnn("report", "--format=csv", "--out=out", status=2).err
    assert (tmp_path / "out/table-2.csv").read_text() == EDGES


@pytest.mark.posix
def test_a_link_to_a_record_is_not_written_through(dhgnn, store, tmp_path):
    (run,) = train(store, [70])
    (tmp_path / "report.md").symlink_to(store.record_path(run.id))
    dhgnn("report", "--out", ".", status=2)
    assert store.record(run.id) == run


def test_a_report_into_the_runs_folder_leaves_its_figures_in_place(dhgnn, store):
    store.save_analysis(ablation())
    stem = store.figure_stem(ablation())
    stem.parent.mkdir()
    for suffix in (".png", ".pdf"):
        stem.with_suffix(suffix).write_text("kept")
    before = stem.with_suffix(".png").stat().st_ino
    dhgnn("report", "--out", store.root)
    assert stem.with_suffix(".png").stat().st_ino == before
    assert f"figures/{stem.name}.png" in (store.root / "report.md").read_text("utf-8")
