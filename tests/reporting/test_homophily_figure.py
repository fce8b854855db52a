import numpy as np
import pytest

from dhgnn_cli.analysis.profile import profile
from dhgnn_cli.data.synthetic import BlockModel, generate
from dhgnn_cli.reporting.figures.homophily import figure


@pytest.mark.parametrize(("classes", "by_row"), [(2, False), (18, True), (60, False)])
def test_the_figure_shows_the_stored_numbers(classes, by_row):
    graph = generate("g", BlockModel(nodes=600, degree=3, features=4, classes=classes))
    result = profile(graph, 3).result | {"show_by_row": by_row}
    distance, walk, directed, undirected = figure(result).axes[:4]
    for axes, rows in [(distance, result), (walk, result["walk"])]:
        for line in axes.lines:
            ratios = [row["ratio"] for row in rows[line.get_label().lower()]]
            assert line.get_ydata().tolist() == ratios
            assert axes.get_ylim()[0] < min(ratios) and max(ratios) < axes.get_ylim()[1]
    shares = result["class_matrix_by_row" if by_row else "class_matrix"]
    np.testing.assert_allclose(directed.images[0].get_array() / 100, shares["directed"])
    assert directed.images[0].get_clim() == undirected.images[0].get_clim()
    assert len(directed.get_xticks()) <= 24
