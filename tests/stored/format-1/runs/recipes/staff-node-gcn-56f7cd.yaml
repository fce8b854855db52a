format: 1
model: gcn
task: node
origin: 'The best of 2 trials on staff: validation accuracy 25.00 on splits 0.'
lr: 0.01
weight_decay: 0.0005
optimizer: adam
epochs: 20
patience: 100
monitor: score
hidden: 4
layers: 2
dropout: 0.5
normalise_features: false
direction: undirected
