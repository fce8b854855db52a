format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered]
task: node
origin: Only a grid is published; this came from a short search of it by validation accuracy on
  split 0 of Chameleon and Squirrel.
normalise_features: true
hidden: 64
layers: 1
adj_layers: 2
feature_layers: 1
dropout: 0
lr: 0.01
epochs: 500
---
format: 1
recipe: tuned
datasets: [cora-ml, citeseer-full]
task: node
origin: Only a grid is published; this is one point of it, not searched.
hidden: 64
layers: 2
adj_layers: 1
feature_layers: 1
dropout: 0.5
lr: 0.01
epochs: 500
