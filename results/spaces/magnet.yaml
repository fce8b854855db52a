# The authors' grid.
hidden: [16, 32, 64]
lr: [0.001, 0.005, 0.01]
dropout: null
weight_decay: null
layers: null
