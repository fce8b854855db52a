"""How much memory full-batch training takes, and which layers to recompute to stay within it."""

from dhgnn_cli.models.dhgnn.settings import DhgnnSettings

# Past this many bytes of saved activations, layers are computed again in the backward pass.
SAVED_LIMIT = 4 << 30


def _layer_bytes(s: DhgnnSettings, nodes: int) -> tuple[int, int]:
    """What one layer of all directions saves in any case, and what recomputing it would free."""
    gates = s.gates if s.gated else 0
    always = s.hidden * (1 + s.exchange + (s.readout != "last")) + gates
    spared = s.hidden * (s.gated + 2 * s.rectifies) + (s.gate_layers + 2) * gates
    size = 4 * nodes * (2 if s.directions == "both" else 1)
    return size * always, size * spared


def recomputed_layers(s: DhgnnSettings, nodes: int, free: int) -> int:
    always, spared = _layer_bytes(s, nodes)
    excess = s.layers * (always + spared) - min(SAVED_LIMIT, free // 2)
    return min(s.layers, max(0, -(-excess // spared)))


def least_bytes(s: DhgnnSettings, nodes: int) -> int:
    """With every layer recomputed or, for mini-batches, in the inference over all nodes."""
    state = 4 * nodes * s.hidden
    if s.batch_size:
        kept = {"last": 0, "max": 2, "cat": 4 * s.layers}[s.readout]
        return state * (3 + s.exchange + kept)
    always, spared = _layer_bytes(s, nodes)
    return s.layers * always + spared + state * (8 + 4 * bool(s.adj_coef))
