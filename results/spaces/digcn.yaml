# The grid that MagNet's authors searched for it, and its own authors' learning rate.
hidden: [16, 32, 64]
lr: [0.001, 0.005, 0.01, 0.05]
dropout: null
weight_decay: null
layers: null
inception: [false, true]
