"""The known labels around a node, and a small network that weighs them."""
