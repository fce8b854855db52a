import json

import numpy as np
import pytest

from dhgnn_cli.data.tables.build import Request, import_tables
from dhgnn_cli.data.tables.encoding import reencode, without_values
from dhgnn_cli.errors import UserError

OLD = "id,x,hue\na,1,red\nb,5,blue\n"


@pytest.fixture
def graph_of(tmp_path):
    def graph_of(nodes):
        (tmp_path / "e").write_text("source,target\na,b\n")
        (tmp_path / "n").write_text(nodes)
        return import_tables("g", Request(tmp_path / "e", tmp_path / "n"))[0]

    return graph_of


@pytest.mark.parametrize("value", [7, 0.123456789, 1e15])
def test_new_rows_get_the_trained_features_exactly(graph_of, value):
    trained = json.loads(json.dumps(without_values(graph_of(OLD).encoding)))
    new = graph_of(f"HUE,id,more,x\namber,c,1,{value}\nblue,b,2,5\nred,a,3,1\n,d,4,\n")
    expected = np.float32([[(value - 3) / 2, 0, 0], [1, 1, 0], [-1, 0, 1], [0, 0, 0]])
    assert np.array_equal(reencode(new, trained), expected)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [("id,x\na,1\nb,2\n", "'hue', which is now missing"), ("id,x,hue\na,1,2\nb,2,3\n", "numbers")],
)
def test_what_cannot_be_reencoded_says_why(graph_of, nodes, message):
    with pytest.raises(UserError, match=message):
        reencode(graph_of(nodes), graph_of(OLD).encoding)
