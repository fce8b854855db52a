import numpy as np

from dhgnn_cli.data.graph import adjacency_from_edges
from dhgnn_cli.data.structural import structural_features

SOURCE, TARGET = np.array([0, 0, 1]), np.array([1, 2, 0])


def test_hand_worked_row():
    row = structural_features(adjacency_from_edges(SOURCE, TARGET, 3))[0]
    two, three = np.log([2, 3])
    outgoing = [three, two / 2, two, 0.5, *np.eye(8)[2]]
    incoming = [two, two, two, 1, *np.eye(8)[1]]
    np.testing.assert_allclose(row, [*outgoing, *incoming, 0, 1], rtol=1e-6)


def test_order_and_further_nodes_change_nothing():
    moved = np.array([5, 0, 3])
    grown = structural_features(adjacency_from_edges(moved[SOURCE], moved[TARGET], 7))
    assert np.array_equal(
        grown[moved], structural_features(adjacency_from_edges(SOURCE, TARGET, 3))
    )
