# The authors' grid, without its width of 512.
hidden: [64, 128, 256]
lr: [0.002, 0.01, 0.05]
dropout: [0.0, 0.5]
weight_decay: null
direction: null
