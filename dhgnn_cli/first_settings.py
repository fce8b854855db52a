"""The settings that each model had in release 0.1, whose values every run id covers.

Never edit these lists. A setting that is not here counts only where it differs from its default,
so that adding one changes no id.
"""

SHARED = (
    "lr weight_decay optimizer epochs patience monitor hidden layers dropout link_protocol"
    " link_width hide_edges link_batch reversed_negatives hard_negatives pair_inputs"
)
OWN = {
    "dhgnn": (
        "gates gate_layers adj_layers input_dropout adj_coef imp_coef branch_coef norm"
        " self_loops focal batch_size fanout gated fusion stop_gradient directions ego"
        " readout degree_exponent hop_linear exchange feature_dropout tfidf"
    ),
    "acm-gcn": "normalise_features direction activate_first structure residual",
    "bm-gcn": ("normalise_features direction prior_epochs prior_dropout enhance self_loop"),
    "cpgnn": "normalise_features direction prior_epochs",
    "digcn": "normalise_features alpha inception",
    "dir-gnn": "normalise_features readout norm convolution alpha",
    "evennet": ("normalise_features direction hops alpha propagation_dropout propagation_lr"),
    "fabernet": "normalise_features readout norm convolution alpha hops",
    "fagcn": "normalise_features direction epsilon",
    "fsgnn": (
        "normalise_features direction readout_weight_decay selector_lr selector_weight_decay"
    ),
    "g2": "normalise_features direction input_dropout gate_direction exponent",
    "gat": "normalise_features direction heads attention_dropout",
    "gbk-gnn": "normalise_features direction gate_loss",
    "gcn": "normalise_features direction",
    "gcnii": "normalise_features direction alpha strength",
    "geom-gcn": "normalise_features direction",
    "ggcn": "normalise_features direction decay",
    "glognn": "normalise_features direction alpha beta gamma delta hops diagonal",
    "gprgnn": "normalise_features direction hops alpha propagation_dropout",
    "h2gcn": "normalise_features relu",
    "hopgnn": "normalise_features direction hops",
    "jknet": "normalise_features direction jump",
    "linkx": "normalise_features direction adj_layers feature_layers",
    "magnet": "normalise_features charge hops",
    "mixhop": "normalise_features direction hops",
    "mlp": "normalise_features",
    "nddgnn": ("normalise_features readout norm ego_coef balance_coef contrast max_degree"),
    "nlgnn": "normalise_features direction encoder sequence_dropout",
    "ordered-gnn": "normalise_features direction input_dropout gates identity_features",
    "simp-gcn": "normalise_features direction neighbours gamma pair_loss graph_bias",
    "wrgnn": "normalise_features rings attention",
}


def first_settings(model: str) -> set[str]:
    return {*SHARED.split(), *OWN[model].split()} if model in OWN else set()
