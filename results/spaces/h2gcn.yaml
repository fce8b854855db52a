# The authors' grid.
hidden: null
lr: null
dropout: [0.0, 0.5]
weight_decay: [2.0e-5, 1.0e-3]
