import pytest


@pytest.mark.parametrize("kind", ["unit", "layer"])
def test_a_deep_model_trains_where_nodes_receive_no_message(dhgnn, kind):
    """Without `ego`, their rows are zero in every layer. A loss that is not finite is an error."""
    dhgnn("generate", "sparse", "--nodes=200", "--degree=1", "--features=8")
    settings = [f"--set={s}" for s in (f"norm={kind}", "ego=false", "layers=32", "epochs=2")]
    done = dhgnn("train", "--dataset=sparse", "--recipe=default", "--splits=0", "--json", *settings)
    assert done.json["runs"][0]["epochs"] == 2
